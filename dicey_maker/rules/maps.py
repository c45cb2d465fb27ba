"""A map's legend, and what it makes of each cell."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from . import tags
from .grids import Grid
from .map_text import Map
from .refusal import Refusal
from .wording import quoted

CELL = 2.0
FLOOR = "."

_MOST_NOTES, _FARTHEST_WALL = 20, 8
Color = tuple[float, float, float]


@dataclass(frozen=True)
class Piece:
    """What a character stands for. The color is sRGB.

    A `prefab` takes the place of the plain shape, turned by `angle`. If it `turns`, it also lies along
    the walls beside it, and where those meet, a `corner`, a `tee` or a `crossing` can take its place. It stands at a
    `height`, and at an `offset` along its own X and Y.
    """

    name: str
    shape: str
    colour: Color
    prefab: str = ""
    angle: float = 0.0
    turns: bool = False
    height: float = 0.0
    offset: tuple[float, float] = (0.0, 0.0)
    against_wall: bool = False
    corner: str = ""
    tee: str = ""
    crossing: str = ""


# The fields of a piece that name a prefab.
PREFAB_FIELDS = ("prefab", "corner", "tee", "crossing")
Legend = Mapping[str, Piece]

DEFAULT_LEGEND: Legend = {
    "#": Piece("wall", "WALL", (0.33, 0.33, 0.33), turns=True),
    "W": Piece("wall", "WALL", (0.33, 0.33, 0.33), turns=True),
    "G": Piece("wall", "WALL", (0.27, 0.27, 0.27), turns=True),
    FLOOR: Piece("floor", "FLOOR", (0.4, 0.4, 0.42)),
    "+": Piece("door", "MARKER", (0, 1, 0), turns=True),
    "P": Piece("player-start", "MARKER", (0, 0, 1)),
    "E": Piece("enemy", "MARKER", (1, 0, 0)),
    "b": Piece("barrel", "MARKER", (0.63, 0.32, 0.18)),
    "l": Piece("torch", "MARKER", (1, 0.67, 0)),
    "T": Piece("lava", "MARKER", (1, 0.33, 0)),
    "~": Piece("slime", "MARKER", (0, 1, 0.67)),
    "I": Piece("item", "MARKER", (1, 0.84, 0)),
    "O": Piece("secret", "MARKER", (0, 0.33, 0)),
}


class Spot(NamedTuple):
    """All that decides what stands in one layer of a cell. A side is an index among the grid's neighbors."""

    piece: Piece
    # The sides that have a wall.
    joins: frozenset[int] = frozenset()
    # The side of the nearest wall, how many cells away it is, and its piece.
    wall: tuple[int, int, Piece] | None = None
    # For a floor that is needed only if this wall is too thin to fill the cell.
    below: Piece | None = None


# A cell, and whether it is the floor of that or what stands there.
Key = tuple[int, int, bool]


def lay_out(found: Map, legend: Legend) -> dict[Key, Spot]:
    floor, sides = legend.get(FLOOR, DEFAULT_LEGEND[FLOOR]), Grid(1, found.shape).neighbors
    pieces = {cell: legend.get(character, floor) for cell, character in found.characters.items()}

    def joins(across: int, down: int) -> frozenset[int]:
        beside = (pieces.get((across + a, down + b)) for a, b in sides)
        return frozenset(
            side for side, each in enumerate(beside) if each and (each.turns or each.shape == "WALL")
        )

    def nearest_wall(across: int, down: int) -> tuple[int, int, Piece] | None:
        for steps in range(1, _FARTHEST_WALL + 1):
            # The far wall first, which faces the usual view.
            for side in (*range(1, len(sides)), 0):
                if (
                    each := pieces.get((across + sides[side][0] * steps, down + sides[side][1] * steps))
                ) and each.shape == "WALL":
                    return side, steps, each
        return None

    spots, ground = {}, Spot(floor)
    for cell, piece in pieces.items():
        is_joined = piece.prefab and (piece.turns or piece.corner or piece.tee or piece.crossing)
        own = joins(*cell) if is_joined else ground.joins
        spots[*cell, piece.shape == "FLOOR"] = Spot(
            piece, own, nearest_wall(*cell) if piece.against_wall else None
        )
        if floor.shape == "FLOOR" and (piece.shape == "MARKER" or (piece.shape == "WALL" and piece.prefab)):
            spots[*cell, True] = ground if piece.shape == "MARKER" else Spot(floor, below=piece)
    return spots


def unknown_characters(found: Map, legend: Legend) -> list[str]:
    notes = [
        f"Line {found.corner[0] + row}, column {found.corner[1] + column}: "
        f"{quoted(character)} is not in the legend, so it is floor."
        for column, row in found.cells.values()
        if (character := found.rows[row][column]) not in legend and character != FLOOR
    ]
    rest = len(notes) - _MOST_NOTES
    return notes[:_MOST_NOTES] + [f"And {rest:,} more unknown characters."] * (rest > 0)


def check_character(character: str) -> None:
    if len(character) != 1 or character.isspace():
        raise Refusal(f"{quoted(character)} is not one visible character. Fix it in the legend.")


def with_prefabs(legend: Legend, prefabs: Mapping[str, str]) -> Legend:
    """A character that is new to the legend becomes a marker that is tagged with its prefab's name."""
    result = dict(legend)
    for character, prefab in prefabs.items():
        check_character(character)
        piece = legend.get(character) or Piece(tags.suggest(prefab) or "prop", "MARKER", (1, 1, 1))
        result[character] = replace(piece, prefab=prefab)
    return result
