"""Where things go when they are moved, turned, scaled, aligned or arranged. All of it is in world space."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import grids, matrices
from .grids import Grid
from .matrices import Floats
from .refusal import Refusal
from .wording import quoted

AXES = ("X", "Y", "Z")
SCALE_MODES = ("BOTH", "SIZE", "SPACING")
EDGES = ("MIN", "CENTRE", "MAX")
PATTERNS = ("ROW", "GRID", "RING")


@dataclass(frozen=True)
class Motion:
    """New origins; a turn for all of them, or for each; and factors for their sizes along the world's axes."""

    origins: Floats
    turn: Floats | None = None
    growth: Floats | None = None


def choice(value: str, allowed: tuple[str, ...]) -> int:
    """Which of the allowed words it is."""
    if value not in allowed:
        raise Refusal(f"{quoted(value)} is not one of {', '.join(allowed)}.")
    return allowed.index(value)


def unit(axis: str) -> Floats:
    return np.eye(3)[choice(axis, AXES)]


def moved(origins: Floats, offset: ArrayLike) -> Motion:
    return Motion(origins + np.asarray(offset, float))


def turned(origins: Floats, axis: Floats, angle: float, pivot: Floats | None) -> Motion:
    """About the pivot, or without one, each in place."""
    if not math.isfinite(angle):
        raise Refusal("The angle is not a finite number.")
    turn = matrices.rotation(axis, angle)
    return Motion(origins if pivot is None else pivot + (origins - pivot) @ turn.T, turn)


def scaled(origins: Floats, factors: ArrayLike, mode: str, pivot: Floats) -> Motion:
    """Size grows each in place. Spacing scales the gaps on the table plane; heights stay."""
    choice(mode, SCALE_MODES)
    growth = np.ones(3) * np.asarray(factors, float)
    if not (np.isfinite(growth).all() and (growth > 0).all()):
        raise Refusal(f"A scale factor must be a finite number above 0, and this one is {growth.min():g}.")
    spread = origins + (origins - pivot) * (growth - 1) * (1, 1, 0)
    return Motion(origins if mode == "SIZE" else spread, growth=None if mode == "SPACING" else growth)


def aligned(lows: Floats, highs: Floats, edge: str) -> Floats:
    """How far each span must shift for that edge to meet the same edge of all the spans together."""
    share = choice(edge, EDGES) / 2
    return lows.min() + (highs.max() - lows.min()) * share - (lows + (highs - lows) * share)


def distributed(lows: Floats, highs: Floats) -> Floats:
    """How far each span must shift for even gaps. The first and the last stay."""
    if len(lows) < 3:
        raise Refusal("Distributing needs at least three movable objects.")
    order = np.argsort(lows + highs, kind="stable")
    sizes = (highs - lows)[order]
    gap = (highs[order[-1]] - lows[order[0]] - sizes.sum()) / (len(order) - 1)
    shifts = np.empty_like(lows)
    shifts[order] = lows[order[0]] + (sizes + gap).cumsum() - sizes - gap - lows[order]
    return shifts


def arranged(origins: Floats, pattern: str, pitch: float) -> Motion:
    """A row, a grid or a ring about the same center, with neighbors `pitch` apart and in their present order."""
    choice(pattern, PATTERNS)
    if not (math.isfinite(pitch) and pitch > 0):
        raise Refusal("The spacing must be a finite number above 0.")
    count, center = len(origins), origins[:, :2].mean(axis=0)
    x, y = (origins[:, :2] - center).T
    places = np.arange(count)
    if pattern == "RING":
        order = np.argsort(np.arctan2(y, x), kind="stable")
        angles = math.atan2(y[order[0]], x[order[0]]) + places * math.tau / count
        spots = np.column_stack([np.cos(angles), np.sin(angles)]) / (2 * math.sin(math.pi / max(count, 2)))
    else:
        columns = count if pattern == "ROW" else math.ceil(math.sqrt(count))
        from_far = np.argsort(-y, kind="stable")
        order = from_far[np.lexsort((x[from_far], places // columns))]
        spots = np.column_stack([places % columns, -(places // columns)]).astype(float)
    result = origins.copy()
    result[order, :2] = center + (spots - spots.mean(axis=0)) * pitch
    return Motion(result)


def honeycomb(origins: Floats, grid: Grid) -> Motion:
    """A board of hexagons about the cell at the center. The nearer to that, the nearer they stay."""
    center, result = origins.mean(axis=0), origins.copy()
    order = np.linalg.norm((origins - center)[:, :2], axis=1).argsort(kind="stable")
    result[order, :2] = grid.middles(np.add(grids.spiral(len(origins), grid.shape), grid.cell_at(center)))
    return Motion(result)


def facing_center(origins: Floats, worlds: Floats) -> Motion:
    """Each turns about Z until its front, which is -Y, faces the center. One that lies on its back goes by its X."""
    x, y = (origins - origins.mean(axis=0)).T[:2]
    angles = np.arctan2(y, x) - math.pi / 2 - np.arctan2(worlds[:, 1, 0], worlds[:, 0, 0])
    return Motion(origins, np.array([matrices.rotation(unit("Z"), angle) for angle in angles]))
