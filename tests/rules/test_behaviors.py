import json

from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.rules import behaviors

keys = st.sampled_from(["type", "speed", "min", "mine", ""])
leaves = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["rotator", "pulse", "x"])
values = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner), max_leaves=8
)


@given(st.lists(values | st.dictionaries(keys, values).map({"type": "rotator"}.__or__), max_size=4))
def test_each_entry_is_kept_as_valid_json_or_named(entries):
    sound, problems = behaviors.read_stored(entries)
    assert len(sound) + len(problems) == len(entries)
    assert json.loads(json.dumps(sound, allow_nan=False)) == sound
    assert behaviors.read_stored(behaviors.stored_text(sound)) == (sound, [])


def test_text_that_is_no_json():
    assert behaviors.read_stored("rotator") == ([], ["dt_behaviors is not JSON."])
