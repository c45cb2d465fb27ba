"""Sets the worker's stage: what was handed over, in a scene of our own, and nothing else."""

import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, DriverTarget, Object
from numpy.typing import NDArray

from ...gltf.elements import Bytes
from ...rules import data_paths
from ...scene.data import datablocks, images, references, scene_inputs
from ..handover import Handover
from ..messages import Address, address

# The driver targets that were given another path, with their own.
_rerouted: list[tuple[DriverTarget, str]] = []


def load(path: Path, handover: Handover) -> dict[Address, ID]:
    """Gives the blocks by their addresses in the artist's file."""
    bpy.context.preferences.experimental.override_auto_resync = False
    try:
        if path.exists():
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError:
        # Blender opens the file, and then complains of each override that came without its hierarchy.
        if not bpy.data.filepath:
            raise
    present = {address(block): block for block in datablocks.everything()}
    blocks = {wanted: present[found] for found, wanted in handover.stand_ins.items()}
    shape_keys = {}
    for wanted, stand_in in blocks.items():
        if (original := present.get(wanted, stand_in)) != stand_in:
            original.user_remap(stand_in)
            if keys := getattr(original, "shape_keys", None):
                shape_keys[keys] = stand_in.shape_keys
    # Remapping would also hand the stand-in's shape keys to the original, with which they would be removed.
    references.redirect(blocks.values() if shape_keys else (), shape_keys)
    # A driver drags the artist's scene along, with its compositor, its sequencer and its output settings.
    scene = bpy.data.scenes.new("Worker")
    for other in bpy.data.scenes[:]:
        if other != scene:
            other.user_remap(scene)
            bpy.data.scenes.remove(other)
    bpy.data.batch_remove(set(datablocks.everything()).difference(blocks.values(), [scene]))
    bpy.data.batch_remove(bpy.data.libraries)
    # Local blocks first, so that they keep their names.
    for (_, name, _), block in sorted(blocks.items(), key=lambda pair: pair[0][2]):
        if block.name != name:
            block.name = name

    blocks |= {key: blocks[user].shape_keys for key, user in handover.shape_keys.items()}
    values, painted, files = handover.inputs.load(blocks.__getitem__)
    for image, pixels in painted.items():
        images.repaint(image, pixels)
        # Cycles would read the file, or what was packed before.
        image.pack()
    for file in files:
        file.set(file.text)
    _set_scene(values, blocks.values())
    return blocks


def _set_scene(values: dict[str, Any], blocks: Iterable[ID]) -> None:
    """What this scene has no place for, such as another add-on's setting, becomes a custom property."""
    scene, homeless = bpy.context.scene, {}
    scene.animation_data_create()
    for path, value in values.items():
        try:
            data_paths.assign(scene, data_paths.parse(path), value)
        except (LookupError, AttributeError, TypeError):
            homeless[path] = value
    _rerouted.clear()
    for target, source in (pair for block in blocks for pair in scene_inputs.driver_targets(block)):
        path = data_paths.text(data_paths.parse(target.data_path))
        if path in homeless or (source != scene and path in values):
            source[key := f"_input {len(_rerouted)}"] = values[path]
            _rerouted.append((target, target.data_path))
            target.data_path = data_paths.keyed(key)
    scene.frame_set(values["frame_current"], subframe=values["frame_subframe"])


def restore_drivers() -> None:
    """For a job that saves what it was handed."""
    for target, path in _rerouted:
        with suppress(ReferenceError):
            target.data_path = path


def show(objects: Iterable[Object]) -> None:
    """Put the objects into the scene, where nothing is hidden."""
    for block in (*bpy.data.objects, *bpy.data.collections):
        block.hide_viewport = False
    for obj in objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()


def render(width: int, height: int, samples: int) -> NDArray[np.float32]:
    """With Cycles. The values are linear, so it needs no view transform, whose names differ between configurations."""
    scene = bpy.context.scene
    settings = scene.render
    settings.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", samples, False
    settings.resolution_x, settings.resolution_y, settings.resolution_percentage = width, height, 100
    settings.pixel_aspect_x = settings.pixel_aspect_y = 1
    settings.image_settings.file_format, settings.image_settings.color_mode = "OPEN_EXR", "RGBA"
    with tempfile.TemporaryDirectory() as folder:
        settings.filepath = str(path := Path(folder, "render.exr"))
        bpy.ops.render.render(write_still=True)
        return images.pixels(bpy.data.images.load(str(path)))


def decoded(data: Bytes) -> NDArray[np.float32]:
    """An image file's values as they are stored, from the bottom row up. Empty if it cannot be read."""
    image = images.packed("Decoded", bytes(data))
    image.alpha_mode, image.colorspace_settings.is_data = "CHANNEL_PACKED", True
    pixels = images.pixels(image)
    bpy.data.images.remove(image)
    return pixels
