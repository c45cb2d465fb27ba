"""Writes down what a job may see: some datablocks as Blender has them in memory, and a few values of the scene."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Image, Key, Object, Scene

from ..rules import data_paths
from ..scene.data import external_files, images, scene_inputs, twins
from ..scene.data.datablocks import Arrivals
from ..scene.data.dependencies import Uses
from ..scene.quirks import versions
from .messages import Address, Message, address

# What evaluation depends on besides the data. The frame comes last, since its range can limit it.
_SETTINGS = """render.engine render.fps render.fps_base render.use_simplify render.simplify_subdivision
    use_gravity gravity unit_settings.scale_length render.resolution_x render.resolution_y render.pixel_aspect_x
    render.pixel_aspect_y frame_end frame_start frame_current frame_subframe""".split()


@dataclass(frozen=True)
class Handover:
    """`stand_ins` has the address of each block in the file that is written, and that of what it stands for.

    `inputs` holds what that file lacks: the scene's values, unsaved pixels, and where relative paths lead.
    """

    stand_ins: dict[Address, Address]
    inputs: Message
    # Shape keys come and go with their user, so they are found through it.
    shape_keys: dict[Address, Address]


def scene_settings(scene: Scene) -> dict[str, Any]:
    values = {path: data_paths.follow(scene, data_paths.parse(path)) for path in _SETTINGS}
    return values | {"gravity": scene.gravity[:]}


def write(roots: Iterable[ID], path: Path) -> Handover:
    uses, values = Uses(), scene_settings(bpy.context.scene)
    blocks = uses.closure(roots)
    for block in blocks:
        values |= (found := scene_inputs.read_by(block))
        if read := [value for value in found.values() if isinstance(value, ID)]:
            blocks += set(uses.closure(read)).difference(blocks)
    blocks = [block for block in blocks if not isinstance(block, Key)]
    keys = {address(key): address(block) for block in blocks if (key := getattr(block, "shape_keys", None))}
    painted = {block: images.pixels(block) for block in blocks if isinstance(block, Image) and block.is_dirty}
    relative = [each for block in blocks for each in external_files.of(block) if each.text.startswith("//")]
    inputs = Message.of((values, painted, [each._replace(text=str(each.path)) for each in relative]))
    return Handover(_write_blend(blocks, path), inputs, keys)


def _is_from_library(block: ID | None) -> bool:
    return bool(block and (block.library or block.override_library))


def _write_blend(blocks: list[ID], path: Path) -> dict[Address, Address]:
    """Blender writes only the name of linked data, and its library may have changed since. So a local copy goes.

    An object goes the same way as its data, since loading fits its slots and its pose to whatever it finds.
    """
    foreign = [
        b for b in blocks if _is_from_library(b) or (isinstance(b, Object) and _is_from_library(b.data))
    ]
    arrivals = Arrivals() if foreign else None
    try:
        copies = twins.copy_all([], foreign)
        written = {block: copies.get(block, block) for block in blocks}
        path.unlink(missing_ok=True)
        # Even with no data, the file says which color space is worked in.
        if written or versions.HAS_WORKING_SPACES:
            bpy.data.libraries.write(str(path), set(written.values()), path_remap="ABSOLUTE", fake_user=True)
        return {address(stand_in): address(block) for block, stand_in in written.items()}
    finally:
        if arrivals:
            bpy.data.batch_remove(arrivals.blocks())
