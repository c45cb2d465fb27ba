"""ASCII maps: from text to cells, and from cells to the pieces of a level."""

import math
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from . import tags
from .refusal import Refusal
from .wording import quoted

MAX_SIDE = 256
CELL = 2.0
FLOOR = "."

_MOST_NOTES = 20
Colour = tuple[float, float, float]
Place = tuple[float, float]
# The sides, -1 and 1, on which a cell has a wall beside it: along X, then along Y.
Joins = tuple[list[int], list[int]]


@dataclass(frozen=True)
class Piece:
    """What a character stands for. The colour is sRGB.

    A `prefab` takes the place of the plain shape, turned by `angle`. If it `turns`, it also lies along
    the walls beside it.
    """

    name: str
    shape: str
    colour: Colour
    prefab: str = ""
    angle: float = 0.0
    turns: bool = False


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


@dataclass(frozen=True)
class Level:
    """Where each piece stands on the table plane, and the characters that were not understood."""

    places: dict[Piece, list[Place]] = field(default_factory=dict)
    # For the places of prefabs that turn.
    joins: dict[Place, Joins] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Stretch(NamedTuple):
    """How a long piece lies in its cell. The offset and the length are in cells, along the piece."""

    along_y: bool
    offset: float = 0
    length: float = 1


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


def lay_out(text: str, legend: Legend = DEFAULT_LEGEND, cell: float = CELL) -> Level:
    """The level is centred on the origin, with the first row farthest along +Y."""
    if not 0 < cell < math.inf:
        raise Refusal("The cell size must be a finite number above 0.")
    lines = _lines(text)
    if not (filled := [number for number, line in enumerate(lines) if line]):
        raise Refusal("The map is empty. Type rows of # for walls and . for floor.")
    rows = textwrap.dedent("\n".join(lines[filled[0] : filled[-1] + 1])).split("\n")
    width, indent = max(map(len, rows)), len(lines[filled[0]]) - len(rows[0])
    if width > MAX_SIDE or len(rows) > MAX_SIDE:
        raise Refusal(
            f"The map is {width:,} × {len(rows):,} cells, and the limit is {MAX_SIDE} × {MAX_SIDE}."
        )
    level, floor, unknown = Level(), legend.get(FLOOR, DEFAULT_LEGEND[FLOOR]), 0
    for row, line in enumerate(rows):
        for column, character in enumerate(line):
            if character == " ":
                continue
            place = ((column - (width - 1) / 2) * cell, ((len(rows) - 1) / 2 - row) * cell)
            piece = legend.get(character, floor)
            if character not in legend and character != FLOOR and (unknown := unknown + 1) <= _MOST_NOTES:
                where = f"Line {filled[0] + row + 1}, column {indent + column + 1}"
                level.notes.append(f"{where}: {quoted(character)} is not in the legend, so it is floor.")
            level.places.setdefault(piece, []).append(place)
            if piece.turns and piece.prefab:
                level.joins[place] = _joins(rows, row, column, legend)
            if piece.shape == "MARKER" and piece is not floor:
                level.places.setdefault(floor, []).append(place)
    if unknown > _MOST_NOTES:
        level.notes.append(f"And {unknown - _MOST_NOTES:,} more unknown characters.")
    return level


def _joins(rows: list[str], row: int, column: int, legend: Legend) -> Joins:
    def joins(y: int, x: int) -> bool:
        piece = legend.get(rows[y][x : x + 1]) if 0 <= y < len(rows) and x >= 0 else None
        return piece is not None and (piece.turns or piece.shape == "WALL")

    sides = (-1, 1)
    return [x for x in sides if joins(row, column + x)], [y for y in sides if joins(row - y, column)]


def stretches(piece: Piece, joins: Joins) -> list[Stretch]:
    """A long piece lies along the walls beside it. Where walls meet, a wall reaches from the middle to each."""
    along_x, along_y = joins
    if piece.shape != "WALL" or not (along_x and along_y):
        return [Stretch(len(along_y) > len(along_x))]
    return [Stretch(bool(axis), sum(sides) / 4, len(sides) / 2) for axis, sides in enumerate(joins)]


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
