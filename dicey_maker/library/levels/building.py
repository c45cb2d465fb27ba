"""Builds a level from an ASCII map, or changes one to match its revised map."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, LayerCollection, Object
from mathutils import Matrix

from ...rules import map_text, maps, matrices, tags
from ...rules.grids import Grid
from ...rules.maps import Key, Legend, Spot
from ...rules.placement import Pose
from ...rules.refusal import Refusal
from ...rules.wording import listed, quoted
from ...scene.data import collection_tree, datablocks
from ...scene.edits import selection, trash
from ...scene.storage import changes, stored
from ...scene.storage.settings import settings_of
from ...scene.things import instances
from ...scene.transforms.spaces import Spaces
from . import records
from .pieces import Maker, Order
from .records import Build, Built, Pieces


@dataclass(frozen=True)
class LevelReport:
    """`pieces` were added, and the `removed` went to the trash."""

    collection: Collection
    pieces: int
    notes: tuple[str, ...]
    removed: int = 0


def build(text: str, name: str, legend: Legend, grid: Grid, project_dir: Path | None) -> LevelReport:
    """Whole or not at all. A new level is centered on the origin, with the first row farthest along +Y."""
    if not 0 < grid.step < math.inf:
        raise Refusal("The cell size must be a finite number above 0.")
    (collection, last), found = records.last_build(name), map_text.parse(text, grid.shape)
    if is_revised := last and last.grid[:2] == grid[:2]:
        found, grid = map_text.laid_over(found, last.map), last.grid
    else:
        grid = grid._replace(origin=tuple((0 - grid._replace(origin=(0, 0)).middles(found.middle)).tolist()))
    spots, before = maps.lay_out(found, legend), maps.lay_out(last.map, last.legend) if is_revised else {}
    for piece in {legend.get(character) for character in set(found.characters.values())} - {None}:
        tags.parse_entry(piece.name)
    standing, selected = Pieces(name if last else None), selection.selected(bpy.context.view_layer)
    earlier = [] if last else _in_the_way(name, grid.step)
    with datablocks.all_or_nothing() as arrivals:
        collection = collection or collection_tree.create(name)
        maker = Maker(grid, project_dir, collection, standing)
        orders, moves, gone = _compare(spots, before, standing, maker.orders, grid)
        played = [obj.name for obj in gone if stored.BEHAVIORS in obj]
        if gone:
            trash.check_homes(gone, collection_tree.homes(bpy.context.scene))
        made = maker.make(orders)
        if gone:
            trash.delete(instances.with_parts(gone), force=True)
        if maker.close():
            arrivals.remove_unused()
    records.disown([*gone, *standing.copies])
    for obj, (key, order) in zip(made, orders):
        records.mark(obj, name, key, order.what, maker.final(order))
    for built, key, order in moves:
        _move(built, pose := maker.final(order), standing)
        records.mark(built.obj, name, key, order.what, pose)
    kept = [
        (each.obj, key)
        for key, own in standing.by_key.items()
        for each in own
        if stored.MAP_PIECE in each.obj
    ]
    for obj, key in (*kept, *zip(made, (key for key, _ in orders))):
        obj[stored.CELL] = found.cells[key[:2]]
    records.remember(collection, name, Build(found, legend, grid))
    settings_of(bpy.context.scene).grid_origin = matrices.transformed(
        standing.frame, np.append(grid.middles(next(iter(found.cells))), 0)
    )[:2]
    notes = maps.unknown_characters(found, legend) + list(maker.notes)
    if played:
        notes.append(f"{listed(played)} went to the trash with behaviors, since the map has changed there.")
    for layer in earlier:
        layer.exclude = True
        notes.append(f"{quoted(layer.name)} stood in the same place, so it is now unticked in the Outliner.")
    selection.replace(bpy.context.view_layer, selected)
    changes.announce()
    return LevelReport(collection, len(made), tuple(notes), len(gone))


def _compare(
    spots: dict[Key, Spot],
    before: dict[Key, Spot],
    standing: Pieces,
    orders_for: Callable[[Spot], list[Order]],
    grid: Grid,
) -> tuple[list[tuple[Key, Order]], list[tuple[Built, Key, Order]], list[Object]]:
    """What to add, to move and to take away. A cell that is as it was is left alone, even if its piece is deleted."""
    added, moved, orders_for = [], [], cache(orders_for)
    gone = [each.obj for key, own in standing.by_key.items() if key not in spots for each in own]
    changed = [key for key, spot in spots.items() if before.get(key) != spot]
    for key, (x, y) in zip(changed, grid.middles(np.reshape(changed, (-1, 3))[:, :2]).tolist()):
        spare = standing.by_key.get(key, [])[:]
        for piece, prefab, what, pose in orders_for(spots[key]):
            order = Order(piece, prefab, what, Pose(pose.x + x, pose.y + y, *pose[2:]))
            if alike := [each for each in spare if each.what == what]:
                spare.remove(
                    same := min(alike, key=lambda each, pose=pose: abs(each.pose.angle - pose.angle))
                )
                moved.append((same, key, order))
            else:
                added.append((key, order))
        gone += [each.obj for each in spare]
    return added, moved, gone


def _move(built: Built, pose: Pose, standing: Pieces) -> None:
    """What the artist has done to its transform comes along."""
    if not np.allclose(pose.matrix, built.pose.matrix):
        before, after = (standing.frame @ each.matrix for each in (built.pose, pose))
        frame = standing.spaces.frames[standing.spaces.row[built.obj]]
        local = matrices.inverses(frame[None])[0] @ after @ np.linalg.solve(before, standing.world(built.obj))
        built.obj.matrix_basis = Matrix(local.tolist())


def _in_the_way(name: str, cell: float) -> list[LayerCollection]:
    """Builds of this map by the first release, which cannot be revised, unless they have been moved aside."""

    def is_centered(objects: list[Object]) -> bool:
        origins = Spaces(objects).worlds[: len(objects), :3, 3]
        middle = (origins.min(axis=0) + origins.max(axis=0)) / 2
        return bool(np.abs([*middle[:2], origins[:, 2].min()]).max() < cell / 2)

    layers = bpy.context.view_layer.layer_collection.children
    builds = [layer for layer in layers if not layer.exclude and layer.collection.get(records.MAP) == name]
    return [
        layer for layer in builds if layer.collection.objects and is_centered(layer.collection.objects[:])
    ]
