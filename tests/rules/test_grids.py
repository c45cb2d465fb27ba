import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.rules import grids, placement
from dicey_maker.rules.grids import Grid
from dicey_maker.rules.placement import Pose

some_grid = st.builds(
    Grid,
    st.floats(0.1, 5),
    st.sampled_from(list(grids.SHAPES)),
    st.tuples(st.floats(-9, 9), st.floats(-9, 9)),
)
points = st.lists(st.floats(-50, 50), min_size=3, max_size=3).map(np.array)


@given(some_grid, points)
def test_snapping_finds_the_nearest_cell(grid, point):
    snapped = grid.snapped(point)
    assert snapped[2] == point[2] and np.allclose(grid.snapped(snapped), snapped)
    assert (
        np.linalg.norm(snapped[:2] + grid.directions * grid.step - point[:2], axis=1).min()
        >= math.dist(snapped, point) - 1e-9
    )


@given(some_grid, points, st.sampled_from([(1, 0), (0, 1), (-1, 0), (0, -1)]))
def test_a_step_is_one_cell_and_can_be_taken_back(grid, point, way):
    start, way = grid.snapped(point), np.array([*way, 0.0])
    beside = grid.beside(start, way)
    assert math.dist(beside, start) == pytest.approx(grid.step) and np.allclose(
        grid.beside(beside, -way), start
    )
    assert np.allclose(np.cross(grid.beside(beside, way) - start, way), 0)


@pytest.mark.parametrize("shape", ["POINTY", "FLAT"])
def test_91_hexagons_are_five_rings(shape):
    middles = Grid(1, shape).middles(grids.spiral(91, shape))
    gaps = np.linalg.norm(middles[:, None] - middles, axis=2) + np.eye(91)
    assert gaps.min() == pytest.approx(1) and np.isclose(np.linalg.norm(middles, axis=1), 5).sum() == 6


def test_a_tile_tells_its_grid():
    assert [grids.fitted(*size)[:2] for size in ((4, 4), (2, 2.309), (2.309, 2), (4, 1))] == [
        (4, "SQUARE"),
        (2, "POINTY"),
        (2, "FLAT"),
        (4, "SQUARE"),
    ]


def test_a_banner_hangs_at_its_height_and_a_torch_where_it_is_put():
    point, normal = np.array([3.0, 1, 2]), np.array([-1.0, 0, 0.1])
    banner, torch = (
        np.array([(-0.7, 0.7), depth, height])
        for depth, height in (((-0.7, -0.4), (0.5, 3.7)), ((-0.6, 0), (-0.4, 0.7)))
    )
    assert placement.on_wall(Pose(), banner, point, normal, 0)[:4] == pytest.approx((3.4, 1, 0, -math.pi / 2))
    assert placement.on_wall(Pose(), torch, point, normal, 0)[:4] == pytest.approx((3, 1, 2, -math.pi / 2))


def test_a_row_has_tiles_side_by_side_on_a_finer_grid():
    wall = np.array([(-2, 2), (-0.5, 0.5), (0, 4)])
    assert [each[:2] for each in placement.row(Pose(1, 1), wall, np.array([-7.5, 2, 0]), Grid(0.5))] == [
        (1, 1),
        (-3, 1),
        (-7, 1),
    ]
