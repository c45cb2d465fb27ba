"""The artist's own custom properties, on anything. No add-on's settings and no local path go with them."""

import math
from typing import Any

from bpy.types import ID, Object, bpy_struct

from ..gltf.elements import Json
from ..rules.findings import Cause, Findings
from ..rules.private_paths import has_absolute_path
from ..rules.wording import quoted
from ..scene.quirks import versions
from ..scene.storage import stored, trash_records
from .reference import Reference

PRIVATE = Cause("private-path")
# Our settings and those of add-ons that ship with Blender, in files too old for Blender to tell them apart.
_LEFTOVERS = ("cycles", "cycles_visibility", "cycles_curves", "glTF2ExportSettings", *stored.SETTINGS)


def is_artists(owner: Any, key: str) -> bool:
    return not (
        key.startswith(("_", "gltf2_")) or key in _LEFTOVERS or versions.is_add_on_setting(owner, key)
    )


def of(owner: Any, findings: Findings) -> Json:
    """For a mesh, a material, a light or the like."""
    return write(owner, found, findings) if owner and (found := dict(bpy_struct.items(owner))) else {}


def write(owner: Any, found: Json, findings: Findings) -> Json:
    written = {}
    for key in sorted(found):
        if is_artists(owner, key):
            try:
                written[key] = _json(stored.plain(found[key]))
            except ValueError as error:
                findings.add(
                    owner,
                    f"The custom property {quoted(key)} is left out: it {error.args[0]}.",
                    *error.args[1:],
                )
    return written


def _json(value: Any) -> Any:
    if isinstance(value, dict):
        return {_json(key): _json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_json(item) for item in value]
    if isinstance(value, Object) and (value in trash_records.held() or not has_absolute_path(value.name)):
        return None if value in trash_records.held() else Reference(value)
    if isinstance(value, ID):
        return {"name": _json(value.name), "type": value.bl_rna.identifier}
    if isinstance(value, bytes):
        raise ValueError("is raw bytes")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("is not a finite number")
    if isinstance(value, str) and has_absolute_path(value):
        raise ValueError("holds a path on your computer. Make that relative", PRIVATE)
    return value
