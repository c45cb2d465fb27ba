"""What the overlays show, as strokes in world space."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import Light, Object
from mathutils.geometry import tessellate_polygon

from ...rules import colors, matrices, wires
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...scene.things import ambient, zones
from ...scene.transforms import bounds
from .drawing import Color, Stroke, faded

# A light without a range of its own is drawn out to where it falls to this many watts a square meter.
DIM_IRRADIANCE = 0.25

_ICON_REACH = 0.15
_MOST_LIGHTS = 200


def of_bounds(objects: Sequence[Object]) -> Floats:
    return wires.boxes(bounds.with_contents(objects, _ICON_REACH))


def of_selection(
    selected: Sequence[Object], primary: Object | None, primary_color: Color, member_color: Color
) -> list[Stroke]:
    if not primary:
        return []
    edges = of_bounds(selected).reshape(len(selected), -1, 3)
    lead = selected.index(primary)
    lights = [obj for obj in selected if obj.type == "LIGHT" and obj.data.type in ("POINT", "SPOT")]
    return [
        *map(_of_light, lights[:_MOST_LIGHTS]),
        Stroke(np.delete(edges, lead, axis=0).reshape(-1, 3), member_color),
        Stroke(edges[lead], primary_color, 2.5),
    ]


def reach(light: Light) -> float:
    if light.use_custom_distance:
        return light.cutoff_distance
    return math.sqrt(max(light.energy, 0) / (4 * math.pi * DIM_IRRADIANCE))


def _of_light(obj: Object) -> Stroke:
    light = obj.data
    wire = wires.sphere(reach(light)) if light.type == "POINT" else wires.cone(reach(light), light.spot_size)
    # A light's range does not follow its scale.
    return Stroke(
        matrices.transformed(np.array(obj.matrix_world.normalized()), wire),
        (*colors.to_srgb(light.color), 0.7),
        1,
    )


def has_marks(obj: Object) -> bool:
    return ambient.is_ambient(obj) if obj.type == "EMPTY" else zones.is_zone(obj)


def of_marks(objects: Sequence[Object], zone_color: Color) -> Iterator[Stroke]:
    """Ambient lights and zones, which Blender itself shows little of. Check reports the unsound ones."""
    for obj in objects:
        try:
            if obj.type == "EMPTY":
                yield Stroke(
                    wires.glow(0.25) + obj.matrix_world.translation,
                    (*colors.to_srgb(ambient.settings(obj)[0]), 1),
                )
            else:
                yield from of_outline(
                    matrices.transformed(np.array(obj.parent.matrix_world), zones.outline(obj)[0]),
                    zone_color,
                )
        except Refusal:
            continue


def of_outline(points: Floats, color: Color) -> list[Stroke]:
    corners = [corner for triangle in tessellate_polygon([points.tolist()]) for corner in triangle]
    return [Stroke(points[corners], faded(color, 0.06), 0), Stroke(wires.loop(points), color, 2)]
