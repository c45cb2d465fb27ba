"""Copies of objects and their data that point at each other as the originals do."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from bpy.types import ID, Collection, Object

from ..storage import stored
from . import references

T = TypeVar("T", bound=ID)


def local_copy(block: T) -> T:
    """The copy of an override is plain local data. As an override, it would belong to no hierarchy."""
    copy = block.copy()
    if copy.override_library:
        edits = stored.override_edits(copy) if isinstance(copy, Object) else {}
        copy = copy.make_local(clear_liboverride=True)
        for key, value in edits.items():
            stored.write(copy, key, value)
    return copy


def copy_all(
    objects: Sequence[Object],
    bound: Iterable[ID],
    linked: bool = True,
    finder: references.Finder | None = None,
    known: dict[Any, Any] | None = None,
) -> dict[Any, Any]:
    """The twin of each of the objects and of the `bound` data, in no collection yet.

    Unless they are `linked`, the objects' meshes and materials are copied too. The twins also point at the `known`.
    """
    own = (
        []
        if linked
        else [block for obj in objects if obj.data and obj.type != "EMPTY" for block in _data(obj)]
    )
    made = {block: local_copy(block) for block in dict.fromkeys([*objects, *bound, *own])}
    twins = (known or {}) | made
    for block in made:
        if keys := getattr(block, "shape_keys", None):
            twins[keys] = twins[block].shape_keys
    for block, twin in made.items():
        if isinstance(block, Object):
            _rehang(block, twin, twins)
        elif isinstance(block, Collection):
            for items in (twin.objects, twin.children):
                for item in [item for item in items if item in twins]:
                    items.unlink(item)
                    if twins[item]:
                        items.link(twins[item])
        else:
            for index, material in enumerate(getattr(block, "materials", ())):
                if material in twins:
                    twin.materials[index] = twins[material]
    references.redirect(made.values(), twins, finder)
    return twins


def _data(obj: Object) -> list[ID]:
    return [obj.data, *filter(None, (slot.material for slot in obj.material_slots))]


def _rehang(obj: Object, twin: Object, twins: dict[Any, Any]) -> None:
    if obj.parent in twins:
        # Setting the parent resets the inverse.
        twin.parent, twin.matrix_parent_inverse = twins[obj.parent], obj.matrix_parent_inverse
    if obj.data in twins:
        twin.data = twins[obj.data]
    for slot in twin.material_slots:
        if slot.link == "OBJECT" and slot.material in twins:
            slot.material = twins[slot.material]
