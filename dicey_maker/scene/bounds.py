"""Bounding boxes in world space, as the viewport has them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from bpy.types import Collection, Object

from ..rules.matrices import Floats
from .columns import Columns

# Which corners take the high end of each axis, in Blender's order.
_HIGH = np.array(
    [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0), (1, 0, 0), (1, 0, 1), (1, 1, 1), (1, 1, 0)], bool
)


def _placed(boxes: Floats, worlds: Floats) -> Floats:
    return boxes @ worlds[:, :3, :3].transpose(0, 2, 1) + worlds[:, None, :3, 3]


def corners(objects: Sequence[Object], columns: Columns, least: float = 0) -> Floats:
    """Eight corners for each object. One with no extent gets a box that reaches `least` from its origin."""

    @cache
    def of_collection(collection: Collection) -> Floats:
        members = collection.all_objects[:]
        boxes = np.reshape(
            [own(obj) if obj.instance_collection else obj.bound_box for obj in members], (-1, 8, 3)
        )
        points = _placed(boxes, np.reshape([obj.matrix_world for obj in members], (-1, 4, 4))).reshape(-1, 3)
        return (
            np.where(_HIGH, points.max(axis=0), points.min(axis=0)) - collection.instance_offset
            if members
            else _HIGH * 0.0
        )

    def own(instancer: Object) -> Floats:
        return of_collection(instancer.instance_collection)

    boxes = columns.read("bound_box", 24).reshape(-1, 8, 3).astype(np.float64)
    for row in (boxes[:, 0] == boxes[:, 6]).all(axis=1).nonzero()[0].tolist():
        boxes[row] = own(objects[row]) if objects[row].instance_collection else (_HIGH * 2 - 1) * least
    return _placed(boxes, columns.matrices("matrix_world"))
