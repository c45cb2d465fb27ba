"""Renders a prefab's picture."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector
from numpy.typing import NDArray

from ...rules import colors
from ...scene.quirks import versions
from ...scene.transforms.extents import Extents
from . import stage

SIZE, _SAMPLES = 128, 8
VIEW_FROM = Vector((1, -1, 0.75)).normalized()
_LIGHT_FROM = Vector((0.4, -1, 1.3))


def _aimed(name: str, data: bpy.types.ID, source: Vector) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.rotation_euler = source.to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(obj)
    return obj


def render(roots: Sequence[Object]) -> NDArray[np.uint8]:
    """The worker's scene under one fixed light rig, in sRGB, from the bottom row up."""
    scene, extents = bpy.context.scene, Extents(roots)
    low, high = np.array([(lows.min(), highs.max()) for lows, highs in map(extents.along, range(3))]).T
    across = max(float(np.linalg.norm(high - low)), 0.01)
    for obj in bpy.data.objects:
        obj.hide_render |= obj.type == "LIGHT"
    _aimed("Sun", bpy.data.lights.new("Sun", "SUN"), _LIGHT_FROM).data.energy = 3
    scene.camera = camera = _aimed("Camera", bpy.data.cameras.new("Camera"), VIEW_FROM)
    camera.location = Vector((low + high) / 2) + VIEW_FROM * across
    camera.data.type, camera.data.ortho_scale = "ORTHO", across
    camera.data.clip_start, camera.data.clip_end = across / 4, across * 2
    scene.world = bpy.data.worlds.new("Sky")
    versions.ensure_node_tree(scene.world).nodes["Background"].inputs["Color"].default_value = (
        0.6,
        0.6,
        0.6,
        1,
    )
    scene.render.film_transparent = True
    pixels = stage.render(SIZE, SIZE, _SAMPLES)
    pixels[..., :3] = colors.encoded(pixels[..., :3] / np.maximum(pixels[..., 3:], 1e-6))
    return colors.to_bytes(pixels)
