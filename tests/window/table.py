"""Cubes on a table under the Dicey tool, for its scenarios."""

import bpy
import numpy as np
from mathutils import Vector

from dicey_maker import api

VIEWS = ("perspective", "orthographic", "top")


def session():
    return bpy.context.window_manager.dicey


def selected():
    return "".join(sorted(obj.name for obj in bpy.context.selected_objects))


def cubes(hands, view, mode="SELECT", **places):
    """Fresh cubes, none selected, under the tool."""
    bpy.data.batch_remove(bpy.data.objects)
    for name, place in places.items():
        api.add("CUBE", place).name = name
    api.select([])
    session().mode = mode
    yield from hands.look(view)
    yield from hands.take_tool()
    yield from hands.move(hands.pixel((-3, -3, 0)))


def select(hands, names):
    api.select([bpy.data.objects[name] for name in names])
    yield from hands.checkpoint()


def box(hands, *points, margin=12, **held):
    pixels = np.array([hands.pixel(point) for point in points])
    yield from hands.drag(pixels.min(axis=0) - margin, pixels.max(axis=0) + margin, **held)


def near(a, b):
    return np.allclose(a, b, atol=1e-4)


def grip(hands, pivot, direction):
    """The pixel, and the point, at an offset from the pivot that is measured in gizmo sizes."""
    right = hands.region().data.view_rotation @ Vector((1, 0, 0))
    size = 75 / (hands.pixel(Vector(pivot) + right) - hands.pixel(pivot)).length
    point = Vector(pivot) + Vector(direction) * size
    return hands.pixel(point), point


def places():
    bpy.context.view_layer.update()
    return np.array([bpy.data.objects[name].matrix_world.translation for name in "AB"])
