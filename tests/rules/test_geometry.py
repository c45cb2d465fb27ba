"""Matrices, arrangement, nudges and shapes."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.rules import arrangement, hierarchy, matrices, nudges, shapes, wires
from dicey_maker.rules.refusal import Refusal
from tests.support.gltf_file import compose

randoms = st.integers(0, 10**6).map(np.random.default_rng)


def recomposed(stack):
    placed = matrices.decompose(stack)
    return [compose({"translation": t, "rotation": r, "scale": s}) for t, r, s in zip(*vars(placed).values())]


@given(randoms, st.lists(st.sampled_from([-2, -1, 0, 0.5, 1, 3]), min_size=3, max_size=3))
def test_a_placement_survives_being_taken_apart(random, scale):
    matrix = compose(
        {"translation": random.normal(size=3), "rotation": random.normal(size=4), "scale": scale}
    )
    assert np.allclose(recomposed(matrix[None])[0], matrix)


@given(randoms)
def test_any_matrix_is_two_placements(random):
    stack = matrices.identities(1)
    stack[0, :3] = random.normal(size=(3, 4))
    outer, inner = matrices.split_shear(stack)
    assert np.allclose(recomposed(outer)[0] @ recomposed(inner)[0], stack[0])


@given(randoms, st.integers(3, 9))
def test_distribute_makes_even_gaps_and_keeps_the_ends(random, count):
    lows = np.arange(count) * 3 + random.random(count)
    highs = lows + random.random(count)
    order = random.permutation(count)
    shifts = arrangement.distributed(lows[order], highs[order])[order.argsort()]
    assert np.ptp((lows + shifts)[1:] - (highs + shifts)[:-1]) < 1e-9
    assert np.allclose(shifts[[0, -1]], 0)


@given(randoms, st.integers(2, 12), st.sampled_from(arrangement.PATTERNS))
def test_arranging_keeps_the_center_and_the_heights(random, count, pattern):
    before = random.normal(size=(count, 3))
    after = arrangement.arranged(before, pattern, 2).origins
    gaps = np.linalg.norm(after[:, None, :2] - after[:, :2], axis=2) + np.eye(count) * 99
    assert np.allclose(gaps.min(axis=1), 2)
    assert np.allclose(after.mean(axis=0), before.mean(axis=0))
    assert (after[:, 2] == before[:, 2]).all()


@pytest.mark.parametrize("factor", [0, -1, math.inf, math.nan])
def test_a_scale_factor_must_be_positive_and_finite(factor):
    with pytest.raises(Refusal, match="finite number above 0"):
        arrangement.scaled(np.zeros((1, 3)), factor, "BOTH", np.zeros(3))


@given(st.floats(0, math.tau), st.floats(0, math.pi / 2))
def test_nudges_go_right_and_away_from_any_view_above_the_table(yaw, tilt):
    view = matrices.rotation(np.eye(3)[2], yaw) @ matrices.rotation(np.eye(3)[0], tilt)
    right, away = nudges.table_axes(view)
    assert right @ view[:, 0] > 0.7
    assert np.allclose(np.cross(right, away), (0, 0, 1))


def test_a_scale_nudge_never_goes_through_zero():
    motion = nudges.Nudge("DOWN", "SCALE").motion(
        np.zeros((1, 3)), np.zeros(3), np.eye(3), np.full(3, 0.25), "SIZE"
    )
    assert motion.growth.tolist() == [1, 1, 1]


@given(st.lists(st.integers(-1, 30), max_size=30), st.sets(st.integers(0, 29)))
def test_roots_have_no_ancestor_in_the_set(choices, members):
    parents = {child: choice % child for child, choice in enumerate(choices) if child and choice >= 0}
    expected = [
        m for m in sorted(members) if not members & set(hierarchy.with_ancestors([m], parents.get)[1:])
    ]
    assert hierarchy.roots(sorted(members), parents.get) == expected


@pytest.mark.parametrize(
    ("name", "volume"),
    [
        ("CUBE", 1),
        ("PYRAMID", 1 / 3),
        ("CYLINDER", 0.777),
        ("CONE", 0.259),
        ("SPHERE", 0.509),
        ("CAPSULE", 0.161),
        ("TORUS", 0.1113),
    ],
)
def test_primitives_are_closed_face_outward_and_stand_on_the_floor(name, volume):
    shape = shapes.shape(name)
    edges = [(face[n - 1], face[n]) for face in shape.faces for n in range(len(face))]
    fans = [
        shape.vertices[[face[0], face[n], face[n + 1]]]
        for face in shape.faces
        for n in range(1, len(face) - 1)
    ]
    assert sorted(edges) == sorted((b, a) for a, b in edges)
    assert np.linalg.det(fans).sum() / 6 == pytest.approx(volume, abs=0.002)
    assert shape.vertices[:, 2].min() == pytest.approx(0, abs=1e-6)


def test_a_notched_outline_encloses_only_its_inside():
    outline = np.array([(0, 0), (4, 0), (4, 4), (2, 1), (0, 4)], float)
    assert [wires.encloses(outline, np.array(p)) for p in ((2, 0.5), (2, 3), (0.3, 3), (5, 1))] == [
        True,
        False,
        True,
        False,
    ]
