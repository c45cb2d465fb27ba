import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.rules import tags
from dicey_maker.rules.refusal import Refusal

valid_tags = st.from_regex(r"[a-z0-9_-]{1,32}", fullmatch=True)


def test_an_entry_is_trimmed_lowered_and_kept_in_order():
    assert tags.parse_entry("b, A ,c,,B") == ("b", "a", "c")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ok, Red Team", '"Red Team" has a space. Try "red-team".'),
        ("Éclair", '"Éclair" has \'é\'. Try "eclair".'),
        ("dt:internal", "is a platform tag"),
        (" DT:Object", "is a platform tag"),
        ("x" * 33, "longer than 32"),
        ("敵", "Use a-z, 0-9, _ and -."),
        ("a\nb", "has a space"),
        (" , ", "No tag was given"),
    ],
)
def test_a_bad_entry_is_refused_with_the_cause(text, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        tags.parse_entry(text)


@given(st.text())
def test_a_suggestion_is_valid(text):
    assert not (better := tags.suggest(text)) or tags.parse_entry(better) == (better,)


@given(st.lists(valid_tags | st.text()).map(",".join), st.lists(valid_tags, max_size=3))
def test_edits_keep_invalid_entries_and_forge_nothing(text, new):
    before = tags.parse_stored(text)
    after = tags.parse_stored(before.adding(new).text)
    assert after.invalid == before.invalid
    assert after.valid == tuple(dict.fromkeys([*before.valid, *new]))
    assert all(re.fullmatch(r"[a-z0-9_-]{1,32}", tag) for tag in after.valid)
    assert not set(new) & set(after.removing(new).valid)


def test_stored_values_of_every_type():
    assert tags.read_stored(["A", "b,c", "no good"]) == tags.TagList(("a", "b", "c"), ("no good",))
    assert tags.read_stored(None) == tags.read_stored([]) == tags.TagList()
    assert tags.read_stored(5) == tags.TagList((), ("5",))
    many = tags.read_stored([f"t{n}" for n in range(101)])
    assert (len(many.valid), many.invalid) == (100, ("t100",))


def test_filters():
    assert tags.matches((), tags.parse_filter(" , "))
    assert not tags.matches(("a",), tags.parse_filter("no good"))
    assert tags.matches(("a",), ("a", "b"))
    assert not tags.matches(("a",), ("a", "b"), match_all=True)
    assert (tags.toggled("a, B", "b"), tags.toggled("a", "b")) == ("a", "a, b")
