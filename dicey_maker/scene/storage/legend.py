"""The map legend that is stored with the scene. While it has no rows, the default one holds."""

from dataclasses import fields

from bpy.types import Scene

from ...rules import maps
from ...rules.maps import Legend, Piece
from ...rules.precision import as_typed
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from .settings import settings_of


def of(scene: Scene) -> Legend:
    """Its numbers are as typed, so that storing the default legend changes no piece."""
    legend: dict[str, Piece] = {}
    for row in settings_of(scene).legend:
        maps.check_character(row.character)
        if row.character in legend:
            raise Refusal(f"{quoted(row.character)} is in the legend twice. Remove one.")
        legend[row.character] = Piece(*(as_typed(getattr(row, field.name), tuple) for field in fields(Piece)))
    return legend or maps.DEFAULT_LEGEND


def store(scene: Scene, legend: Legend) -> None:
    settings_of(scene).legend.clear()
    for character, piece in legend.items():
        row = settings_of(scene).legend.add()
        row.character = character
        for name, value in vars(piece).items():
            setattr(row, name, value)


def remove_row(scene: Scene) -> None:
    settings = settings_of(scene)
    settings.legend.remove(settings.legend_index)
    settings.legend_index = max(0, min(settings.legend_index, len(settings.legend) - 1))


def add_row(scene: Scene) -> None:
    legend = of(scene)
    free = next(
        chr(code) for code in range(ord("A"), 0x2000) if chr(code).isalpha() and chr(code) not in legend
    )
    store(scene, {**legend, free: Piece("prop", "MARKER", (0.8, 0.8, 0.8))})
    settings_of(scene).legend_index = len(legend)
