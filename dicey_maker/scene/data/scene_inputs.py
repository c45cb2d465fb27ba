"""What drivers and nodes read from the scene that they are evaluated in."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import ID, DriverTarget, NodeTree, Scene

from ...rules import data_paths
from ..storage import stored
from . import references


def driver_targets(block: ID) -> Iterator[tuple[DriverTarget, Any]]:
    """The block's driver targets that read a scene or a view layer, each with that."""
    for _, owner in references.driven_in(block):
        for variable in (v for curve in owner.animation_data.drivers for v in curve.driver.variables):
            target = variable.targets[0]
            if variable.type == "CONTEXT_PROP":
                is_scene = target.context_property == "ACTIVE_SCENE"
                yield target, bpy.context.scene if is_scene else bpy.context.view_layer
            elif variable.type == "SINGLE_PROP" and isinstance(target.id, Scene):
                yield target, target.id


def read_by(block: ID) -> dict[str, Any]:
    """Each value by its path. A path that leads on to other data ends there, and the time is left out."""
    found = {}
    for target, source in driver_targets(block):
        steps = data_paths.parse(target.data_path) if not target.data_path.startswith("frame_") else []
        with suppress(LookupError):
            for count in range(1, len(steps) + 1):
                if isinstance(value := data_paths.follow(source, steps[:count]), ID) or count == len(steps):
                    found[data_paths.text(steps[:count])] = stored.plain(value)
                    break
        if steps and (animation := getattr(source, "animation_data", None)) and animation.action:
            found["animation_data.action"] = animation.action
    if isinstance(block, NodeTree) and any(
        node.bl_idname == "GeometryNodeInputActiveCamera" for node in block.nodes
    ):
        found["camera"] = bpy.context.scene.camera
    return {path: value for path, value in found.items() if isinstance(value, ID | int | float | str | None)}
