import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.rules import names
from dicey_maker.rules.refusal import Refusal


@pytest.mark.parametrize(
    "name", ["../x", "a/b", "a\\b", "CON", "nul.txt", "com1", "", " ", "..", "x.", "a\0", "é" * 61, "C:x"]
)
def test_unsafe_names_are_refused(name):
    with pytest.raises(Refusal):
        names.check_file_name(name)


@pytest.mark.parametrize("name", ["crate", "Épée rouillée", "宝箱", "wall.corner", "console"])
def test_safe_names_pass(name):
    assert names.file_name_problem(name) is None


@pytest.mark.parametrize("twin", ["épée", "E\u0301pe\u0301e"])
def test_names_that_are_one_file_elsewhere(twin):
    with pytest.raises(Refusal, match="only in case"):
        names.check_file_name(twin, ["Épée"])


@given(st.lists(st.text(max_size=200) | st.sampled_from(["a", "A", "a-2", "con", "aux.x"])))
def test_made_names_are_safe_and_distinct(texts):
    made = names.distinct_file_names(texts)
    assert not any(map(names.file_name_problem, made))
    assert len(set(map(names.folded, made))) == len(texts)
