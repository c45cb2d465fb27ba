"""Prefab instances in the scene. To the artist, each is one thing."""

from collections.abc import Collection, Sequence

import bpy
from bpy.types import Object

from ...rules import hierarchy
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..storage import marks, stored
from ..storage.marks import Mark
from ..transforms.spaces import children_in, parent_of


def roots_of(name: str) -> list[Object]:
    objects = bpy.context.scene.objects[:]
    found = [obj for obj, source in zip(objects, stored.read_all(objects, stored.PREFAB)) if source == name]
    if not found:
        raise Refusal(f"The scene has no instance of {quoted(name)}.")
    return found


def root_mark(obj: Object) -> Mark | None:
    """The mark of the instance that the object is the root of."""
    found = marks.read(obj) if stored.PREFAB in obj else ()
    return next((mark for mark in found if mark.base is not None or mark.properties is not None), None)


def whole(part: Object) -> Object:
    """The root of the outermost instance that brought the object, or else the object itself."""
    for obj in hierarchy.with_ancestors([part], parent_of)[1:] if stored.PREFAB_PART in part else ():
        outer = marks.read(part)[-1:]
        if outer and outer[0].base is None and stored.PREFAB in obj and marks.of_load(obj, outer[0].load):
            part = obj
    return part


def wholes(objects: Sequence[Object], allowed: Sequence[Object]) -> list[Object]:
    """The objects, with each part's instance in its place where that is among the allowed."""
    among: Collection[Object] = set(allowed)
    return list(dict.fromkeys(root if (root := whole(obj)) in among else obj for obj in objects))


def without_parts(objects: Sequence[Object]) -> list[Object]:
    """The objects, less the parts whose instance is among them. A part that was asked for alone stays."""
    return wholes(objects, objects)


def with_contents(objects: Sequence[Object]) -> list[Object]:
    """The objects, and all that is below those that are roots of instances."""
    roots = [obj for obj in objects if stored.PREFAB in obj]
    below = hierarchy.with_descendants(roots, children_in(bpy.context.scene)) if roots else []
    return list(dict.fromkeys([*objects, *below]))


def with_parts(objects: Sequence[Object]) -> list[Object]:
    """The objects, and what their prefabs brought. What the artist has put below them is not among that."""
    roots = set(objects)
    return [obj for obj in with_contents(objects) if obj in roots or whole(obj) in roots]
