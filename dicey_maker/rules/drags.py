"""What dragging a gizmo handle does. The pointer comes in as a ray, so any projection works."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import arrangement, nudges
from .arrangement import AXES, Motion
from .grids import Grid
from .matrices import Floats

_SMALLEST_FACTOR = 0.01
_EDGE_ON = 0.1


class Pointer(NamedTuple):
    """The ray under the pointer, and the pointer's offset on the screen from the pivot."""

    origin: Floats
    direction: Floats
    offset: Floats


def on_plane(origin: Floats, direction: Floats, point: Floats, normal: Floats) -> Floats | None:
    """Where a ray meets a plane, if it does."""
    slope = float(direction @ normal)
    if abs(slope) < 1e-6 or (distance := float((point - origin) @ normal) / slope) < 0:
        return None
    return origin + direction * distance


@dataclass
class Drag:
    """`mode` is MOVE, ROTATE or SCALE. `axes` are the handle's: "X", "XY", or "XYZ" for the center."""

    mode: str
    axes: str
    pivot: Floats
    start: Pointer
    angle: float = 0.0

    def __post_init__(self) -> None:
        self._mask = np.array([axis in self.axes for axis in AXES], float)
        self._last = self.start

    def _grip(self, pointer: Pointer) -> Floats | None:
        """The point on the handle's line or plane that the pointer is over."""
        facing = self.start.direction
        if len(self.axes) == 1:
            normal = facing - self._mask * (facing @ self._mask)
        else:
            normal = 1 - self._mask if len(self.axes) == 2 else facing
        hit = on_plane(pointer.origin, pointer.direction, self.pivot, normal)
        return None if hit is None else (hit - self.pivot) * self._mask

    def motion(
        self, pointer: Pointer, origins: Floats, grid: Grid | None, scale_mode: str
    ) -> tuple[Motion, str] | None:
        """The motion since the start, and its readout. None while the pointer is off the handle's plane.

        Without a `grid`, nothing snaps.
        """
        if self.mode == "ROTATE":
            self.angle += self._swept(self._last, pointer)
            self._last = pointer
            angle = nudges.snapped(self.angle, nudges.ANGLE_STEP) if grid else self.angle
            readout = f"Rotate {self.axes}: {math.degrees(angle):.1f}°"
            return arrangement.turned(origins, self._mask, angle, self.pivot), readout
        start, now = self._grip(self.start), self._grip(pointer)
        if start is None or now is None:
            return None
        if self.mode == "MOVE":
            offset = np.array([nudges.snapped(v, grid.step) if grid else v for v in now - start]) + 0.0
            if grid and grid.is_hexagonal and self.axes != "Z":
                offset[:2] = (grid.snapped(origins[0] + now - start) - origins[0])[:2]
            readout = "  ".join(f"{axis}: {offset[AXES.index(axis)]:.3f} m" for axis in self.axes)
            return arrangement.moved(origins, offset), f"Move {readout}"
        factor = self._factor(pointer, start, now)
        factor = (
            max(nudges.snapped(factor, nudges.SCALE_STEP), nudges.SCALE_STEP)
            if grid
            else max(factor, _SMALLEST_FACTOR)
        )
        factors = np.where(self._mask, factor, 1)
        return arrangement.scaled(
            origins, factors, scale_mode, self.pivot
        ), f"Scale {self.axes}: ×{factor:.2f}"

    def _factor(self, pointer: Pointer, start: Floats, now: Floats) -> float:
        if len(self.axes) == 3:
            return math.hypot(*pointer.offset) / max(math.hypot(*self.start.offset), 1)
        return float(now @ start / (start @ start or 1))

    def _swept(self, before: Pointer, after: Pointer) -> float:
        """The angle about the axis between two pointers: on the ring's plane, or on the screen if that is edge-on."""
        facing = float(self.start.direction @ self._mask)
        a, b = (on_plane(p.origin, p.direction, self.pivot, self._mask) for p in (before, after))
        if abs(facing) > _EDGE_ON and a is not None and b is not None:
            a, b = a - self.pivot, b - self.pivot
            return math.atan2(np.cross(a, b) @ self._mask, a @ b)
        (ax, ay), (bx, by) = before.offset, after.offset
        return math.atan2(ax * by - ay * bx, ax * bx + ay * by) * (-1 if facing > 0 else 1)
