"""An ASCII map as cells, and where a revised one lies over the last."""

import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .grids import Cell, Shape
from .refusal import Refusal

MAX_SIDE = 256


@dataclass(frozen=True)
class Map:
    """`start` is the cell of the first row's first column. A map of hexagons can be drawn staggered, with spaces
    between. If it is not, each other row or column is half a step further along, beginning with the `shifted` one."""

    rows: tuple[str, ...]
    shape: Shape = "SQUARE"
    start: Cell = (0, 0)
    shifted: int = 1
    # Its first line and column in the file, for messages.
    corner: tuple[int, int] = field(default=(1, 1), compare=False)

    @cached_property
    def cells(self) -> dict[Cell, tuple[int, int]]:
        """Each cell's column and row."""
        found = [
            (column, row)
            for row, line in enumerate(self.rows)
            for column, each in enumerate(line)
            if each != " "
        ]
        cells = np.array(found)
        if self.shape != "SQUARE" and np.ptp(cells.sum(axis=1) % 2):
            along = int(self.shape == "FLAT")
            cells[:, along] = 2 * cells[:, along] + (cells[:, 1 - along] % 2 == self.shifted)
        return dict(zip(zip(*(cells + self.start).T.tolist()), found))

    @cached_property
    def characters(self) -> dict[Cell, str]:
        return {cell: self.rows[row][column] for cell, (column, row) in self.cells.items()}

    @property
    def size(self) -> tuple[int, int]:
        return max(map(len, self.rows)), len(self.rows)

    @property
    def middle(self) -> tuple[float, float]:
        across, down = ((min(each) + max(each)) / 2 for each in zip(*self.cells))
        return across, down


def _lines(text: str) -> list[str]:
    """Without a byte order mark, and without the spaces that no one can see at the ends of lines."""
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff").replace("\u00a0", " "))
    for number, line in enumerate(lines, 1):
        if control := re.search(r"[\x00-\x1f\x7f]", line.rstrip("\x1a")):
            if control.group() != "\t":
                raise Refusal(
                    f"The map is not UTF-8 text: line {number} has a control character. Save it as UTF-8."
                )
            raise Refusal(
                f"Line {number}, column {control.end()} has a tab, whose width is unknown. Use spaces."
            )
    return [line.rstrip(" \x1a") for line in lines]


def parse(text: str, shape: Shape = "SQUARE") -> Map:
    lines = _lines(text)
    if not (filled := [number for number, line in enumerate(lines) if line]):
        raise Refusal("The map is empty. Type rows of # for walls and . for floor.")
    rows = textwrap.dedent("\n".join(lines[filled[0] : filled[-1] + 1])).split("\n")
    found = Map(tuple(rows), shape, corner=(filled[0] + 1, len(lines[filled[0]]) - len(rows[0]) + 1))
    if max(size := found.size) > MAX_SIDE:
        raise Refusal(
            f"The map is {size[0]:,} × {size[1]:,} cells, and the limit is {MAX_SIDE} × {MAX_SIDE}."
        )
    return found


def laid_over(new: Map, old: Map) -> Map:
    """Where the most of it is as it was. One of the same size has not moved."""
    unmoved = replace(new, start=old.start, shifted=old.shifted)
    if new.size == old.size and unmoved.cells.keys() & old.cells.keys():
        return unmoved
    ways = [
        replace(unmoved, shifted=each)
        for each in (old.shifted, 1 - old.shifted)[: 1 + (new.shape != "SQUARE")]
    ]
    return max((_best_shift(way, old) for way in ways), key=lambda pair: pair[0])[1]


def _best_shift(new: Map, old: Map) -> tuple[float, Map]:
    """Every shift is scored at once, as a correlation. A rare character counts for more; the least shift wins a tie."""
    maps = [
        (np.array(list(each.cells)) - old.start, np.array(list(each.characters.values())))
        for each in (old, new)
    ]
    size = tuple(maps[0][0].max(axis=0) + maps[1][0].max(axis=0) + 2)

    def spectrum(character: str, index: int) -> np.ndarray:
        (cells, characters), plane = maps[index], np.zeros(size)
        plane[tuple(cells[characters == character].T)] = 1
        return np.fft.rfft2(plane)

    counts = Counter(old.characters.values()) & Counter(new.characters.values())
    total = sum(
        spectrum(each, 0) * spectrum(each, 1).conj() * (1 + 2 / count)
        for each, count in counts.most_common(32)
    )
    scores = np.fft.irfft2(total, size).round(3) if counts else np.zeros(size)
    shifts = np.argwhere(scores == scores.max())
    shifts = np.where(shifts > maps[0][0].max(axis=0), shifts - size, shifts)
    across, down = (shifts[np.abs(shifts).sum(axis=1).argmin()] + old.start).tolist()
    return scores.max(), replace(new, start=(across, down))
