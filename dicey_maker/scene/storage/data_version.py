"""The version of what the add-on stores in a .blend. It goes up whenever an earlier release would misread that."""

import bpy
from bpy.types import Scene

from .settings import settings_of

CURRENT = 2


def stamp() -> None:
    """A file from a later release keeps its number, since it still holds that release's data."""
    for scene in bpy.data.scenes:
        if not scene.library and settings_of(scene).data_version < CURRENT:
            settings_of(scene).data_version = CURRENT


def is_from_later_release(scene: Scene) -> bool:
    return settings_of(scene).data_version > CURRENT
