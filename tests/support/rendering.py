"""Renders scenes in Cycles, to see whether an export looks like what it was made from."""

import json
import tempfile
from pathlib import Path
from urllib.parse import quote

import bpy
import numpy as np
from mathutils import Vector

from . import compare, make

SIDE = 48


def render(samples=24, side=SIDE):
    """Linear colors, from the bottom row up."""
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", samples, False
    scene.cycles.use_adaptive_sampling, scene.cycles.seed = False, 0
    scene.render.resolution_x = scene.render.resolution_y = side
    scene.render.resolution_percentage, scene.render.film_transparent = 100, True
    scene.render.use_compositing = scene.render.use_sequencer = False
    scene.render.image_settings.file_format, scene.render.image_settings.color_mode = "OPEN_EXR", "RGBA"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "render.exr"))
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        pixels = np.array(image.pixels[:]).reshape(side, side, 4)
    bpy.data.images.remove(image)
    return pixels


def in_studio(low, high):
    """A new scene with this one's objects, a white sky, a sun, and a camera on this box."""
    before, center, across = bpy.context.scene, Vector((low + high) / 2), float(np.linalg.norm(high - low))
    shown = [each for each in bpy.context.view_layer.objects if each.type != "LIGHT"]
    bpy.context.window.scene = scene = bpy.data.scenes.new("Studio")
    scene.frame_set(before.frame_current)
    for each in shown:
        scene.collection.objects.link(each)
    scene.world = make.world_of((0.6, 0.6, 0.6))
    make.light("Studio Sun", "SUN", rotation_euler=(0.7, 0, 0.3)).data.energy = 1.5
    view = Vector((0.6, -1, 0.8)).normalized()
    scene.camera = make.thing("Studio Camera", bpy.data.cameras.new("Studio"), center + view * across)
    scene.camera.rotation_euler = view.to_track_quat("Z", "Y").to_euler()
    lens = scene.camera.data
    lens.type, lens.ortho_scale, lens.clip_start, lens.clip_end = "ORTHO", across, across / 100, across * 3
    pixels = render()
    bpy.context.window.scene = before
    bpy.data.scenes.remove(scene)
    return pixels


def difference(a, b):
    """The mean difference over what either covers, in blocks that even out noise, as a share of the brightness.

    What is darker than 0.2 counts as that bright.
    """
    a, b = (each.reshape(SIDE // 4, 4, SIDE // 4, 4, 4).mean(axis=(1, 3)) for each in (a, b))
    return np.abs(a - b).sum() / max(a[..., :3].sum(), 0.6 * a[..., 3].sum(), 1e-6)


def difference_from_export(gltf):
    """It is brought in by Blender's own importer. This ends the scene."""
    points = compare.viewport_triangles().reshape(-1, 3)
    box = points.min(axis=0), points.max(axis=0)
    original, meters = in_studio(*box), bpy.context.scene.unit_settings.scale_length
    make.new_file()
    bpy.context.scene.unit_settings.scale_length = meters
    # Without its clips, each node is as it was at the frame of the export.
    still = {key: value for key, value in gltf.json.items() if key != "animations"}
    if gltf.buffer:
        gltf.path.with_suffix(".bin").write_bytes(gltf.buffer)
        still["buffers"] = [{"byteLength": len(gltf.buffer), "uri": quote(gltf.path.stem + ".bin")}]
    (path := gltf.path.with_name("still.gltf")).write_text(json.dumps(still))
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    return difference(original, in_studio(*box))


def assert_looks_alike(gltf):
    assert (found := difference_from_export(gltf)) < 0.04, f"they differ by {found:.1%}"
