"""Overwrites the transform channels of many objects, as often as a drag needs, and can put them back exactly."""

from collections.abc import Callable, Mapping, Sequence

import bpy
from bpy.types import Object
from mathutils import Matrix

from ...rules.matrices import Floats
from ..quirks.columns import Columns
from . import channels

# A bulk write goes through every object in the file, so it pays only past this many.
MOST_ONE_BY_ONE = 200


class ChannelEdit:
    """`read` gives a channel's present values, a row an object."""

    def __init__(self, objects: Sequence[Object], read: Callable[[str], Floats]) -> None:
        self._objects, self._read = objects, read
        self._first: dict[str, Floats] = {}
        self._overwritten: set[str] = set()
        self._first_inverses: dict[Object, Matrix] = {}

    def first(self, channel: str) -> Floats:
        """What the channel held before the edit."""
        if channel not in self._first:
            self._first[channel] = self._read(channel)
        return self._first[channel]

    def write(self, columns: Mapping[str, Floats], inverses: Mapping[Object, Floats]) -> bool:
        """What is not given goes back to what it first was. Says whether anything now differs from that."""
        differing = [name for name in columns if (columns[name] != self.first(name)).any()]
        self._overwritten.update(differing)
        for obj in inverses.keys() - self._first_inverses.keys():
            self._first_inverses[obj] = obj.matrix_parent_inverse.copy()
        for obj, first in self._first_inverses.items():
            if obj in inverses:
                channels.set_parent_inverse(obj, inverses[obj])
            else:
                obj.matrix_parent_inverse = first
        rest = [(name, columns.get(name, self._first[name])) for name in sorted(self._overwritten)]
        if len(rest) > 1 and len(self._objects) > MOST_ONE_BY_ONE and not bpy.data.libraries:
            # One channel is left to be set object by object, which makes Blender notice the others.
            bulk = Columns(self._objects)
            while len(rest) > 1:
                bulk.write(*rest.pop())
        for name, values in rest:
            for obj, row in zip(self._objects, values.tolist()):
                setattr(obj, name, row)
        return bool(differing or inverses)

    def restore(self) -> None:
        self.write({}, {})
