"""The `extras` of a node: our keys, and the artist's own custom properties."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
from bpy.types import Object

from ..gltf import registry
from ..gltf.elements import Json
from ..rules.behavior_types import Types
from ..rules.findings import NOT_EXPORTED, Cause, Findings
from ..rules.refusal import Refusal
from ..scene.storage import stored
from . import behaviors, custom_properties, kind, locked, marker, physics, seat, stage, tags

Properties = tuple[tuple[str, Any], ...]

EXTRAS = {
    module.EXTRA.key: module.EXTRA for module in (tags, kind, behaviors, seat, stage, locked, physics, marker)
}
# These go into extensions, besides each one's marker.
_IN_EXTENSIONS = (stored.ZONE_NAME, stored.ZONE_FIELDS, stored.AMBIENT_COLOR)


def is_ours(key: str) -> bool:
    """Whether the add-on gives the custom property a meaning."""
    return key in EXTRAS or key in _IN_EXTENSIONS or any(key == ext.marker for ext in registry.registered())


def properties(objects: Sequence[Object]) -> list[Properties]:
    """Each object's custom properties, with the edits that a library override dropped."""
    found = list(map(tuple, map(Object.items, objects)))
    for row, obj in enumerate(objects if bpy.data.libraries else ()):
        if obj.override_library:
            merged = dict(found[row]) | stored.override_edits(obj)
            found[row] = tuple(item for item in merged.items() if item[1] is not None)
    return found


def of_object(
    obj: Object, found: Json, is_locked: bool, findings: Findings, types: Callable[[], Types] = dict
) -> Json:
    """Our keys are left out at their defaults."""
    own = {key: value for key, value in found.items() if not is_ours(key)}
    written = ours(obj, found | {locked.KEY: is_locked}, findings)
    if stored.BEHAVIORS in written:
        written[stored.BEHAVIORS] = behaviors.completed(obj, written[stored.BEHAVIORS], types(), findings)
    return written | custom_properties.write(obj, own, findings)


def ours(subject: Object | str, found: Json, findings: Findings) -> Json:
    """Our keys as a file holds them, from stored values or from another file's."""

    def report(message: str, cause: Cause) -> None:
        findings.add(subject, message, cause)

    written = {}
    for key in filter(found.__contains__, EXTRAS):
        try:
            written[key] = EXTRAS[key].write(stored.plain(found[key]), report)
        except Refusal as refusal:
            report(str(refusal), NOT_EXPORTED)
    return {key: value for key, value in written.items() if value}
