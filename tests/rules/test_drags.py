import math

import numpy as np
import pytest

from dicey_maker.rules.drags import Drag, Pointer
from dicey_maker.rules.grids import Grid

ORIGINS = np.array([(1.0, 0, 2), (-1, 0, 2)])


def from_above(x, y):
    return Pointer(np.array([x, y, 10.0]), np.array([0, 0, -1.0]), np.array([x, y]) * 50)


def drag(mode, axes, start, *path, step=0.5):
    gesture = Drag(mode, axes, ORIGINS.mean(axis=0), from_above(*start))
    return [gesture.motion(from_above(*point), ORIGINS, step and Grid(step), "BOTH") for point in path][-1]


@pytest.mark.parametrize(
    ("axes", "step", "offset"), [("X", 0.5, (1, 0, 0)), ("XY", 0.5, (1, 2.5, 0)), ("X", None, (1.1, 0, 0))]
)
def test_a_move_keeps_to_its_handle_and_snaps_the_offset(axes, step, offset):
    motion, _ = drag("MOVE", axes, (1, 0), (2.1, 2.4), step=step)
    assert np.allclose(motion.origins, ORIGINS + offset)


def test_a_turn_counts_past_half_a_circle():
    path = [(math.cos(angle), math.sin(angle)) for angle in np.radians([90, 180, 268])]
    motion, readout = drag("ROTATE", "Z", (1, 0), *path)
    assert readout == "Rotate Z: 270.0°"
    assert np.allclose(motion.origins, [(0, -1, 2), (0, 1, 2)])


def test_a_scale_stops_short_of_zero():
    assert drag("SCALE", "X", (1, 0), (-3, 0))[0].growth.tolist() == [0.25, 1, 1]


def test_a_handle_that_points_at_the_viewer_does_nothing():
    assert drag("MOVE", "Z", (0, 0), (1, 1)) is None
