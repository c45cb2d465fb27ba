"""Builds a level from an ASCII map."""

from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import Collection, Mesh

from ..rules import maps, tags
from ..rules.maps import CELL, Legend, Piece
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene import datablocks, folders, paint, palette, project, selection, stored, tagging
from .prefabs import instances

WALL_HEIGHT = 2.0
MARKER_SIZE = 0.4

_SHAPES = {
    "WALL": ("CUBE", (CELL, CELL, WALL_HEIGHT)),
    "FLOOR": ("PLANE", (CELL, CELL, 1)),
    "MARKER": ("CUBE", (MARKER_SIZE,) * 3),
}


@dataclass(frozen=True)
class LevelReport:
    collection: Collection
    pieces: int
    notes: tuple[str, ...]


def build(text: str, name: str, legend: Legend, project_dir: Path | None) -> LevelReport:
    """Into a new collection, whole or not at all."""
    level = maps.lay_out(text, legend)
    for piece in level.places:
        tags.parse_entry(piece.name)
        if piece.prefab and not project_dir:
            raise Refusal(f"The legend uses the prefab {quoted(piece.prefab)}, but no project folder is set.")
    notes, selected = list(level.notes), selection.selected(bpy.context.view_layer)
    with datablocks.all_or_nothing():
        collection = folders.create(name)
        # Prefabs first: loading one looks through the whole file, which is smallest now.
        loaded = {
            piece: instances.load(project.prefab(project_dir, piece.prefab), collection)
            for piece in level.places
            if piece.prefab and project_dir
        }
        for piece, instance in loaded.items():
            instance.rest_on_floor()
            tagging.add([instance.root], piece.name)
            notes += instance.notes
        # Blender keeps objects sorted by name, and adds one fastest when it sorts last.
        for piece, places in sorted(level.places.items(), key=lambda pair: pair[0].name):
            if piece in loaded:
                _repeat(loaded[piece], places, collection)
            else:
                _block_out(piece, places, collection)
    selection.replace(bpy.context.view_layer, selected)
    return LevelReport(collection, sum(map(len, level.places.values())), tuple(notes))


def _repeat(first: instances.Instance, places: list[tuple[float, float]], collection: Collection) -> None:
    for instance, place in zip([first, *(first.copy(collection) for _ in places[1:])], places):
        instance.root.location.xy = place


def _mesh(piece: Piece) -> Mesh:
    shape, size = _SHAPES[piece.shape]
    return palette.primitive(shape, piece.name, size, paint.new_material(piece.name, piece.colour))


def _block_out(piece: Piece, places: list[tuple[float, float]], collection: Collection) -> None:
    mesh, text = _mesh(piece), tags.TagList(tags.parse_entry(piece.name)).text
    new, link = bpy.data.objects.new, collection.objects.link
    digits = len(str(len(places)))
    for number, (x, y) in enumerate(places, 1):
        obj = new(f"{mesh.name.replace('.', '-')}_{number:0{digits}}", mesh)
        obj.location = (x, y, 0)
        obj[stored.TAGS] = text
        link(obj)
