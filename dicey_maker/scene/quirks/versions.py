"""Everything that differs between Blender 4.2 and 5.x."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import ID, Action, FCurve, Light, Material, NodeTree, Object, bpy_struct

from ...rules.data_paths import keyed

# Blender 4.2 also crashes on writing a file with nothing in it.
HAS_WORKING_SPACES = bpy.app.version >= (5, 0)
# Whether writing some datablocks to a file keeps their previews.
WRITES_PREVIEWS = not (4, 3) <= bpy.app.version < (4, 5)
# The index of a Bump node's Height input. Its Normal is next.
BUMP_HEIGHT = 3 if bpy.app.version >= (4, 5) else 2
# Before slots, Blender's exporter named a clip after its NLA track, which let several actions play as one.
CLIPS_BY_TRACK = bpy.app.version < (4, 4)


def is_add_on_setting(owner: Any, key: str) -> bool:
    """Whether a custom property is really a setting of some add-on, loaded or not.

    Before 5.0 the two share their storage. Later versions give an older file's properties to both.
    """
    if bpy.app.version >= (5, 0) and key not in (owner.bl_system_properties_get() or ()):
        return False
    if getattr(owner.bl_rna.properties.get(key), "is_runtime", False):
        return True
    return (
        key in owner and _has_fixed_type(owner, key) and not owner.is_property_overridable_library(keyed(key))
    )


def _has_fixed_type(group: Any, key: str) -> bool:
    """Blender fixes the type of a setting, and of no other property unless that is overridable.

    It tells only by the words in which it turns down a value that no property can hold.
    """
    if isinstance(rows := group[key], list):
        return any(_has_fixed_type(row, name) for row in rows if hasattr(row, "to_dict") for name in row)
    try:
        group[key] = object()
    except TypeError as error:
        return "existing" in str(error)
    raise AssertionError("Blender has stored a value that it cannot hold")


def add_on_settings(block: Any) -> Any:
    """The settings that are kept apart from the custom properties, as a group, or None."""
    return block.bl_system_properties_get() if bpy.app.version >= (5, 0) else None


def node_inputs(modifier: Any) -> list[tuple[str, Any]]:
    """The values that a Geometry Nodes modifier is given, each with its path from the modifier."""
    if not (inputs := getattr(getattr(modifier, "properties", None), "inputs", None)):
        return [(keyed(key), value) for key, value in custom_properties(modifier)]
    names = [
        prop.identifier for prop in inputs.bl_rna.properties if prop.is_runtime and prop.type == "POINTER"
    ]
    return [
        (f".properties.inputs.{name}.value", getattr(getattr(inputs, name), "value", None)) for name in names
    ]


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


def curves(action: Action, slot: Any = None) -> Iterator[FCurve]:
    """Those of one slot, or all."""
    if bpy.app.version < (4, 4):
        yield from action.fcurves
        return
    for layer in action.layers:
        for strip in layer.strips:
            for bag in strip.channelbags:
                if not slot or bag.slot == slot:
                    yield from bag.fcurves


def groups(action: Any) -> list[Any]:
    if bpy.app.version < (4, 4):
        return action.groups[:]
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [group for bag in bags for group in bag.groups]


def slots(action: Action) -> list[Any]:
    """An action without slots has one, None."""
    return action.slots[:] if bpy.app.version >= (4, 4) else [None]


def slot_in(user: Any) -> str | None:
    """The identifier of the slot that animation data or a strip plays: "" before slots, None if it plays none."""
    if bpy.app.version < (4, 4):
        return "" if user.action else None
    return user.action_slot.identifier if user.action and user.action_slot else None


def slot_named(action: Action, identifier: str) -> Any:
    return action.slots[identifier] if identifier else None


def play(animation: Any, action: Action | None, identifier: str | None) -> None:
    """For animation data, or a strip."""
    animation.action = action
    if identifier:
        animation.action_slot = action.slots[identifier]


def light_tint(light: Light) -> tuple[float, ...]:
    """The color temperature's share of the light's color."""
    return tuple(light.temperature_color) if getattr(light, "use_temperature", False) else (1.0, 1.0, 1.0)


def light_gain(obj: Object) -> float:
    """What exposure, and a power that is not normalized by area, multiply the light's power by."""
    light = obj.data
    if bpy.app.version < (4, 5):
        return 1.0
    return 2**light.exposure * (1.0 if light.normalize else light.area(matrix_world=obj.matrix_world))


# From 4.5 on, a path property must declare that it understands "//".
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
