"""The `extras` of a node: our keys, and the artist's own custom properties."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import bpy
from bpy.types import ID, Object, bpy_struct

from ..gltf import registry
from ..gltf.parts import Json
from ..rules import behaviours, stages, tags
from ..rules.refusal import Refusal
from ..rules.wording import listed, quoted
from ..scene import stored, versions
from .notes import Notes

Properties = tuple[tuple[str, Any], ...]

LOCKED = "dt_locked"
INVALID_TAGS = "Invalid tags are left out"
SHAPED = (stored.TAGS, stored.KIND, stored.BEHAVIORS, stored.SEAT, stored.STAGE)
# These go into extensions, or are the editor's own business.
_UNWRITTEN = (LOCKED, stored.ZONE_NAME, stored.ZONE_FIELDS, stored.AMBIENT_COLOR)
# Our settings and those of add-ons that ship with Blender, which linger as custom properties while those are off.
_LEFTOVERS = ("cycles", "cycles_visibility", "cycles_curves", "glTF2ExportSettings", *stored.SETTINGS)


def is_ours(key: str) -> bool:
    """Whether the add-on gives the custom property a meaning."""
    return key in SHAPED or key in _UNWRITTEN or any(key == ext.marker for ext in registry.registered())


def of_data(owner: bpy_struct | None, notes: Notes) -> Json:
    """The custom properties of a mesh, a material, a light or the like."""
    return _artists(owner, found, notes) if owner and (found := dict(bpy_struct.items(owner))) else {}


def properties(objects: Sequence[Object]) -> list[Properties]:
    """Each object's custom properties, with the edits that a library override dropped."""
    found = list(map(tuple, map(Object.items, objects)))
    for row, obj in enumerate(objects if bpy.data.libraries else ()):
        if obj.override_library:
            merged = dict(found[row]) | stored.override_edits(obj)
            found[row] = tuple(item for item in merged.items() if item[1] is not None)
    return found


def of_object(obj: Object, found: Json, locked: bool, notes: Notes) -> Json:
    """Our keys are left out at their defaults."""
    ours, problems = shaped({key: stored.plain(found[key]) for key in SHAPED if key in found})
    for problem in problems:
        notes.add(obj, problem)
    own = _artists(obj, {key: value for key, value in found.items() if not is_ours(key)}, notes)
    return ours | ({LOCKED: True} if locked else {}) | own


def shaped(found: Json) -> tuple[Json, list[str]]:
    """Our keys as a file holds them, from stored values or another file's, and what had to be left out."""
    tag_list = tags.read_stored(found.get(stored.TAGS))
    kind = tags.read_kind(found.get(stored.KIND))
    sound, problems = behaviours.read_stored(found.get(stored.BEHAVIORS))
    if tag_list.invalid:
        problems.append(f"{INVALID_TAGS}: {listed(tag_list.invalid)}.")
    if str(found.get(stored.KIND, kind)).strip().lower() != kind:
        problems.append(f"{quoted(str(found[stored.KIND]))} is no kind, and reads as {kind}.")
    result: Json = {
        stored.TAGS: list(tag_list.valid),
        stored.KIND: kind != tags.DEFAULT_KIND and kind,
        stored.BEHAVIORS: sound,
    }
    for key, read in (
        (stored.SEAT, stages.read_seat),
        (stored.STAGE, lambda v: asdict(stages.read_stage(v))),
    ):
        try:
            result[key] = key in found and read(found[key])
        except Refusal as refusal:
            problems.append(str(refusal))
    return {key: value for key, value in result.items() if value}, problems


def _artists(owner: bpy_struct, found: Json, notes: Notes) -> Json:
    extras = {}
    for key in sorted(found):
        if not (
            key.startswith(("_", "gltf2_")) or key in _LEFTOVERS or versions.is_registered_setting(owner, key)
        ):
            try:
                extras[key] = _json(stored.plain(found[key]))
            except ValueError as error:
                notes.add(owner.name, f"The custom property {quoted(key)} is left out: it is {error}.")
    return extras


def _json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_json(item) for item in value]
    if isinstance(value, ID):
        return {"name": value.name, "type": value.bl_rna.identifier}
    if isinstance(value, bytes):
        raise ValueError("raw bytes")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("not a finite number")
    return value
