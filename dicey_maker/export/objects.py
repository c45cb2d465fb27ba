"""Finds every object that an export touches, also through collection instances, and how to treat it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter

import bpy
from bpy.types import Collection, Object

from ..rules import hierarchy
from ..scene.data import collection_tree
from ..scene.quirks.columns import having, numbered
from ..scene.transforms.spaces import parent_of
from .animation import skeletons


class ObjectSet:
    """Objects that become nodes side by side: the scope, or what one collection instance brings.

    Besides the `shown` objects it has the parents and armatures that they need, which stay bare.
    """

    def __init__(self, shown: Sequence[Object]) -> None:
        self.shown = set(shown)
        self.with_modifiers = having("modifiers", shown)
        armatures = filter(None, map(skeletons.armature_of, self.with_modifiers))
        objects = hierarchy.with_ancestors([*shown, *armatures], parent_of)
        names = list(map(attrgetter("name"), objects))
        # Only a linked object can have another's name.
        keys = list(map(attrgetter("name_full"), objects)) if bpy.data.libraries else names
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self.objects, self.names = list(map(objects.__getitem__, order)), list(map(names.__getitem__, order))
        has_bare = len(objects) > len(self.shown)
        self.shown_in_order = (
            list(filter(self.shown.__contains__, self.objects)) if has_bare else self.objects
        )
        self.instancers = [
            (self.row[obj], obj.instance_collection)
            for obj in having("instance_collection", self.objects)
            if obj.instance_type == "COLLECTION" and obj in self.shown
        ]

    @cached_property
    def row(self) -> dict[Object, int]:
        return numbered(self.objects)


def _merged(lists: list[list[Object]]) -> list[Object]:
    return lists[0] if len(lists) == 1 else list(dict.fromkeys(chain.from_iterable(lists)))


class ExportedObjects:
    """The sets of an export: one for each file, and one for each collection that is instanced."""

    def __init__(self, tops: Sequence[Sequence[Object]]) -> None:
        self.tops = [ObjectSet(shown) for shown in tops]
        self.instanced: dict[Collection, ObjectSet] = {}
        sets = list(dict.fromkeys(chain.from_iterable(map(self.reached_from, self.tops))))
        self.objects = _merged([each.objects for each in sets])
        self.shown = _merged([each.shown_in_order for each in sets])
        self.with_modifiers = {obj for each in sets for obj in each.with_modifiers}

    @cached_property
    def animated(self) -> list[Object]:
        """The objects that have animation data."""
        return having("animation_data", self.objects)

    def reached_from(self, top: ObjectSet) -> list[ObjectSet]:
        """The set, and those that its instancers bring, however deep."""
        sets, seen = [top], set()
        for each in sets:
            for collection in dict.fromkeys(
                collection for _, collection in each.instancers if collection not in seen
            ):
                if collection not in self.instanced:
                    self.instanced[collection] = ObjectSet(collection_tree.rendered_in_instance(collection))
                seen.add(collection)
                sets.append(self.instanced[collection])
        return sets
