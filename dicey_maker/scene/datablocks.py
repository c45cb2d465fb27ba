"""Keeps track of the datablocks that loading a file brings, so that a failed load leaves none behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import bpy
from bpy.types import ID

from . import selection

# The interface's own, and those that come and go with their owner.
_NOT_LOADED = ("window_managers", "screens", "workspaces", "libraries", "shape_keys", "all_ids")


@cache
def _kinds() -> dict[str, type]:
    """The collections of `bpy.data`, which differ between versions, with the type of their members."""
    listed = [prop for prop in bpy.types.BlendData.bl_rna.properties if prop.type == "COLLECTION"]
    return {
        prop.identifier: getattr(bpy.types, prop.fixed_type.identifier)
        for prop in listed
        if prop.identifier not in _NOT_LOADED
    }


def kind_of(block: ID) -> str:
    return next(kind for kind, of_type in _kinds().items() if isinstance(block, of_type))


def everything() -> list[ID]:
    return [block for kind in _kinds() for block in getattr(bpy.data, kind)[:]]


class Arrivals:
    def __init__(self) -> None:
        self._known = set(everything())

    def blocks(self) -> list[ID]:
        """What is in the file now, and was not at the start."""
        return [block for block in everything() if block not in self._known]

    def remove_unused(self) -> None:
        while unused := [block for block in self.blocks() if not block.users]:
            bpy.data.batch_remove(unused)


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
