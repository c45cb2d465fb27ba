"""How far entities reach along an axis, vertex by vertex, with their descendants and instances."""

from collections.abc import Hashable, Sequence

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...rules import hierarchy, matrices
from ...rules.matrices import Floats
from ..data import collection_tree
from ..edits import hiding
from ..quirks.columns import array
from .locating import located
from .spaces import children_in, parent_of

SURFACE_TYPES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
# At most this many numbers are worked on at once.
_CHUNK = 1 << 21


class Extents:
    """The geometry below each root, gathered so that a shared mesh is read once."""

    def __init__(self, roots: Sequence[Object]) -> None:
        self._count = len(roots)
        self._points: dict[Hashable, Floats] = {}
        self._uses: dict[Hashable, tuple[list[int], list[Floats]]] = {}
        family = hierarchy.with_descendants(roots, children_in(bpy.context.scene))
        bpy.context.view_layer.update()
        worlds = located(family).worlds
        self._depsgraph: Depsgraph = bpy.context.evaluated_depsgraph_get()
        numbers = {root: number for number, root in enumerate(roots)}
        for obj in family[len(roots) :]:
            numbers[obj] = numbers[parent_of(obj)]
        # What shows neither in the viewport nor in a render, such as a cutter, is no part of the shape.
        unseen = [obj for obj in family[len(roots) :] if not obj.visible_get()]
        ghosts = set(hiding.unrendered_among(unseen)) if unseen else set()
        for obj, world in zip(family, worlds):
            if obj not in ghosts:
                self._add_object(obj, numbers[obj], world)
        self._add_scattered(
            {obj: n for obj, n in numbers.items() if obj.modifiers or collection_tree.stamps_children(obj)}
        )
        # An origin counts only for an entity with no geometry in or below it.
        shaped = {number for users, _ in self._uses.values() for number in users}
        self._points[None] = np.zeros((1, 3))
        for number in set(range(len(roots))) - shaped:
            self._use(None, number, worlds[number])

    def _use(self, key: Hashable, number: int, world: Floats) -> None:
        numbers, worlds = self._uses.setdefault(key, ([], []))
        numbers.append(number)
        worlds.append(world)

    def _add_shape(self, key: Hashable, source: Object, number: int, world: Floats) -> None:
        if key not in self._points:
            mesh = source.to_mesh()
            self._points[key] = array(mesh.vertices, "co", 3).astype(np.float64) if mesh else np.empty((0, 3))
            source.to_mesh_clear()
        if len(self._points[key]):
            self._use(key, number, world)

    def _add_object(self, obj: Object, number: int, world: Floats) -> None:
        if obj.type == "MESH" and not obj.modifiers and not obj.data.shape_keys:
            self._add_shape(obj.data, obj, number, world)
        elif obj.type in SURFACE_TYPES:
            self._add_shape(obj, obj.evaluated_get(self._depsgraph), number, world)
        if obj.instance_type == "COLLECTION" and (collection := obj.instance_collection):
            inside = world @ matrices.translation(-np.array(collection.instance_offset))
            for member in collection_tree.rendered_in_instance(collection):
                self._add_object(member, number, inside @ np.array(member.matrix_world))

    def _add_scattered(self, owners: dict[Object, int]) -> None:
        for instance in self._depsgraph.object_instances if owners else ():
            if instance.is_instance and instance.parent.original in owners and instance.object.type == "MESH":
                shown, number = instance.object, owners[instance.parent.original]
                self._add_shape(shown.data.as_pointer(), shown, number, np.array(instance.matrix_world))

    def along(self, axis: int) -> tuple[Floats, Floats]:
        """The lowest and the highest coordinate of each root."""
        lows, highs = np.full(self._count, np.inf), np.full(self._count, -np.inf)
        for key, (numbers, worlds) in self._uses.items():
            rows, points = np.array(worlds)[:, axis], self._points[key]
            for start in range(0, len(rows), step := max(1, _CHUNK // len(points))):
                chunk = slice(start, start + step)
                reach = rows[chunk, :3] @ points.T
                np.fmin.at(lows, numbers[chunk], np.fmin.reduce(reach, axis=1) + rows[chunk, 3])
                np.fmax.at(highs, numbers[chunk], np.fmax.reduce(reach, axis=1) + rows[chunk, 3])
        return lows, highs
