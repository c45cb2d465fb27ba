"""Bounding boxes in world space, as the viewport has them."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...rules import hierarchy, matrices
from ...rules.matrices import Floats
from ...rules.wires import HIGH_CORNERS
from ..quirks.columns import Columns
from .spaces import children_in


def corners(objects: Sequence[Object], columns: Columns, least: float = 0) -> Floats:
    """Eight corners for each object. One with no extent gets a box that reaches `least` from its origin."""

    @cache
    def of_collection(collection: Collection) -> Floats:
        members = collection.all_objects[:]
        boxes = np.reshape(
            [own(obj) if obj.instance_collection else obj.bound_box for obj in members], (-1, 8, 3)
        )
        worlds = np.reshape([obj.matrix_world for obj in members], (-1, 4, 4))
        points = matrices.transformed_by_each(worlds, boxes).reshape(-1, 3)
        return (
            np.where(HIGH_CORNERS, points.max(axis=0), points.min(axis=0)) - collection.instance_offset
            if members
            else HIGH_CORNERS * 0.0
        )

    def own(instancer: Object) -> Floats:
        return of_collection(instancer.instance_collection)

    boxes = columns.read("bound_box", 24).reshape(-1, 8, 3).astype(np.float64)
    for row in (boxes[:, 0] == boxes[:, 6]).all(axis=1).nonzero()[0].tolist():
        boxes[row] = own(objects[row]) if objects[row].instance_collection else (HIGH_CORNERS * 2 - 1) * least
    return matrices.transformed_by_each(columns.matrices("matrix_world"), boxes)


def with_contents(objects: Sequence[Object], least: float) -> Floats:
    """The same, but the box of a group, or of a prefab's root, goes around all that is below it."""
    columns = Columns(objects)
    boxes = corners(objects, columns, least)
    empties = [row for row, obj in enumerate(objects) if obj.type == "EMPTY" and not obj.instance_collection]
    children = children_in(bpy.context.scene) if empties else {}
    if not (rows := [row for row in empties if objects[row] in children]):
        return boxes
    contents = [hierarchy.with_descendants(children[objects[row]], children) for row in rows]
    below, counts = list(chain.from_iterable(contents)), list(map(len, contents))
    worlds, starts = columns.matrices("matrix_world")[rows], np.cumsum([0, *counts[:-1]])
    points = matrices.transformed_by_each(
        matrices.inverses(worlds).repeat(counts, axis=0), corners(below, Columns(below), least)
    )
    lows, highs = (
        np.minimum.reduceat(points.min(axis=1), starts),
        np.maximum.reduceat(points.max(axis=1), starts),
    )
    boxes[rows] = matrices.transformed_by_each(worlds, np.where(HIGH_CORNERS, highs[:, None], lows[:, None]))
    return boxes
