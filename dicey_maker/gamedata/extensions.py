"""The vendor extensions that ship with the add-on, and how any registered extension is written."""

import json
from collections.abc import Sequence
from itertools import chain

from bpy.types import Object

from ..gltf import registry
from ..gltf.elements import Json
from ..gltf.registry import NodeExtension
from ..rules.findings import NOT_EXPORTED, Findings
from ..rules.refusal import Refusal
from . import ambient_light, prefab_instance, stage_zone

BUILT_IN = (prefab_instance.EXTENSION, stage_zone.EXTENSION, ambient_light.EXTENSION)
_CAUSES = {stage_zone.EXTENSION.name: stage_zone.BAD_ZONE}


def register() -> None:
    for extension in BUILT_IN:
        registry.register(extension)


def unregister() -> None:
    for extension in BUILT_IN:
        registry.unregister(extension.name)


def write(groups: Sequence[tuple[Json, Sequence[Object]]], findings: Findings) -> dict[Object, Json]:
    """The extension bodies of the objects that have any. Each group shares the custom properties given."""
    bodies: dict[Object, Json] = {}
    for extension in registry.registered():
        marker, object_type, is_ours = extension.marker, extension.object_type, extension in BUILT_IN
        asked = chain.from_iterable(objects for found, objects in groups if not marker or marker in found)
        for obj in [obj for obj in asked if obj.type == object_type] if object_type else asked:
            try:
                if (body := extension.write(obj) if is_ours else _foreign_body(extension, obj)) is not None:
                    bodies.setdefault(obj, {})[extension.name] = body
            except Refusal as refusal:
                findings.add(
                    obj, f"{extension.name} is left out. {refusal}", _CAUSES.get(extension.name, NOT_EXPORTED)
                )
    return bodies


def _foreign_body(extension: NodeExtension, obj: Object) -> Json | None:
    """Another add-on's code can give anything."""
    body = extension.write(obj)
    try:
        json.dumps(body, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise Refusal(f"Its body is not JSON: {error}.") from error
    if not isinstance(body, dict | None):
        raise Refusal(f"Its body is a {type(body).__name__}, and must be a dictionary.")
    return body


def replaces_mesh(bodies: Json) -> bool:
    return any(extension.replaces_mesh and extension.name in bodies for extension in registry.registered())
