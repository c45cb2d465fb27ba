"""Where a prefab goes that is placed by hand. Its `spans` are its lowest and highest X, Y and Z from its anchor."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from .grids import Grid
from .matrices import Floats

# A prefab that begins this far above its anchor is made to hang at that height.
_HANGS = 0.1
_LONGEST_ROW = 256


class Pose(NamedTuple):
    """Where the anchor goes, the turn about Z, and the scale along each axis."""

    x: float = 0
    y: float = 0
    z: float = 0
    angle: float = 0
    scale: tuple[float, float, float] = (1, 1, 1)

    @property
    def position(self) -> Floats:
        return np.array(self[:3], float)

    def at(self, position: Floats) -> "Pose":
        x, y, z = position.tolist()
        return self._replace(x=x, y=y, z=z)

    @property
    def matrix(self) -> Floats:
        (a, b, c), cos, sin = self.scale, math.cos(self.angle), math.sin(self.angle)
        return np.array(
            [(cos * a, -sin * b, 0, self.x), (sin * a, cos * b, 0, self.y), (0, 0, c, self.z), (0, 0, 0, 1)]
        )

    def reach(self, spans: Floats, direction: Floats) -> float:
        """How far the prefab goes from its anchor, that way on the table plane."""
        return float((np.array(list(product(*spans[:2]))) @ self.matrix[:2, :2].T @ direction[:2]).max())


def is_wall(normal: Floats) -> bool:
    return bool(abs(normal[2]) < 0.5)


def backed(pose: Pose, spans: Floats, towards: Floats, distance: float) -> Pose:
    """Upright, with its back, which is +Y, to a wall that far away. Its own turn comes on top."""
    towards = np.append(towards[:2] / np.hypot(*towards[:2]), 0)
    pose = pose._replace(angle=pose.angle + math.atan2(towards[1], towards[0]) - math.pi / 2)
    return pose.at(pose.position + towards * (distance - pose.reach(spans, towards)))


def on_wall(pose: Pose, spans: Floats, point: Floats, normal: Floats, foot: float) -> Pose:
    """`foot` is the height that the wall stands at."""
    pose = backed(pose.at(point), spans, -normal, 0)
    return pose._replace(z=foot) if spans[2, 0] > _HANGS else pose


def row(first: Pose, spans: Floats, end: Floats, grid: Grid) -> list[Pose]:
    """Tiles side by side along the grid, from the first towards a point."""
    distances = grid.directions @ (end - first.position)[:2]
    direction = np.append(grid.directions[distances.argmax()], 0)
    along = first.reach(spans, direction) + first.reach(spans, -direction)
    pitch = grid.holding(float(np.ptp(spans[:2], axis=1).min()) if grid.is_hexagonal else along).step
    count = min(round(distances.max() / pitch) + 1, _LONGEST_ROW)
    return [first.at(first.position + direction * pitch * number) for number in range(count)]
