"""Gives entities physics, and makes them markers."""

from collections.abc import Sequence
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
    texts: list[str | None]
    if settings.get("body") == "NONE":
        # That is stored only to overrule Blender's rigid body.
        has_any = bool(bpy.context.scene.rigidbody_world)
        texts = [Physics().text if has_any and obj.rigid_body else "" for obj in local]
    elif len(settings) == len(Physics._fields):
        texts = [whole.text] * len(local)
    else:
        before = colliders.physics_of(local)
        after = {each: each._replace(**settings) for each in set(before)}
        texts = list(map({old: new.text for old, new in after.items() if new.body != "NONE"}.get, before))
    return _store(local, texts, stored.PHYSICS, skipped)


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
