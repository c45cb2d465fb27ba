"""Locking. An entity is locked when all of Blender's transform locks are on."""

from collections.abc import Sequence

from bpy.types import Object

PROPERTIES = ("lock_location", "lock_rotation", "lock_scale")


def is_locked(obj: Object) -> bool:
    return all(all(getattr(obj, name)) for name in PROPERTIES)


def set_locked(objects: Sequence[Object], locked: bool) -> None:
    for obj in objects:
        obj.lock_location = obj.lock_rotation = obj.lock_scale = (locked,) * 3
        obj.lock_rotation_w = locked
