"""What the scene stores about each trashed object. The pointers also keep the objects from being purged."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import ID, Object, PropertyGroup, Scene


class DiceyTrashLink(PropertyGroup):
    """Something that the object was tied to. For a reference, `detail` is the path to the pointer; for
    a child, JSON of how it was mounted. No `owner` stands for the scene itself."""

    owner: PointerProperty(type=ID)
    detail: StringProperty()
    clues: StringProperty(description="JSON: how to find the pointer after a rename")
    foster_parent: PointerProperty(type=Object)


class DiceyTrashEntry(PropertyGroup):
    """`name` is the object's name before it was trashed."""

    object: PointerProperty(type=Object)
    parent: PointerProperty(type=Object)
    batch: IntProperty(description="Objects that were deleted together share a number")
    hidden: BoolProperty()
    placement: StringProperty(
        description="JSON: the space that the object's channels count in, and its mount"
    )
    collections: CollectionProperty(type=DiceyTrashLink)
    children: CollectionProperty(type=DiceyTrashLink)
    references: CollectionProperty(type=DiceyTrashLink)


_CLASSES = (DiceyTrashLink, DiceyTrashEntry)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    Scene.dicey_trash = CollectionProperty(type=DiceyTrashEntry, options={"HIDDEN"})


def unregister() -> None:
    del Scene.dicey_trash
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)


def held() -> set[Object]:
    """The objects in any scene's trash."""
    return {entry.object for scene in bpy.data.scenes for entry in trash_of(scene) if entry.object}


def trash_of(scene: Scene) -> Any:
    """The worker has no trash."""
    return getattr(scene, "dicey_trash", ())
