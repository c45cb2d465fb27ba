"""What holds for every action, on random hierarchies."""

import bpy
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dicey_maker import api
from dicey_maker.rules import arrangement, matrices
from dicey_maker.scene.transforms import channel_edit, channels
from dicey_maker.scene.transforms.movable import Movable
from tests.support import make
from tests.support.random_scene import chosen, grow, movable_roots, worlds
from tests.support.snapshots import snapshot

seeded = given(st.integers(0, 10**6))
quick = settings(max_examples=40)


def start(seed):
    make.new_file()
    random = np.random.default_rng(seed)
    members = chosen(random, grow(random))
    return random, members, movable_roots(members), worlds()


@pytest.fixture(params=[0, 200], ids=["in bulk", "one by one"])
def either_way_of_writing(request, monkeypatch):
    monkeypatch.setattr(channel_edit, "MOST_ONE_BY_ONE", request.param)


def rider_of(each, roots):
    while each and each not in roots:
        each = each.parent
    return each


def assert_moved(before, motions):
    """Each root went through its motion once, with all below it. The rest stayed."""
    for each, now in worlds().items():
        motion = motions.get(rider_of(each, motions), np.eye(4))
        assert np.allclose(now, motion @ before[each], atol=2e-3, rtol=1e-3), each.name


def attempt(action):
    """Whether it went ahead. If not, it must have changed nothing."""
    before = snapshot()
    try:
        action()
    except api.Refusal:
        assert snapshot() == before
        return False
    return True


@quick
@seeded
def test_spacing_moves_each_root_once_and_keeps_heights_and_sizes(seed):
    _, members, roots, before = start(seed)
    assert attempt(lambda: api.group_scale(members, 1.7, "SPACING")) == bool(roots)
    center = np.mean([before[root][:3, 3] for root in roots] or [0], axis=0)
    assert_moved(
        before, {root: matrices.translation((before[root][:3, 3] - center) * (0.7, 0.7, 0)) for root in roots}
    )


@quick
@seeded
def test_size_scales_each_root_in_place(seed):
    _, members, roots, before = start(seed)
    attempt(lambda: api.group_scale(members, 2, "SIZE"))
    origins = {root: before[root][:3, 3] for root in roots}
    assert_moved(
        before, {root: matrices.translation(-o) @ np.diag([2, 2, 2, 1]) for root, o in origins.items()}
    )


@pytest.mark.usefixtures("either_way_of_writing")
@quick
@seeded
def test_rotation_is_rigid_in_world_space(seed):
    random, members, roots, before = start(seed)
    axis, angle = random.integers(3), random.uniform(-7, 7)
    attempt(lambda: api.group_rotate(members, angle, "XYZ"[axis]))
    center, turn = np.mean([before[root][:3, 3] for root in roots] or [np.zeros(3)], axis=0), np.eye(4)
    turn[:3, :3] = matrices.rotation(np.eye(3)[axis], angle)
    assert_moved(
        before, dict.fromkeys(roots, matrices.translation(center) @ turn @ matrices.translation(-center))
    )


@pytest.mark.parametrize(
    "action", [api.detach, api.group, api.ungroup, api.delete, lambda m: api.parent_to_primary(m, m[0])]
)
@quick
@seeded
def test_nothing_jumps_when_parents_change(action, seed):
    _, members, _, before = start(seed)
    attempt(lambda: action(members))
    for each, now in worlds().items():
        assert np.allclose(now, before.get(each, now), atol=2e-3, rtol=1e-3), each.name


@quick
@seeded
def test_delete_then_restore_gives_the_scene_back(seed):
    random, members, _, before = start(seed)

    def structure():
        return {name: (state[0], *state[2:3], *state[4:]) for name, state in snapshot()[0].items()}

    expected = structure()
    for _ in range(3):
        attempt(lambda members=members: api.delete(members, with_children=bool(random.integers(2))))
        members = chosen(random, bpy.context.scene.objects[:])
    attempt(api.trash_restore)
    assert structure() == expected
    assert_moved(before, {})


@pytest.mark.usefixtures("either_way_of_writing")
@quick
@seeded
def test_a_drag_that_is_canceled_puts_every_channel_back_exactly(seed):
    def all_channels():
        names = (*channels.PLACEMENT, "matrix_parent_inverse")
        return [np.array(getattr(each, name)).tolist() for each in bpy.data.objects for name in names]

    random, members, roots, before = start(seed)
    assume(roots)
    first, movable = all_channels(), Movable(members)
    movable.apply(arrangement.turned(movable.origins, arrangement.unit("Y"), random.normal(), movable.center))
    movable.apply(arrangement.scaled(movable.origins, 1.5, "BOTH", movable.center))
    worlds()
    assert all_channels() != first
    movable.restore()
    assert all_channels() == first
    assert_moved(before, {})
