"""Square and hexagonal grids on the table plane."""

import math
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .matrices import Floats

Shape = Literal["SQUARE", "POINTY", "FLAT"]
# Across and down. Hexagons count in half steps along their rows, or if flat along their columns, so the sum is even.
Cell = tuple[int, int]

SHAPES = {
    "SQUARE": ("Squares", "Squares"),
    "POINTY": ("Pointy Hexagons", "Hexagons with a corner along Y, in rows along X"),
    "FLAT": ("Flat Hexagons", "Hexagons with a corner along X, in columns along Y"),
}
_ROW = math.sqrt(3) / 2
_PITCHES = {"SQUARE": (1, -1), "POINTY": (0.5, -_ROW), "FLAT": (_ROW, -0.5)}
# Counterclockwise from +X.
_NEIGHBORS: dict[str, tuple[Cell, ...]] = {
    "SQUARE": ((1, 0), (0, -1), (-1, 0), (0, 1)),
    "POINTY": ((2, 0), (1, -1), (-1, -1), (-2, 0), (-1, 1), (1, 1)),
    "FLAT": ((1, -1), (0, -2), (-1, -1), (-1, 1), (0, 2), (1, 1)),
}


class Grid(NamedTuple):
    """`step` is the distance between neighbors, and `origin` the middle of one cell."""

    step: float
    shape: Shape = "SQUARE"
    origin: tuple[float, float] = (0, 0)

    @property
    def is_hexagonal(self) -> bool:
        return self.shape != "SQUARE"

    @property
    def neighbors(self) -> tuple[Cell, ...]:
        return _NEIGHBORS[self.shape]

    @property
    def directions(self) -> Floats:
        """The unit vector to each neighbor."""
        return np.multiply(self.neighbors, _PITCHES[self.shape], dtype=float)

    def middles(self, cells: ArrayLike) -> Floats:
        return np.multiply(cells, _PITCHES[self.shape], dtype=float) * self.step + self.origin

    def cell_at(self, point: Floats) -> Cell:
        exact = (point[:2] - self.origin) / self.step / _PITCHES[self.shape]
        # Hexagons are two grids of rectangles, one half a step aside.
        found = (
            [np.rint((exact - odd) / 2) * 2 + odd for odd in (0, 1)]
            if self.is_hexagonal
            else [np.rint(exact)]
        )
        across, down = min(found, key=lambda cell: math.dist(self.middles(cell), point[:2]))
        return int(across), int(down)

    def snapped(self, point: Floats) -> Floats:
        """The height stays."""
        return np.append(self.middles(self.cell_at(point)), point[2:])

    def beside(self, point: Floats, direction: Floats) -> Floats:
        """The middle of the next cell that way. Between two neighbors, it zigzags so as to keep its line."""
        across, down = self.cell_at(point)
        lean = np.array([1e-3, 1e-3]) * (-1 if across % 2 else 1)
        step = self.neighbors[int((self.directions @ (direction[:2] + lean)).argmax())]
        return np.append(self.middles((across + step[0], down + step[1])), point[2:])

    def holding(self, width: float) -> "Grid":
        """With the fewest whole steps to a cell that a piece so wide needs. It may overlap by a twentieth."""
        return self._replace(step=self.step * max(1, math.ceil(width / self.step * 0.95)))


def spiral(count: int, shape: Shape) -> list[Cell]:
    """The hexagons around one, ring by ring."""
    sides, cells, ring = _NEIGHBORS[shape], [(0, 0)], 0
    while len(cells) < count:
        ring += 1
        for (a, b), (c, d) in zip(sides, sides[2:] + sides[:2]):
            cells += [(a * ring + c * along, b * ring + d * along) for along in range(ring)]
    return cells[:count]


def fitted(width: float, depth: float) -> Grid:
    """The grid for a tile of this size. A hexagon is longer from corner to corner than across."""
    if math.isclose(min(width, depth), max(width, depth) * _ROW, rel_tol=0.02):
        return Grid(round(min(width, depth), 4), "POINTY" if depth > width else "FLAT")
    return Grid(round(max(width, depth), 4))
