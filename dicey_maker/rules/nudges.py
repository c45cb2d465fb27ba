"""Grid steps, snapping, and what an arrow key does from where the artist is looking."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from . import arrangement
from .arrangement import Motion
from .grids import Grid
from .matrices import Floats

GRID_STEPS = (0.1, 0.25, 0.5, 1.0, 2.0)
ANGLE_STEP = math.radians(15)
SCALE_STEP = 0.25
FOOT = 0.3048
FINE_STEP, FINE_STEP_WITH_SHIFT = 0.05 * FOOT, 0.25 * FOOT
_USUAL_GRID = Grid(0.5)
UP = np.array([0.0, 0.0, 1.0])


def snapped(value: float, step: float) -> float:
    return round(value / step) * step


def next_grid_step(steps: Mapping[str, float], name: str, coarser: bool) -> str:
    """The name of the next of the steps. Of equal ones, the first stands for all."""
    beyond = [each for each in steps if steps[each] != steps[name] and (steps[each] > steps[name]) == coarser]
    return min(beyond, key=lambda each: abs(steps[each] - steps[name]), default=name)


def table_axes(view_rotation: Floats) -> tuple[Floats, Floats]:
    """The world axes on the table plane that are nearest to the view's right, and to away.

    The matrix's columns are the view's right, up and backward.
    """
    right, up, backward = view_rotation.T
    # Looking down, the way ahead is the screen's up; looking level, it is into the screen.
    ahead = up * np.sign(backward[2]) * (abs(backward[2]) > 0.5) - backward
    index = int(abs(right[1]) > abs(right[0]))
    if not right[:2].any():
        index = int(abs(ahead[0]) > abs(ahead[1]))
    return np.eye(3)[index] * (1 if right[index] >= 0 else -1), np.eye(3)[1 - index] * (
        1 if ahead[1 - index] >= 0 else -1
    )


@dataclass(frozen=True)
class Nudge:
    """`key` is LEFT, RIGHT, UP, DOWN, PAGE_UP or PAGE_DOWN. `mode` is the tool's."""

    key: str
    mode: str = "MOVE"
    shift: bool = False
    alt: bool = False
    snap: bool = True
    grid: Grid = _USUAL_GRID

    @property
    def action(self) -> str:
        """MOVE, LIFT, ROTATE or SCALE."""
        if self.key.startswith("PAGE"):
            return "LIFT"
        if self.alt:
            return "SCALE" if self.shift else "ROTATE"
        if self.shift and self.snap and not self.is_sideways:
            return "LIFT"
        return self.mode if self.mode in ("ROTATE", "SCALE") else "MOVE"

    @property
    def is_sideways(self) -> bool:
        return self.key in ("LEFT", "RIGHT")

    @property
    def sign(self) -> int:
        return -1 if self.key in ("LEFT", "DOWN", "PAGE_DOWN") else 1

    def motion(
        self, origins: Floats, pivot: Floats, view_rotation: Floats, sizes: Floats, scale_mode: str
    ) -> Motion:
        """`sizes` is the leading object's scale along each world axis, which is what scaling steps."""
        right, away = table_axes(view_rotation)
        if self.action == "ROTATE":
            # The side that faces the artist turns the way that the arrow points.
            return arrangement.turned(
                origins, UP if self.is_sideways else -right, self.sign * ANGLE_STEP, pivot
            )
        if self.action == "SCALE":
            axes = np.abs(right) if self.is_sideways else np.ones(3)
            size = float((sizes * axes).max())
            stepped = size + self.sign * SCALE_STEP
            factor = stepped / size if size and stepped > 1e-4 else 1
            return arrangement.scaled(origins, np.where(axes, factor, 1), scale_mode, pivot)
        step = self.grid.step if self.snap else FINE_STEP_WITH_SHIFT if self.shift else FINE_STEP
        direction = UP if self.action == "LIFT" else right if self.is_sideways else away
        if self.snap and self.grid.is_hexagonal and self.action == "MOVE":
            return arrangement.moved(
                origins, self.grid.beside(origins[0], direction * self.sign) - origins[0]
            )
        return arrangement.moved(origins, direction * self.sign * step)
