"""The custom properties in which an entity keeps what the game needs.

They are plain custom properties, so that they outlive the add-on. On a library override Blender drops
edits to those when the file is opened again, so there each edit is also kept in a registered property.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import bpy
from bpy.types import Material, Object

from ...rules.refusal import Refusal
from ...rules.wording import listed
from . import changes

TAGS = "dt_tags"
KIND = "dt_kind"
BEHAVIORS = "dt_behaviors"
PHYSICS = "dt_physics"
MARKER = "dt_marker"
# Before "behavior.parameter": the object that this parameter refers to. In the behaviors' text it is null.
REFERENCE = "_dt_ref "
SEAT = "dt_seat"
STAGE = "dt_stage"
PREFAB = "dt_prefab"
# On each object that a prefab brought: JSON of which load that was, and of what it was like in the prefab.
PREFAB_PART = "_dt_prefab_part"
# On a piece of a map: its column and row, and JSON of what the map put there.
CELL, MAP_PIECE = "dt_cell", "_dt_map_piece"
ZONE_NAME = "dt_zone_name"
ZONE_FIELDS = "dt_zone_fields"
AMBIENT_COLOR = "dt_ambient_color"
AMBIENT_INTENSITY = "dt_ambient_intensity"
# The add-on's registered properties. They hold local paths, and can turn up among the custom properties.
SETTINGS = ("dicey", "dicey_trash", "dicey_override_edits", "dicey_max_texture", "dicey_fields")


def register() -> None:
    Object.dicey_override_edits = bpy.props.StringProperty(
        name="Dicey Override Edits", options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"}
    )
    Material.dicey_max_texture = bpy.props.IntProperty(
        name="Max Texture Size",
        description="The longest side of this material's textures and bakes, in pixels. At 0, the export's holds",
        subtype="PIXEL",
        min=0,
        max=16384,
        options=set(),
        override={"LIBRARY_OVERRIDABLE"},
    )


def unregister() -> None:
    del Object.dicey_override_edits, Material.dicey_max_texture


def plain(value: Any) -> Any:
    """A custom property's value as lists and dictionaries."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return value.to_list() if hasattr(value, "to_list") else value


def override_edits(obj: Object) -> dict[str, Any]:
    """The edits that Blender dropped from an override; None stands for a removed property."""
    override = obj.override_library
    if not override or not override.reference:
        return {}
    return {
        key: value
        for key, value in _recorded_edits(obj).items()
        if plain(obj.get(key)) == plain(override.reference.get(key))
    }


def _recorded_edits(obj: Object) -> dict[str, Any]:
    return json.loads(obj.dicey_override_edits or "{}")


def read(obj: Object, key: str) -> Any:
    value = plain(obj.get(key))
    return override_edits(obj).get(key, value)


def read_all(objects: Sequence[Object], key: str) -> list[Any]:
    """`read` for each object, with the slow steps only where they matter."""
    get, may_override = Object.get, bool(bpy.data.libraries)
    return [
        value
        if ((value := get(obj, key)) is None or type(value) is str)
        and not (may_override and obj.override_library)
        else read(obj, key)
        for obj in objects
    ]


def write(obj: Object, key: str, value: Any) -> None:
    """Store a value, or remove the property when the value is empty."""
    write_all([(obj, value)], key)


def write_all(edits: Iterable[tuple[Object, Any]], key: str) -> None:
    changes.announce()
    for obj, value in edits:
        if value:
            obj[key] = value
        else:
            obj.pop(key, None)
        if override := obj.override_library:
            override.is_system_override = False
            obj.dicey_override_edits = json.dumps(_recorded_edits(obj) | {key: value or None})
            if value:
                obj.property_overridable_library_set(f'["{key}"]', True)


def editable(objects: Sequence[Object]) -> tuple[list[Object], int]:
    """The objects that can be edited, and how many linked ones were skipped. Refuses if that is all of them."""
    if not objects:
        raise Refusal("Nothing is selected. Select an object first.")
    local = [obj for obj in objects if not obj.library] if bpy.data.libraries else list(objects)
    if not local:
        names = listed(obj.name for obj in objects)
        raise Refusal(f"Linked objects cannot be edited: {names}. Make a library override first.")
    return local, len(objects) - len(local)
