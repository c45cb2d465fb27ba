"""Renders a prefab's picture in the worker, and reads it back from its file."""

import base64
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...scene import versions
from ...scene.extents import Extents
from .. import images

SIZE = 128
VIEW_FROM = Vector((1, -1, 0.75)).normalized()

_LIGHT_FROM = Vector((0.4, -1, 1.3))
_PREFIX = "data:image/png;base64,"
_MOST_BYTES = 4 << 20


def _aimed(name: str, data: bpy.types.ID, source: Vector) -> Object:
    obj = bpy.data.objects.new(name, data)
    obj.rotation_euler = source.to_track_quat("Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(obj)
    return obj


def render(roots: Sequence[Object]) -> bytes:
    """A PNG of the worker's scene under one fixed light rig. The scene is spoiled for anything else."""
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
    scene.view_settings.view_transform = "Standard"
    # The stamps would put the worker's paths and the time into the picture.
    for setting in scene.render.bl_rna.properties.keys():  # noqa: SIM118 - it iterates properties
        if setting.startswith("use_stamp"):
            setattr(scene.render, setting, False)
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(path := Path(folder, "thumbnail.png"))
        bpy.ops.render.render(write_still=True)
        return path.read_bytes()


def to_json(png: bytes) -> bytes:
    return json.dumps({"dataUrl": _PREFIX + base64.b64encode(png).decode()}).encode()


def read(path: Path) -> bytes | None:
    """The picture, or None if the file is missing or broken."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            return None
        data = base64.b64decode(json.loads(path.read_bytes())["dataUrl"].partition(",")[2])
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return data if images.mime_type(data) else None
