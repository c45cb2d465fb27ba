"""Gives entities physics, and makes them markers."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import bpy
from bpy.types import Object

from ...rules.physics import Physics
from ..storage import stored
from ..things import colliders
from .outcome import Outcome


def set_physics(objects: Sequence[Object], **settings: Any) -> Outcome:
    """Any of `body`, `shape` and `mass`. Without a body, the objects that have none are left alone."""
    whole, (local, skipped) = Physics(**settings).checked(), stored.editable(objects)
    changed = cache(
        lambda before: before._replace(**settings).text if "body" in settings or before.body != "NONE" else ""
    )
    is_whole = len(settings) == len(Physics._fields)
    texts = [whole.text] * len(local) if is_whole else list(map(changed, colliders.physics_of(local)))
    if whole.body == "NONE" and "body" in settings:
        # That is stored only to overrule Blender's rigid body.
        has_any = bool(bpy.context.scene.rigidbody_world)
        texts = [Physics().text if has_any and obj.rigid_body else "" for obj in local]
    return _store(
        local, texts if "body" in settings else [text or None for text in texts], stored.PHYSICS, skipped
    )


def set_marker(objects: Sequence[Object], marker: bool) -> Outcome:
    local, skipped = stored.editable(objects)
    return _store(local, [bool(marker)] * len(local), stored.MARKER, skipped)


def _store(objects: list[Object], values: Sequence[Any], key: str, skipped: int) -> Outcome:
    """None leaves an object as it is."""
    found = zip(objects, values, stored.read_all(objects, key))
    edits = [
        (obj, value)
        for obj, value, before in found
        if value is not None and (value or None) != (before or None)
    ]
    stored.write_all(edits, key)
    return Outcome(len(edits), skipped)
