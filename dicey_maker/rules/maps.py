"""ASCII maps: from text to cells, and from cells to the pieces of a level."""

import math
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import tags
from .refusal import Refusal
from .wording import quoted

MAX_SIDE = 256
MAX_BYTES = 1 << 20
CELL = 2.0
FLOOR = "."

_MOST_NOTES = 20
Colour = tuple[float, float, float]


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

    places: dict[Piece, list[tuple[float, float]]] = field(default_factory=dict)
    # The places of turning pieces whose neighbours run along Y rather than X.
    along_y: set[tuple[float, float]] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Refusal(f'"{path.name}" is over 1 MB. A map has at most {MAX_SIDE} × {MAX_SIDE} cells.')
        return data.decode("utf-8")
    except OSError as error:
        raise Refusal(f'Cannot read "{path}": {error.strerror}.') from error
    except UnicodeDecodeError as error:
        raise Refusal(f'"{path.name}" is not UTF-8 text. Save it as UTF-8.') from error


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
            if piece.turns and _runs_along_y(rows, row, column, legend):
                level.along_y.add(place)
            if piece.shape == "MARKER" and piece is not floor:
                level.places.setdefault(floor, []).append(place)
    if unknown > _MOST_NOTES:
        level.notes.append(f"And {unknown - _MOST_NOTES:,} more unknown characters.")
    return level


def _runs_along_y(rows: list[str], row: int, column: int, legend: Legend) -> bool:
    def joins(y: int, x: int) -> bool:
        piece = legend.get(rows[y][x : x + 1]) if 0 <= y < len(rows) and x >= 0 else None
        return piece is not None and (piece.turns or piece.shape == "WALL")

    return joins(row - 1, column) + joins(row + 1, column) > joins(row, column - 1) + joins(row, column + 1)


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
