"""The objects whose tags have colors, as solids in world space."""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np
from bpy.types import Object

from ...rules import hierarchy, matrices, wires
from ...rules.tags import Tags
from ...scene.quirks.columns import Columns
from ...scene.transforms.extents import SURFACE_TYPES
from ...scene.transforms.spaces import parent_of
from .drawing import Color, Solid
from .game_strokes import soup_of_object

_OPACITY = 0.55
# Past so many corners in all, a mesh is drawn as its box.
_MOST_CORNERS = 1_500_000


def of(objects: Sequence[Object], tags_of: Mapping[Object, Tags], colors: Mapping[str, Color]) -> list[Solid]:
    """An object goes by its first tag that has a color, or else by its nearest ancestor that has one."""
    firsts = {tags: next(filter(colors.__contains__, tags), None) for tags in set(tags_of.values())}
    own = {obj: tag for obj, tags in tags_of.items() if (tag := firsts[tags])}
    above = hierarchy.nearest_ancestors(
        [obj for obj in objects if obj.type in SURFACE_TYPES], parent_of, own.__contains__
    )
    alike = hierarchy.children_of(
        above,
        lambda obj: (
            (tag, obj if obj.modifiers else obj.data)
            if (tag := own.get(obj) or own.get(above[obj]))
            else None
        ),
    )
    depsgraph, room, corners = bpy.context.evaluated_depsgraph_get(), _MOST_CORNERS, dict[str, list]()
    worlds = Columns([obj for users in alike.values() for obj in users]).matrices("matrix_world")
    for ((tag, _), users), stack in zip(
        alike.items(), np.split(worlds, np.cumsum(list(map(len, alike.values()))))
    ):
        points, triangles = soup_of_object(shown := users[0].evaluated_get(depsgraph))
        local = (
            points[triangles.ravel()]
            if triangles.size * len(users) <= room
            else wires.solid_boxes(np.array([shown.bound_box]))
        )
        corners.setdefault(tag, []).append(matrices.transformed_by_each(stack, local).reshape(-1, 3))
        room -= len(corners[tag][-1])
    return [
        Solid(joined, (*colors[tag], _OPACITY))
        for tag, parts in corners.items()
        if len(joined := np.concatenate(parts))
    ]
