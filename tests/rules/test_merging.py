from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.rules import data_paths, merging
from dicey_maker.rules.data_paths import Step

VALUES = st.recursive(
    st.integers(0, 2), lambda inner: st.dictionaries(st.sampled_from("abc"), inner), max_leaves=6
)
FLAT = st.dictionaries(st.sampled_from("abcd"), st.integers(0, 2))


@given(VALUES, VALUES)
def test_a_change_on_one_side_wins(base, changed):
    assert merging.merged(base, changed, base) == merging.merged(base, base, changed) == changed


@given(FLAT, FLAT, FLAT)
def test_each_key_is_ours_where_we_changed_it_and_else_theirs(base, theirs, ours):
    result = merging.merged(base, theirs, ours)
    for key in "abcd":
        assert result.get(key) == (theirs if ours.get(key) == base.get(key) else ours).get(key)


@given(
    st.lists(
        st.one_of(
            st.builds(Step, st.text() | st.integers(0), st.just(False)),
            st.builds(Step, st.sampled_from(["a", "b_2"]), st.just(True)),
        )
    )
)
def test_a_data_path_reads_back(steps):
    assert data_paths.parse(data_paths.text(steps)) == steps
