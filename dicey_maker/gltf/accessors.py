"""Reads an accessor's values."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .elements import COMPONENT_TYPES, SHAPES, Bytes, Element, Json

_DTYPES = {number: np.dtype(code) for code, number in COMPONENT_TYPES.items()}
_SHAPES = {name: shape for shape, name in SHAPES.items()}


def read(accessor: Json, view_of: Callable[[Any], tuple[Json, Bytes]]) -> NDArray[Any]:
    """As they are stored, even if normalized. `view_of` gives a buffer view's fields and bytes."""

    def rows(place: Json, count: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        (view, data), strides = view_of(place["bufferView"]), np.empty((1, *shape), dtype).strides
        strides = (view.get("byteStride", strides[0]), *strides[1:])
        return np.ndarray((count, *shape), dtype, data, place.get("byteOffset", 0), strides)

    count, shape, dtype = accessor["count"], _SHAPES[accessor["type"]], _DTYPES[accessor["componentType"]]
    if "bufferView" in accessor:
        return rows(accessor, count, shape, dtype)
    values = np.zeros((count, *shape), dtype)
    if sparse := accessor.get("sparse"):
        places = rows(sparse["indices"], sparse["count"], (), _DTYPES[sparse["indices"]["componentType"]])
        values[places] = rows(sparse["values"], sparse["count"], shape, dtype)
    return values


def values(accessor: Element) -> NDArray[Any]:
    """For one that is not compressed."""
    return read(accessor.body(), lambda view: (view.body(), view.blob.data))
