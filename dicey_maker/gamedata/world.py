"""dt_world: the light that comes from all around, among the scene's extras. In Blender it is the world."""

from collections.abc import Callable
from contextlib import suppress

import bpy
from bpy.types import Scene

from ..rules.behaviors import is_vector
from ..scene.data import images
from ..scene.quirks import versions

KEY = "dt_world"
ENVIRONMENT_TYPE = "image/vnd.radiance"


def read(scene: Scene, body: object, view: Callable[[int], bytes]) -> None:
    """An import adds to the scene, so it replaces no world. `view` gives a buffer view's bytes."""
    if scene.world or not (isinstance(body, dict) and is_vector(color := body.get("color"))):
        return
    scene.world = bpy.data.worlds.new("World")
    tree = versions.ensure_node_tree(scene.world)
    (socket := tree.nodes["Background"].inputs["Color"]).default_value = (*color, 1)
    with suppress(LookupError, TypeError):
        data = view(body["environment"]["bufferView"])
        panorama = tree.nodes.new("ShaderNodeTexEnvironment")
        panorama.image, panorama.location = images.packed("World", data), (-300, 300)
        tree.links.new(panorama.outputs[0], socket)
