"""Builds a level from an ASCII map."""

import math
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, LayerCollection, Mesh, Object

from ..rules import maps, matrices, tags
from ..rules.maps import Legend, Level, Piece, Place, Stretch
from ..rules.matrices import Floats
from ..rules.physics import Physics
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene.data import collection_tree, datablocks
from ..scene.edits import physics, selection, tagging
from ..scene.storage import project, stored
from ..scene.things import paint, palette, seats
from ..scene.transforms.extents import Extents
from ..scene.transforms.spaces import Spaces
from .prefabs import placing
from .prefabs.placing import Prefab

WALL_HEIGHT = 2.0
MARKER_SIZE = 0.4
MAX_BYTES = 1 << 20
# On the collection of a level: the name of its map.
MAP = "dt_map"


@dataclass(frozen=True)
class LevelReport:
    collection: Collection
    pieces: int
    notes: tuple[str, ...]


def read_map(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Refusal(
                f'"{path.name}" is over 1 MB. A map has at most {maps.MAX_SIDE} × {maps.MAX_SIDE} cells.'
            )
        return data.decode("utf-8")
    except OSError as error:
        raise Refusal(f'Cannot read "{path}": {error.strerror}.') from error
    except UnicodeDecodeError as error:
        raise Refusal(f'"{path.name}" is not UTF-8 text. Save it as UTF-8.') from error


def build(text: str, name: str, legend: Legend, cell: float, project_dir: Path | None) -> LevelReport:
    """Into a new collection, whole or not at all."""
    level = maps.lay_out(text, legend, cell)
    for piece in level.places:
        tags.parse_entry(piece.name)
        if piece.prefab and not project_dir:
            raise Refusal(f"The legend uses the prefab {quoted(piece.prefab)}, but no project folder is set.")
    notes, selected = list(level.notes), selection.selected(bpy.context.view_layer)
    earlier, pieces = _in_the_way(name, cell), 0
    with datablocks.all_or_nothing():
        collection = collection_tree.create(name)
        collection[MAP] = name
        # Prefabs first: loading one looks through the whole file, which is smallest now.
        loaded = {
            piece: placing.load(project.prefab(project_dir, piece.prefab))
            for piece in level.places
            if piece.prefab and project_dir
        }
        for piece, instance in loaded.items():
            instance.mark(piece.prefab)
            instance.link(collection)
            tagging.add([instance.root], piece.name)
            if piece.shape != "MARKER" and not any(stored.read_all(list(instance.parts), stored.PHYSICS)):
                physics.set_physics([instance.root], body="STATIC")
            notes += instance.notes
        spans = {piece: _spans(instance) for piece, instance in loaded.items()}
        notes += _misfits(spans, cell)
        # A wall that does not fill its cell would leave a hole in the floor.
        thin = [piece for piece, span in spans.items() if piece.shape == "WALL" and _is_long(span)]
        if (floor := legend.get(maps.FLOOR)) and floor.shape == "FLOOR" and floor in level.places:
            level.places[floor] += [place for piece in thin for place in level.places[piece]]
        # Blender keeps objects sorted by name, and adds one fastest when it sorts last.
        for piece, places in sorted(level.places.items(), key=lambda pair: pair[0].name):
            if piece in loaded:
                pieces += _repeat(piece, loaded[piece], spans[piece], level, cell, collection)
            else:
                _block_out(piece, places, cell, collection)
                pieces += len(places)
        if loaded:
            seats.number_apart(collection.objects[:])
    for layer in earlier:
        layer.exclude = True
        notes.append(f"{quoted(layer.name)} stood in the same place, so it is now unticked in the Outliner.")
    selection.replace(bpy.context.view_layer, selected)
    return LevelReport(collection, pieces, tuple(notes))


def _in_the_way(name: str, cell: float) -> list[LayerCollection]:
    """The earlier builds of this map that the artist has not moved aside."""

    def is_centred(objects: list[Object]) -> bool:
        origins = Spaces(objects).worlds[: len(objects), :3, 3]
        middle = (origins.min(axis=0) + origins.max(axis=0)) / 2
        return bool(np.abs([*middle[:2], origins[:, 2].min()]).max() < cell / 2)

    layers = bpy.context.view_layer.layer_collection.children
    builds = [layer for layer in layers if not layer.exclude and layer.collection.get(MAP) == name]
    return [layer for layer in builds if layer.collection.objects and is_centred(layer.collection.objects[:])]


def _spans(instance: Prefab) -> Floats:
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


def _is_long(spans: Floats) -> bool:
    sizes = np.ptp(spans[:2], axis=1)
    return bool(sizes.max() > 1.1 * sizes.min())


def _repeat(piece: Piece, first: Prefab, spans: Floats, level: Level, cell: float, home: Collection) -> int:
    """A floor has its top at Z = 0, and all else stands on that. Gives how many instances it took."""
    height, long_axis = -spans[2, int(piece.shape == "FLOOR")], int(np.ptp(spans[:2], axis=1).argmax())
    turns = piece.turns and _is_long(spans)
    spots = [
        (place, stretch)
        for place in level.places[piece]
        for stretch in (maps.stretches(piece, level.joins[place]) if turns else [Stretch(bool(long_axis))])
    ]
    first.root.rotation_mode = "XYZ"
    own_axis = int(matrices.nearest_axes(np.array([first.root.matrix_basis]))[0].argsort()[long_axis])
    for root, (place, stretch) in zip([first.root, *first.link(home, range(1, len(spots)))], spots):
        location = [*place, height]
        location[stretch.along_y] += stretch.offset * cell
        root.location = location
        root.rotation_euler.z += piece.angle + (0 if stretch.along_y == long_axis else math.pi / 2)
        root.scale[own_axis] *= stretch.length
    return len(spots)


def _mesh(piece: Piece, cell: float) -> Mesh:
    shape, size = {
        "WALL": ("CUBE", (cell, cell, WALL_HEIGHT)),
        "FLOOR": ("PLANE", (cell, cell, 1)),
        "MARKER": ("CUBE", (MARKER_SIZE,) * 3),
    }[piece.shape]
    return palette.primitive(shape, piece.name, size, paint.new_material(piece.name, piece.colour))


def _block_out(piece: Piece, places: list[Place], cell: float, collection: Collection) -> None:
    mesh, text = _mesh(piece, cell), tags.TagList(tags.parse_entry(piece.name)).text
    new, link = bpy.data.objects.new, collection.objects.link
    key, value = (
        (stored.MARKER, True) if piece.shape == "MARKER" else (stored.PHYSICS, Physics("STATIC").text)
    )
    digits = len(str(len(places)))
    for number, (x, y) in enumerate(places, 1):
        obj = new(f"{mesh.name.replace('.', '-')}_{number:0{digits}}", mesh)
        obj.location = (x, y, 0)
        obj[stored.TAGS], obj[key] = text, value
        link(obj)
