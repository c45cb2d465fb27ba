"""Reads or writes one property of many objects in a single call."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, bpy_prop_collection
from numpy.typing import DTypeLike, NDArray

from ...rules.matrices import Floats

# Looking a method up on a collection would first search Blender's own functions.
fill = bpy_prop_collection.foreach_get


def array(
    items: bpy_prop_collection, field: str, width: int = 1, dtype: DTypeLike = np.float32, count: int = 0
) -> NDArray[Any]:
    """A field of every item. This is a memory copy when `dtype` is the very type that Blender stores.

    For whole numbers that is `intc` or `uintc`. On Windows `int32` is a C long, which takes the slow path.

    A known `count` saves asking Blender, which may walk the whole collection to tell.
    """
    values = np.empty((count or len(items)) * width, dtype)
    fill(items, field, values)
    return values.reshape(-1, width) if width > 1 else values


def as_matrices(values: NDArray[Any]) -> Floats:
    """Blender stores a matrix column by column."""
    return values.reshape(-1, 4, 4).transpose(0, 2, 1).astype(np.float64, order="C")


def numbered(objects: Sequence[Object]) -> dict[Object, int]:
    return dict(zip(objects, range(len(objects))))


def having(name: str, objects: Iterable[Object]) -> list[Object]:
    """The objects whose property of this name is set, or not empty. Twice as fast as a comprehension."""
    return list(filter(attrgetter(name), objects))


class Columns:
    """Blender reads in bulk only from its own collections, so this reads all objects and picks rows."""

    def __init__(self, objects: Sequence[Object]) -> None:
        everything = bpy.data.objects[:]
        self._count = len(everything)
        self._rows = np.fromiter(map(numbered(everything).__getitem__, objects), np.intp, len(objects))

    def read(self, field: str, width: int = 1, dtype: DTypeLike = np.float32) -> NDArray[Any]:
        return array(bpy.data.objects, field, width, dtype, self._count).take(self._rows, 0)

    def write(self, field: str, values: NDArray[Any]) -> None:
        """Only for a file without libraries. Blender notices once something else is set on each object."""
        # Blender passes over an object that it may not edit, and then gives its values to the next one.
        assert not bpy.data.libraries
        column = array(bpy.data.objects, field, values.shape[1], count=self._count)
        column[self._rows] = values
        bpy.data.objects.foreach_set(field, column.ravel())

    def matrices(self, field: str) -> Floats:
        return as_matrices(self.read(field, 16))

    def locks(self) -> NDArray[np.bool_]:
        """Each object's locks, as rows of location, rotation and scale."""
        return np.stack([self.read(f"lock_{name}", 3, bool) for name in ("location", "rotation", "scale")], 1)

    def locked(self) -> NDArray[np.bool_]:
        """Which objects have every lock on."""
        if not self.read("lock_location", 3, bool).any():
            return np.zeros(len(self._rows), bool)
        return np.asarray(self.locks().all(axis=(1, 2)))
