"""Finds every object that an export touches, also through collection instances, and how to treat it."""

from collections.abc import Sequence
from operator import attrgetter

from bpy.types import Collection, Object

from ..rules import hierarchy
from ..scene import folders
from ..scene.spaces import parent_of


def armatures_of(obj: Object) -> list[Object]:
    """The armatures that deform the object."""
    return [m.object for m in obj.modifiers if m.type == "ARMATURE" and m.object and m.show_viewport]


class Group:
    """Objects that become nodes side by side: the scope, or what one collection instance brings.

    Besides the `shown` objects it has the parents and armatures that they need, which stay bare.
    """

    def __init__(self, shown: Sequence[Object]) -> None:
        self.shown = set(shown)
        armatures = [armature for obj in shown if obj.modifiers for armature in armatures_of(obj)]
        self.objects = hierarchy.with_ancestors([*shown, *armatures], parent_of)
        self.objects.sort(key=attrgetter("name_full"))
        row = {obj: row for row, obj in enumerate(self.objects)}
        self.parents = [row.get(obj.parent, -1) for obj in self.objects]
        self.instancers = [
            (row, obj.instance_collection)
            for row, obj in enumerate(self.objects)
            if obj.instance_collection and obj.instance_type == "COLLECTION" and obj in self.shown
        ]


class Survey:
    """The groups of an export: one for each file, and one for each collection that is instanced."""

    def __init__(self, tops: Sequence[Sequence[Object]]) -> None:
        self.tops = [Group(shown) for shown in tops]
        self.instanced: dict[Collection, Group] = {}
        groups = list(self.tops)
        for group in groups:
            for _, collection in group.instancers:
                if collection not in self.instanced:
                    self.instanced[collection] = Group(folders.rendered_in_instance(collection))
                    groups.append(self.instanced[collection])
        self.objects = list(dict.fromkeys(obj for group in groups for obj in group.objects))
        shown = set().union(*(group.shown for group in groups))
        self.shown = [obj for obj in self.objects if obj in shown]
