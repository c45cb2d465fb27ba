"""Builds a level from an ASCII map."""

import math
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Mesh

from ..rules import maps, tags
from ..rules.maps import Legend, Level, Piece
from ..rules.matrices import Floats
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene import datablocks, folders, paint, palette, project, selection, stored, tagging
from ..scene.extents import Extents
from .prefabs import instances
from .prefabs.instances import Instance

WALL_HEIGHT = 2.0
MARKER_SIZE = 0.4


@dataclass(frozen=True)
class LevelReport:
    collection: Collection
    pieces: int
    notes: tuple[str, ...]


def build(text: str, name: str, legend: Legend, cell: float, project_dir: Path | None) -> LevelReport:
    """Into a new collection, whole or not at all."""
    level = maps.lay_out(text, legend, cell)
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
            tagging.add([instance.root], piece.name)
            notes += instance.notes
        spans = {piece: _spans(instance) for piece, instance in loaded.items()}
        notes += _misfits(spans, cell)
        # Blender keeps objects sorted by name, and adds one fastest when it sorts last.
        for piece, places in sorted(level.places.items(), key=lambda pair: pair[0].name):
            if piece in loaded:
                _repeat(piece, loaded[piece], spans[piece], level, collection)
            else:
                _block_out(piece, places, cell, collection)
    selection.replace(bpy.context.view_layer, selected)
    return LevelReport(collection, sum(map(len, level.places.values())), tuple(notes))


def _spans(instance: Instance) -> Floats:
    """The instance's lowest and highest X, Y and Z, as rows."""
    return np.array(list(map(Extents([instance.root]).along, range(3))))[:, :, 0]


def _misfits(spans: dict[Piece, Floats], cell: float) -> list[str]:
    widths = {
        piece.prefab: float(np.ptp(span[:2], axis=1).max())
        for piece, span in spans.items()
        if piece.shape != "MARKER"
    }
    return [
        f"The prefab {quoted(name)} is {width:.3g} m wide, and a cell is {cell:g} m. Set the cell size to match."
        for name, width in widths.items()
        if abs(width - cell) > cell / 4
    ]


def _repeat(piece: Piece, first: Instance, spans: Floats, level: Level, collection: Collection) -> None:
    """A floor has its top at Z = 0, and all else stands on that."""
    places, height = level.places[piece], -spans[2, int(piece.shape == "FLOOR")]
    width, depth = np.ptp(spans[:2], axis=1)
    is_long = piece.turns and max(width, depth) > 1.1 * min(width, depth)
    first.root.rotation_mode = "XYZ"
    for instance, place in zip([first, *(first.copy(collection) for _ in places[1:])], places):
        is_across = is_long and (place in level.along_y) != (depth > width)
        instance.root.location = (*place, height)
        instance.root.rotation_euler.z += piece.angle + is_across * math.pi / 2


def _mesh(piece: Piece, cell: float) -> Mesh:
    shape, size = {
        "WALL": ("CUBE", (cell, cell, WALL_HEIGHT)),
        "FLOOR": ("PLANE", (cell, cell, 1)),
        "MARKER": ("CUBE", (MARKER_SIZE,) * 3),
    }[piece.shape]
    return palette.primitive(shape, piece.name, size, paint.new_material(piece.name, piece.colour))


def _block_out(piece: Piece, places: list[tuple[float, float]], cell: float, collection: Collection) -> None:
    mesh, text = _mesh(piece, cell), tags.TagList(tags.parse_entry(piece.name)).text
    new, link = bpy.data.objects.new, collection.objects.link
    digits = len(str(len(places)))
    for number, (x, y) in enumerate(places, 1):
        obj = new(f"{mesh.name.replace('.', '-')}_{number:0{digits}}", mesh)
        obj.location = (x, y, 0)
        obj[stored.TAGS] = text
        link(obj)
