"""The sidebar's tree of folders, entities and tag groups. An item is a collection, an object, or a tag."""

from collections.abc import Hashable, Sequence
from operator import attrgetter

from bpy.types import Collection, Context, Object

from ..rules import tree_rows
from ..rules.tree_rows import Row
from ..scene.transforms.spaces import children_in
from . import overview
from .overview import Overview

Item = Collection | Object | str

# The row that the tag groups hang under. No tag has a space.
TAG_GROUPS = "Tag Groups"

_by_name = attrgetter("name")
# The items that are not as they start out: folders start open, and the rest closed.
_toggled: set[int | str] = set()


def key(item: Item) -> int | str:
    """What stands for an item through undo and renaming."""
    return item if isinstance(item, str) else item.session_uid


def toggle(item: Item) -> None:
    _toggled.symmetric_difference_update([key(item)])


def rows(context: Context) -> list[Row[Item]]:
    view, query = overview.of(context), context.window_manager.dicey.name_filter
    return view.derived(
        "tree", _inputs(context), lambda: _matches(view, query) if query.strip() else _tree(view)
    )


def primary_row(context: Context) -> int:
    """-1 when the primary has no row that shows."""
    view, shown = overview.of(context), rows(context)
    numbers = (number for number, row in enumerate(shown) if row.item == view.primary)
    return view.derived("primary row", _inputs(context), lambda: next(numbers, -1) if view.primary else -1)


def _inputs(context: Context) -> Hashable:
    return context.window_manager.dicey.name_filter, frozenset(_toggled)


def _matches(view: Overview, query: str) -> list[Row[Item]]:
    found = [obj for obj in view.scene.objects if tree_rows.name_matches(obj.name, query)]
    return [Row(obj, 0, False, False) for obj in sorted(found, key=_by_name)]


def _tree(view: Overview) -> list[Row[Item]]:
    below, entities = children_in(view.scene), view.tags_of

    def children(item: Item) -> Sequence[Item]:
        if type(item) is Object:
            return sorted(below[item], key=_by_name) if item in below else ()
        if isinstance(item, str):
            return list(view.in_scene) if item == TAG_GROUPS else ()
        return [
            *item.children,
            *sorted((obj for obj in item.objects if obj.parent not in entities), key=_by_name),
        ]

    tops = [*children(view.scene.collection), *([TAG_GROUPS] if view.in_scene else [])]
    return tree_rows.flatten(
        tops, children, lambda item: isinstance(item, Collection) != (key(item) in _toggled)
    )


def members(item: Item) -> list[Object]:
    """What a row's eye and lock reach."""
    return item.all_objects[:] if isinstance(item, Collection) else [item]
