"""How the pieces of a map stand in their cells."""

import math
from collections.abc import Callable

import numpy as np

from . import placement
from .grids import Grid
from .maps import Piece, Spot
from .matrices import Floats
from .placement import Pose
from .refusal import Refusal
from .wording import quoted

WALL_HEIGHT, MARKER_SIZE = 2.0, 0.4
_QUARTER = math.pi / 2

# A prefab's lowest and highest X, Y and Z.
SpansOf = Callable[[str], Floats]


def plain_size(piece: Piece, cell: float) -> tuple[float, float, float]:
    return (MARKER_SIZE,) * 3 if piece.shape == "MARKER" else (cell, cell, WALL_HEIGHT)


def _is_long(spans: Floats) -> bool:
    """Longer than a hexagon is."""
    sizes = np.ptp(spans[:2], axis=1)
    return bool(sizes.max() > 1.2 * sizes.min())


def poses(spot: Spot, grid: Grid, spans_of: SpansOf) -> list[tuple[str, Pose]]:
    """Each prefab with its pose from the middle of the cell. A plain shape has no prefab's name."""

    def spans(piece: Piece) -> Floats:
        return spans_of(piece.prefab) if piece.prefab else np.outer(plain_size(piece, grid.step), (-0.5, 0.5))

    piece = spot.piece
    if spot.below and not _is_long(spans(spot.below)):
        return []
    found = [(piece.prefab, pose := Pose(angle=piece.angle if piece.prefab else 0))]
    if spot.wall:
        side, steps, wall = spot.wall
        distance = steps * grid.step - float(np.ptp(spans(wall)[:2], axis=1).min()) / 2
        found = [(piece.prefab, placement.backed(pose, spans(piece), grid.directions[side], distance))]
    elif not grid.is_hexagonal and (junction := _junction(spot)):
        found = [(junction, Pose(angle=_turn_to_fit(junction, spans_of(junction), spot.joins)))]
    elif piece.turns and piece.prefab and _is_long(spans(piece)):
        found = [
            (piece.prefab, each)
            for each in _along_walls(spot, grid, int(np.ptp(spans(piece)[:2], axis=1).argmax()))
        ]
    shift = np.array([*piece.offset, piece.height])
    return [
        (name, pose.at(pose.position + Pose(angle=pose.angle).matrix[:3, :3] @ shift)) for name, pose in found
    ]


def _junction(spot: Spot) -> str:
    is_bent = len({side % 2 for side in spot.joins}) > 1
    return (spot.piece.corner, spot.piece.tee, spot.piece.crossing)[len(spot.joins) - 2] if is_bent else ""


def _turn_to_fit(name: str, spans: Floats, joins: frozenset[int]) -> float:
    """A junction has an arm on each side that it reaches far to."""
    reaches = (spans[0, 1], spans[1, 1], -spans[0, 0], -spans[1, 0])
    arms = sorted(range(4), key=lambda side: -reaches[side])[: len(joins)]
    for quarters in range(4):
        if {(side + quarters) % 4 for side in arms} == joins:
            return quarters * _QUARTER
    raise Refusal(f"The prefab {quoted(name)} is straight, so it is no corner. Choose another in the legend.")


def _along_walls(spot: Spot, grid: Grid, long_axis: int) -> list[Pose]:
    """Where walls meet, a wall reaches from the middle to each."""
    half = len(grid.directions) // 2
    lines = [[side for side in spot.joins if side % half == line] for line in range(half)]
    if spot.piece.shape != "WALL" or sum(map(bool, lines)) < 2:
        longest = max(range(half), key=lambda line: len(lines[line]))
        lines = [[line, line + half] * (line == longest) for line in range(half)]
    found = []
    for (x, y), sides in zip(grid.directions, lines):
        if sides:
            angle = spot.piece.angle + (math.atan2(y, x) - long_axis * _QUARTER) % math.pi
            length = len(sides) / 2
            x, y = (grid.directions[sides].sum(axis=0) * grid.step / 4).tolist()
            found.append(Pose(x, y, 0, angle, (1, length, 1) if long_axis else (length, 1, 1)))
    return found


def misfit(piece: Piece, spans: Floats, grid: Grid) -> str | None:
    """A note, if the prefab of a wall or a floor does not fill its cell."""
    sizes = np.ptp(spans[:2], axis=1)
    width = float(sizes.min() if grid.is_hexagonal and not _is_long(spans) else sizes.max())
    if piece.shape == "MARKER" or abs(width - grid.step) <= grid.step / 4:
        return None
    name = quoted(piece.prefab)
    return (
        f"The prefab {name} is {width:.3g} m wide, and a cell is {grid.step:g} m. Set the cell size to match."
    )
