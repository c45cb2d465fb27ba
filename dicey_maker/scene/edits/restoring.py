"""Brings objects back from the trash."""

import json
from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Object, PropertyGroup, Scene

from ...rules import data_paths, hierarchy
from ...rules.matrices import Floats
from ..data import collection_tree, references, relocating
from ..storage.trash_records import trash_of
from ..transforms.locating import located
from ..transforms.spaces import parent_of
from . import hiding, parenting, selection, trash
from .outcome import Outcome
from .parenting import Mount, Move


def restore(batch: int | None = None, force: bool = False) -> Outcome:
    """Restore one deletion, or without a `batch`, the whole trash."""
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    entries = {entry.object: entry for entry in trash.entries_of(scene, batch) if entry.object}
    entities = set(scene.objects)
    moves = _moves(scene, entries, entities)
    parenting.check(moves, force)

    available = set(collection_tree.of_scene(scene))
    for obj, entry in entries.items():
        if trash.NAME_MARK in obj.name:
            obj.name = entry.name
        homes = [link.owner or scene.collection for link in entry.collections]
        for home in homes if available.intersection(homes) else [*homes, scene.collection]:
            with suppress(RuntimeError):  # It is there already: the artist, or another scene, put it back.
                home.objects.link(obj)
    parenting.perform(moves)
    for obj, entry in entries.items():
        _mend_references(scene, obj, entry)
    hiding.set_eyes([obj for obj, entry in entries.items() if entry.hidden], True)
    trash.forget(scene, entries.keys())
    selection.replace(view_layer, list(entries))
    return Outcome(len(entries))


def _moves(scene: Scene, entries: dict[Object, PropertyGroup], entities: set[Object]) -> list[Move]:
    """Each object goes back under its nearest ancestor that is there, and takes back the children it left."""
    recorded = {entry.object: entry.parent for entry in trash_of(scene) if entry.object}
    placements = {obj: json.loads(entry.placement) for obj, entry in entries.items()}
    parents = hierarchy.nearest_ancestors(
        entries, recorded.get, lambda obj: obj in entries or obj in entities
    )
    mounts = {obj: Mount(**placements[obj]["mount"]) for obj in entries if parents[obj] == recorded[obj]}
    # From the latest deletion back, so that a child that moved up twice comes down twice.
    for obj, entry in reversed(entries.items()):
        for link in entry.children:
            child = link.owner
            is_back = child in entries or child in entities
            if is_back and parents.get(child, child.parent) == link.foster_parent:
                parents[child], mounts[child] = obj, Mount(**json.loads(link.detail))
    _break_cycles(parents)
    spaces = located([obj for obj in (*parents, *parents.values()) if obj and obj not in entries])
    frames = {obj: np.array(placement["frame"]) for obj, placement in placements.items()}

    def frame(obj: Object) -> Floats:
        return frames[obj] if obj in frames else spaces.frames[spaces.row[obj]]

    def world(obj: Object) -> Floats:
        return frames[obj] @ np.array(obj.matrix_basis) if obj in frames else spaces.worlds[spaces.row[obj]]

    return [
        Move(obj, frame(obj), parent, parent and world(parent), mounts.get(obj, Mount()))
        for obj, parent in parents.items()
    ]


def _break_cycles(parents: dict[Object, Object | None]) -> None:
    """Since the deletion, the artist may have hung an old parent below its old child. That choice stands."""
    cleared: set[Object] = set()
    for start in list(parents):
        path: dict[Object, None] = {}
        obj: Object | None = start
        while obj and obj not in cleared and obj not in path:
            path[obj] = None
            obj = parents.get(obj, parent_of(obj))
        if obj in path:
            loop = list(path)[list(path).index(obj) :]
            parents[next(member for member in loop if member in parents)] = None
        cleared.update(path)


def _mend_references(scene: Scene, obj: Object, entry: PropertyGroup) -> None:
    """A pointer that the artist has since aimed elsewhere, or removed, is left as it is."""
    for link in entry.references:
        owner = link.owner or scene
        for steps in relocating.candidates(
            owner, data_paths.parse(link.detail), json.loads(link.clues or "[]")
        ):
            if not data_paths.follow(owner, steps):
                references.aim(owner, data_paths.text(steps), obj)
                break
