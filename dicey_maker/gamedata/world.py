"""dt_world: the light that comes from all around, among the scene's extras. In Blender it is the world."""

import bpy
from bpy.types import Scene

from ..rules.behaviors import is_vector
from ..scene.quirks import versions

KEY = "dt_world"
ENVIRONMENT_TYPE = "image/vnd.radiance"


def read(scene: Scene, body: object) -> None:
    """An import adds to the scene, so it replaces no world."""
    if not scene.world and isinstance(body, dict) and is_vector(color := body.get("color")):
        scene.world = bpy.data.worlds.new("World")
        versions.ensure_node_tree(scene.world).nodes["Background"].inputs["Color"].default_value = (
            *color,
            1,
        )
