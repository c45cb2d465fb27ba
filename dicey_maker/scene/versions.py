"""Everything that differs between Blender 4.2 and 5.x."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import ID, Action, FCurve, Light, Material, NodeTree, Object, bpy_struct

# Blender's exporter fails on a node group whose library is gone. Later ones read what is plugged into it.
FAILS_ON_MISSING_GROUPS = bpy.app.version < (5, 2)


def is_registered_setting(owner: bpy_struct, key: str) -> bool:
    """Whether a custom property is really some add-on's setting.

    Before 5.0 the two share their storage. Later versions give an older file's properties to both.
    """
    if bpy.app.version >= (5, 0) and key not in (owner.bl_system_properties_get() or ()):
        return False
    return getattr(owner.bl_rna.properties.get(key), "is_runtime", False)


def node_tree(owner: Material | Light) -> NodeTree | None:
    """The nodes that shade a material or a light, if it uses any."""
    return owner.node_tree if bpy.app.version >= (5, 0) or owner.use_nodes else None


def ensure_node_tree(owner: ID) -> NodeTree:
    if bpy.app.version < (5, 0):
        owner.use_nodes = True
    return owner.node_tree


def custom_properties(owner: bpy_struct) -> list[tuple[str, Any]]:
    """The custom properties of anything. Which types can have any changes between versions."""
    try:
        return list(owner.items())
    except TypeError:
        return []


def curves(action: Action) -> Iterator[FCurve]:
    if bpy.app.version < (4, 4):
        yield from action.fcurves
        return
    for layer in action.layers:
        for strip in layer.strips:
            for bag in strip.channelbags:
                yield from bag.fcurves


def light_tint(light: Light) -> tuple[float, ...]:
    """The colour temperature's share of the light's colour."""
    return tuple(light.temperature_color) if getattr(light, "use_temperature", False) else (1.0, 1.0, 1.0)


def light_gain(obj: Object) -> float:
    """What exposure, and a power that is not normalised by area, multiply the light's power by."""
    light = obj.data
    if bpy.app.version < (4, 5):
        return 1.0
    return 2**light.exposure * (1.0 if light.normalize else light.area(matrix_world=obj.matrix_world))


def is_opengl_normal_map(node: bpy_struct) -> bool:
    """Whether a Normal Map node has green pointing up, as glTF does."""
    return getattr(node, "convention", "OPENGL") == "OPENGL"


# From 4.5 on, a path property must declare that it understands "//".
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
# The option that makes Blender's glTF exporter write a PNG beside each WebP image.
WEBP_FALLBACK = {
    "export_compressed_images_fallback" if bpy.app.version >= (5, 3) else "export_image_webp_fallback": True
}
