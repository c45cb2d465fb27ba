"""Keeps track of the datablocks that loading a file brings, so that a failed load leaves none behind."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import bpy
from bpy.types import ID

from ...rules import hierarchy
from ..edits import selection

# The interface's own, and those that come and go with their owner.
_NOT_LOADED = ("window_managers", "screens", "workspaces", "libraries", "shape_keys")


@cache
def _kinds() -> dict[str, type]:
    """The collections of `bpy.data`, which differ between versions, with the type of their members."""
    listed = [prop for prop in bpy.types.BlendData.bl_rna.properties if prop.type == "COLLECTION"]
    return {
        prop.identifier: getattr(bpy.types, prop.fixed_type.identifier)
        for prop in listed
        if prop.identifier != "all_ids"
    }


def kind_of(block: ID) -> str:
    return next(kind for kind, of_type in _kinds().items() if isinstance(block, of_type))


def everything() -> list[ID]:
    return [block for kind in _kinds() if kind not in _NOT_LOADED for block in getattr(bpy.data, kind)[:]]


class Arrivals:
    def __init__(self) -> None:
        self._known = set(everything())

    def blocks(self) -> list[ID]:
        """What is in the file now, and was not at the start."""
        return [block for block in everything() if block not in self._known]

    def remove_unused(self, keeping: Iterable[ID] = ()) -> None:
        """Remove those that nothing older uses, but for some and all that these use."""
        if new := self.blocks():
            uses = uses_among(new)
            needed = hierarchy.with_descendants([*keeping, *uses.get(None, ())], uses)
            bpy.data.batch_remove(set(new).difference(needed))


def uses_among(blocks: list[ID]) -> dict[Any, list[ID]]:
    """Which of the blocks each of them uses. Under None is what the rest of the file uses."""
    uses: dict[Any, list[ID]] = {}
    among = set(blocks)
    # Shape keys come and go with their owner, so they count as that.
    owners = {keys: block for block in blocks if (keys := getattr(block, "shape_keys", None))}
    for block, users in bpy.data.user_map(subset=[*blocks, *owners]).items():
        for user in (owners.get(user, user) for user in users):
            uses.setdefault(user if user in among else None, []).append(owners.get(block, block))
    return uses


@contextmanager
def all_or_nothing() -> Iterator[Arrivals]:
    arrivals, view_layer = Arrivals(), bpy.context.view_layer
    selected, active = selection.selected(view_layer), view_layer.objects.active
    try:
        yield arrivals
    except BaseException:
        bpy.data.batch_remove(arrivals.blocks())
        selection.replace(view_layer, selected, active)
        raise
