import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.rules import picking, tree_rows
from dicey_maker.rules.picking import STYLES, Keys, View

members = st.lists(st.integers(0, 6), unique=True)
keys, styles = st.builds(Keys, st.booleans(), st.booleans()), st.sampled_from(list(STYLES.values()))
# Looks down -Z from the origin, 90° wide.
VIEW = View(np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, -1, -0.2], [0, 0, -1, 0]]), 200, 200)


@given(members, st.none() | st.integers(0, 6), keys, styles)
def test_a_click_with_a_modifier_touches_only_what_it_hit(selected, hit, held, style):
    choice = picking.click(selected, hit, held, style)
    if any(held) or hit in selected:
        assert set(choice.members) - {hit} == set(selected) - {hit}
    else:
        assert set(choice.members) == {hit} - {None}
    assert choice.lead == (None if hit in selected else hit)


@given(members, members, keys, styles)
def test_boxes_replace_add_or_toggle(selected, caught, held, style):
    toggles = held.ctrl and style is STYLES["STAGE"]
    expected = set(caught) ^ set(selected) if toggles else set(caught) | set(selected if any(held) else ())
    assert sorted(picking.box(selected, caught, held, style).members) == sorted(expected)


def test_five_pixels_is_no_longer_a_click():
    assert (picking.is_click((0, 0), (3, 3)), picking.is_click((0, 0), (3, 4))) == (True, False)


def test_what_is_behind_the_camera_is_never_picked():
    points = np.array([(0, 0, -5.0), (0, 0, 5)])
    assert picking.points_in_box(VIEW, points, (0, 0), (200, 200)).tolist() == [True, False]
    assert picking.nearest_icon(VIEW, points[::-1], (116, 100)) == 1
    assert picking.nearest_icon(VIEW, points, (117, 100)) is None


def test_bounds_that_reach_behind_the_camera_touch_only_where_they_show():
    floor = np.array([[(x, y, z) for x in (-1, 1) for y in (-2, -1) for z in (-5, 5)]], float)
    assert picking.bounds_touch_box(VIEW, floor, (90, 0), (110, 50)).all()
    assert not picking.bounds_touch_box(VIEW, floor + (0, 0, 20), (0, 0), (200, 200)).any()


def test_a_range_skips_folders_and_runs_from_the_anchor():
    assert tree_rows.between(["a", "folder", "b", "c"], 3, 0, set("abc")) == ["c", "b", "a"]
