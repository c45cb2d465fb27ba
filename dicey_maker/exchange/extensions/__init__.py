"""The vendor extensions that ship with the add-on, and how any registered extension is written."""

from collections.abc import Sequence
from itertools import chain

from bpy.types import Object

from ...gltf import registry
from ...gltf.parts import Json
from ...rules.refusal import Refusal
from ..notes import Notes
from . import ambient_light, prefab_instance, stage_zone

BUILT_IN = (prefab_instance.EXTENSION, stage_zone.EXTENSION, ambient_light.EXTENSION)


def register() -> None:
    for extension in BUILT_IN:
        registry.register(extension)


def unregister() -> None:
    for extension in BUILT_IN:
        registry.unregister(extension.name)


def write(
    groups: Sequence[tuple[Json, Sequence[Object]]], notes: Notes, with_aliases: bool = False
) -> dict[Object, Json]:
    """The extension bodies of the objects that have any. Each group shares the custom properties given."""
    bodies: dict[Object, Json] = {}
    for extension in registry.registered():
        marker, object_type = extension.marker, extension.object_type
        asked = chain.from_iterable(objects for found, objects in groups if not marker or marker in found)
        for obj in [obj for obj in asked if obj.type == object_type] if object_type else asked:
            try:
                if (body := extension.write(obj)) is not None:
                    names = extension.spellings if with_aliases else (extension.name,)
                    bodies.setdefault(obj, {}).update(dict.fromkeys(names, body))
            except Refusal as refusal:
                notes.add(obj, f"{extension.name} is left out. {refusal}")
    return bodies


def replaces_mesh(bodies: Json) -> bool:
    return any(extension.replaces_mesh and extension.name in bodies for extension in registry.registered())
