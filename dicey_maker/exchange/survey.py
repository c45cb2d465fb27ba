"""Finds every object that an export touches, also through collection instances, and how to treat it."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter

from bpy.types import Collection, Object

from ..rules import hierarchy
from ..scene import folders
from ..scene.columns import having, numbered
from ..scene.spaces import parent_of, parent_rows


def armatures_of(obj: Object) -> list[Object]:
    """The armatures that deform the object."""
    modifiers = [m.object for m in obj.modifiers if m.type == "ARMATURE" and m.object and m.show_viewport]
    return [obj.parent, *modifiers] if obj.parent and obj.parent_type == "ARMATURE" else modifiers


class Group:
    """Objects that become nodes side by side: the scope, or what one collection instance brings.

    Besides the `shown` objects it has the parents and armatures that they need, which stay bare.
    """

    def __init__(self, shown: Sequence[Object]) -> None:
        self.shown = set(shown)
        self.with_modifiers = having("modifiers", shown)
        armatures = [armature for obj in self.with_modifiers for armature in armatures_of(obj)]
        self.objects = hierarchy.with_ancestors([*shown, *armatures], parent_of)
        self.objects.sort(key=attrgetter("name_full"))
        self.row = numbered(self.objects)
        self.parents = parent_rows(self.objects, self.row)
        self.instancers = [
            (self.row[obj], obj.instance_collection)
            for obj in having("instance_collection", self.objects)
            if obj.instance_type == "COLLECTION" and obj in self.shown
        ]


class Survey:
    """The groups of an export: one for each file, and one for each collection that is instanced."""

    def __init__(self, tops: Sequence[Sequence[Object]]) -> None:
        self.tops = [Group(shown) for shown in tops]
        self.instanced: dict[Collection, Group] = {}
        groups = list(dict.fromkeys(chain.from_iterable(map(self.reached_from, self.tops))))
        self.objects = list(dict.fromkeys(chain.from_iterable(group.objects for group in groups)))
        self.shown = list(filter(set().union(*(group.shown for group in groups)).__contains__, self.objects))
        self.with_modifiers = {obj for group in groups for obj in group.with_modifiers}

    def reached_from(self, top: Group) -> list[Group]:
        """The group, and those that its instancers bring, however deep."""
        groups, seen = [top], set()
        for group in groups:
            for collection in dict.fromkeys(
                collection for _, collection in group.instancers if collection not in seen
            ):
                if collection not in self.instanced:
                    self.instanced[collection] = Group(folders.rendered_in_instance(collection))
                seen.add(collection)
                groups.append(self.instanced[collection])
        return groups
