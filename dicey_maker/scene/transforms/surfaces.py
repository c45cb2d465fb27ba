"""What things can be put on. Blender's ray cast walks the whole scene for each ray, and leaves no object out."""

from collections.abc import Callable, Container, Iterable
from itertools import product
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import DepsgraphObjectInstance, Mesh, Object
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ...rules.matrices import Floats
from ..quirks.columns import array, as_matrices
from ..storage import stored

_DOWN = np.array([0.0, 0, -1])
# How far to each side a normal is sampled, so that the bevel of one brick does not pass for the wall.
_AROUND = 0.08


class Hit(NamedTuple):
    """`owner` is the object of the scene that it is on, or is instanced by."""

    point: Floats
    normal: Floats
    owner: Object


class _Shape(NamedTuple):
    """`cast` gives the point and the normal that a ray meets, in the shape's own space."""

    cast: Callable[[Vector, Vector], Any]
    low: tuple[float, ...]
    high: tuple[float, ...]


def _shape_of(instance: DepsgraphObjectInstance) -> _Shape:
    shown = instance.object
    if not instance.is_instance:
        # Unlike the instance, the evaluated object outlasts the loop.
        obj, box = shown.original.evaluated_get(bpy.context.evaluated_depsgraph_get()), shown.bound_box
        return _Shape(
            lambda *ray: found[1:3] if (found := obj.ray_cast(*ray))[0] else None, box[0][:], box[6][:]
        )
    mesh: Mesh = shown.data
    points, triangles = array(mesh.vertices, "co", 3), array(mesh.loop_triangles, "vertices", 3, np.intc)
    tree = BVHTree.FromPolygons(points.tolist(), triangles.tolist(), all_triangles=True)
    return _Shape(
        lambda *ray: found[:2] if (found := tree.ray_cast(*ray))[0] else None, points.min(0), points.max(0)
    )


class Surfaces:
    """The visible meshes as they are now. It must not outlive a change to the scene."""

    def __init__(self) -> None:
        depsgraph, known = bpy.context.evaluated_depsgraph_get(), dict[Mesh, _Shape | None]()
        rows, self._shapes, self._owners = list[int](), list[_Shape](), list[Object]()
        for row, instance in enumerate(depsgraph.object_instances):
            if (shown := instance.object).type == "MESH":
                if (mesh := shown.data) not in known:
                    known[mesh] = _shape_of(instance) if mesh.polygons else None
                if shape := known[mesh]:
                    rows.append(row)
                    self._shapes.append(shape)
                    self._owners.append((instance.parent or shown).original)
        every = (
            array(depsgraph.object_instances, "matrix_world", 16, count=row + 1)
            if rows
            else np.empty((0, 16))
        )
        self._worlds = as_matrices(every)[rows]
        numbers = {shape.cast: number for number, shape in enumerate(filter(None, known.values()))}
        boxes = np.reshape([shape[1:] for shape in filter(None, known.values())], (-1, 2, 3))
        boxes = boxes[[numbers[shape.cast] for shape in self._shapes]]
        linear = self._worlds[:, :3, :3]
        middles = np.einsum("nij,nj->in", linear, boxes.mean(axis=1)) + self._worlds[:, :3, 3].T
        reaches = np.einsum("nij,nj->in", np.abs(linear), boxes[:, 1] - boxes[:, 0]) / 2 + 1e-4
        self._lows, self._highs = (np.ascontiguousarray(middles + side * reaches) for side in (-1, 1))

    def _near(self, origin: Floats, direction: Floats) -> list[tuple[float, int]]:
        """The rows whose bounds the ray enters, with how far along that is, the nearest first."""
        rates = 1 / np.where(direction, direction, 1e-30)[:, None]
        one, other = ((ends - origin[:, None]) * rates for ends in (self._lows, self._highs))
        enters, leaves = np.minimum(one, other).max(axis=0, initial=0), np.maximum(one, other).min(axis=0)
        rows = (enters <= leaves).nonzero()[0]
        return sorted(zip(enters[rows].tolist(), rows.tolist()))

    def _first(
        self, near: Iterable[tuple[float, int]], origin: Floats, direction: Floats, ignored: Container[Object]
    ) -> Hit | None:
        best, reach, start = None, np.inf, Vector(origin)
        for distance, row in near:
            owner = self._owners[row]
            if distance > reach:
                break
            if (
                owner in ignored
                or owner.hide_render
                or owner.get(stored.MARKER)
                or "trigger" in str(owner.get(stored.PHYSICS))
            ):
                continue
            back = (world := Matrix(self._worlds[row].tolist())).inverted_safe()
            found = self._shapes[row].cast(back @ start, (back.to_3x3() @ Vector(direction)).normalized())
            if found and (length := ((point := world @ found[0]) - start).length) < reach:
                normal = np.array((found[1] @ back.to_3x3()).normalized())
                best, reach = (
                    Hit(np.array(point), -normal if normal @ direction > 0 else normal, owner),
                    length,
                )
        return best

    def under(self, origin: Floats, direction: Floats) -> Hit | None:
        """What a ray of unit length meets first, with the normal that is most usual around there."""
        near = self._near(origin, direction)
        if not (hit := self._first(near, origin, direction, ())):
            return None
        side = np.array(Vector(direction).orthogonal().normalized()) * _AROUND
        starts = (origin + side * a + np.cross(side, direction) * b for a, b in product((0, -1, 1), repeat=2))
        around = filter(None, (self._first(near, start, direction, ()) for start in starts))
        normals = np.array([each.normal for each in around if each.owner == hit.owner])
        return hit._replace(
            normal=normals[np.linalg.norm(normals[:, None] - normals, axis=2).sum(axis=1).argmin()]
        )

    def below(self, points: Floats, ignored: Container[Object]) -> list[Hit]:
        """What is under each of some points that are close together."""
        low, high = points.min(axis=0)[:, None], points.max(axis=0)[:, None]
        rows = ((self._lows <= high).all(axis=0) & (self._highs[:2] >= low[:2]).all(axis=0)).nonzero()[0]
        near = sorted(zip((high[2] - self._highs[2, rows]).tolist(), rows.tolist()))
        return list(filter(None, (self._first(near, point, _DOWN, ignored) for point in points)))
