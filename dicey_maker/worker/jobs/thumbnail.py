"""Renders a prefab's picture."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector
from numpy.typing import NDArray

from ...rules import colours
from ...scene.data import images
from ...scene.quirks import versions
from ...scene.transforms.extents import Extents

SIZE = 128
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
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 24, False
    scene.render.resolution_x = scene.render.resolution_y = SIZE
    scene.render.resolution_percentage, scene.render.film_transparent = 100, True
    # Linear values, so that it needs no view transform, whose names differ between color configurations.
    scene.render.image_settings.file_format, scene.render.image_settings.color_mode = "OPEN_EXR", "RGBA"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(path := Path(folder, "thumbnail.exr"))
        bpy.ops.render.render(write_still=True)
        pixels = images.pixels(bpy.data.images.load(str(path)))
    pixels[..., :3] = colours.encoded(pixels[..., :3] / np.maximum(pixels[..., 3:], 1e-6))
    return colours.to_bytes(pixels)
