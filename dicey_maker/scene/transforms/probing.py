"""Finds what is under the pointer, or inside a box on the screen."""

from collections.abc import Collection, Sequence

import bpy
import numpy as np
from bpy.types import Depsgraph, Object
from mathutils import Matrix, Vector

from ...rules import matrices, picking, wires
from ...rules.matrices import Floats
from ...rules.picking import View
from ...rules.refusal import Refusal
from ..quirks.columns import Columns
from ..things import zones
from . import bounds

_ICON_TYPES = ("LIGHT", "CAMERA", "SPEAKER", "LIGHT_PROBE", "EMPTY", "ARMATURE", "LATTICE")
# How many surfaces that cannot be picked a ray goes through.
_MOST_MISSES = 64


def under_ray(origin: Floats, direction: Floats, pickable: Collection[Object]) -> Object | None:
    """The nearest pickable entity whose geometry, or whose instances', the ray hits."""
    depsgraph, start = bpy.context.evaluated_depsgraph_get(), Vector(origin)
    for _ in range(_MOST_MISSES):
        found, point, _, _, obj, matrix = bpy.context.scene.ray_cast(depsgraph, start, Vector(direction))
        if not found:
            break
        if (owner := _owner(obj, matrix, depsgraph, pickable)) in pickable:
            return _zone_at(owner, np.array(point), pickable) or owner
        start = point + Vector(direction) * max(1e-4, point.length * 1e-6)
    return None


def _owner(obj: Object, matrix: Matrix, depsgraph: Depsgraph, pickable: Collection[Object]) -> Object:
    """A ray reports the source of an instance, but it is the instancer that the artist clicked."""
    if obj in pickable and obj.matrix_world == matrix:
        return obj
    instances = (i for i in depsgraph.object_instances if i.is_instance and i.matrix_world == matrix)
    return next((instance.parent.original for instance in instances if instance.object.original == obj), obj)


def _zone_at(stage: Object, point: Floats, pickable: Collection[Object]) -> Object | None:
    """A zone has no faces, so it is picked through its stage."""
    if not zones.is_stage(stage):
        return None
    on_stage = matrices.transformed(np.array(stage.matrix_world.inverted_safe()), point)
    for zone in filter(zones.is_zone, stage.children):
        try:
            if zone in pickable and wires.encloses(zones.outline(zone)[0][:, ::2], on_stage[::2]):
                return zone
        except Refusal:
            continue
    return None


def nearest_icon(
    view: View, pointer: Sequence[float], pickable: Sequence[Object], scale: float
) -> Object | None:
    icons = [obj for obj in pickable if obj.type in _ICON_TYPES]
    index = picking.nearest_icon(view, Columns(icons).matrices("matrix_world")[:, :3, 3], pointer, scale)
    return None if index is None else icons[index]


def in_box(
    view: View, corner: Sequence[float], other: Sequence[float], pickable: Sequence[Object], tests: str
) -> list[Object]:
    """The unlocked entities that the box catches."""
    columns = Columns(pickable)
    if tests == "OVERLAP":
        caught = picking.bounds_touch_box(view, bounds.corners(pickable, columns), corner, other)
    else:
        points = (
            columns.matrices("matrix_world")[:, :3, 3]
            if tests == "ORIGIN"
            else bounds.corners(pickable, columns).mean(axis=1)
        )
        caught = picking.points_in_box(view, points, corner, other)
    return [pickable[row] for row in (caught & ~columns.locked()).nonzero()[0].tolist()]
