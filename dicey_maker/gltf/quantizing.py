"""Rounds values into the forms that meshopt's filters unpack.

Numbers come out as floats again, so that no node, skin or texture needs a transform to undo the rounding.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import meshopt
from .elements import (
    COMPONENT_TYPES,
    FOR_INDICES,
    FOR_VERTICES,
    SHAPES,
    Compressed,
    Element,
    bounds_of,
    digest_of,
)
from .meshopt import Octets

EXTENSION = "KHR_mesh_quantization"
_MANTISSA = 2**23 - 1


class Quantized(NamedTuple):
    """A row of bytes for each value, the filter that unpacks them, and an accessor's fields for what that gives."""

    rows: Octets
    filter: str
    fields: str

    def take(self, rows: NDArray[Any] | slice) -> "Quantized":
        return self._replace(rows=self.rows[rows] if isinstance(rows, slice) else self.rows.take(rows, 0))

    def digest(self) -> bytes:
        return digest_of(self.filter, self.fields, self.rows.ravel())


def _quantized(rows: NDArray[Any], filter_name: str, dtype: str, shape: tuple[int, ...]) -> Quantized:
    fields = f'"componentType":{COMPONENT_TYPES[dtype]},"type":"{SHAPES[shape]}"'
    fields += ',"normalized":true' * (dtype[0] == "i")
    return Quantized(np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8), filter_name, fields)


def joined(parts: Sequence[Quantized]) -> Quantized:
    return parts[0]._replace(rows=np.concatenate([part.rows for part in parts]))


def exact(values: NDArray[Any]) -> Quantized:
    return _quantized(values, "NONE", values.dtype.str[1:], values.shape[1:])


def numbers(values: NDArray[Any], step: ArrayLike) -> Quantized:
    """On a grid no coarser than the step, which may differ by row. It is a power of two, so halves stay exact."""
    step = np.maximum(step, max(float(np.abs(values).max()) / _MANTISSA * 2, 2.0**-99))
    exponents = (np.frexp(step)[1] - 1).clip(max=99).astype(np.int32)
    mantissas = np.rint(values * np.ldexp(np.float32(1), -exponents)).astype(np.int32)
    return _quantized(mantissas & 0xFFFFFF | exponents << 24, "EXPONENTIAL", "f4", values.shape[1:])


def directions(values: NDArray[Any]) -> Quantized:
    """On an octahedron, to about a degree. A tangent's fourth number stays."""
    x, y, z = values.T[:3]
    x, y = (x, y) / np.maximum(np.abs(x) + np.abs(y) + np.abs(z), 1e-30)
    rows = np.zeros((len(values), 4), np.int8)
    for column, (own, other) in enumerate(((x, y), (y, x))):
        rows[:, column] = np.rint(
            np.where(z >= 0, own, (1 - np.abs(other)) * np.where(own >= 0, 1, -1)) * 127
        )
    rows[:, 2] = 127
    if values.shape[1] == 4:
        rows[:, 3] = values[:, 3] * 127
    return _quantized(rows, "OCTAHEDRAL", "i1", values.shape[1:])


def rotations(values: NDArray[Any], step: ArrayLike = 0) -> Quantized:
    """The three smallest of each quaternion's numbers, to a step in radians or else to 16 bits."""
    bits = np.ceil(np.log2(2 * math.sqrt(2) / np.maximum(step, 1e-9))).clip(8, 16).astype(np.int32)
    one, largest = (1 << bits - 1) - 1, np.abs(values).argmax(axis=1)
    ordered = np.take_along_axis(values, (largest[:, None] + (1, 2, 3, 0)) % 4, 1)
    ordered = np.rint(ordered * (np.sign(ordered[:, 3]) * one * math.sqrt(2))[:, None])
    ordered[:, 3] = one & ~3 | largest
    return _quantized(ordered.clip(-32767, 32767).astype(np.int16), "QUATERNION", "i2", (4,))


def unpacked(rows: Octets, filter_name: str) -> NDArray[Any]:
    """What a decoder makes of the rows."""
    if filter_name == "EXPONENTIAL":
        words = rows.view(np.int32)
        return np.ldexp((words << 8 >> 8).astype(np.float32), words >> 24)
    if filter_name == "OCTAHEDRAL":
        result = rows.view(np.int8).copy()
        x, y = result.T[:2] / result[:, 2]
        z = 1 - np.abs(x) - np.abs(y)
        vectors = np.column_stack(
            [*(each + np.minimum(z, 0) * np.where(each >= 0, 1, -1) for each in (x, y)), z]
        )
        result[:, :3] = np.rint(vectors * 127 / np.linalg.norm(vectors, axis=1, keepdims=True))
        return result
    if filter_name == "QUATERNION":
        stored = rows.view(np.int16)
        small = stored[:, :3] / (stored[:, 3:] | 3) / math.sqrt(2)
        ordered = np.column_stack([small, np.sqrt((1 - np.square(small).sum(axis=1)).clip(0))])
        return np.rint(
            np.take_along_axis(ordered, (np.arange(4) + 3 - (stored[:, 3:] & 3)) % 4, 1) * 32767
        ).astype("i2")
    return rows


def _view(data: bytes, count: int, stride: int, how: str, fields: str) -> Element:
    digest = digest_of(how, fields, data)
    blob = Compressed(data, digest, count * stride, f'"byteStride":{stride},"count":{count},{how}')
    return Element.written("bufferViews", (fields,), (), digest, blob)


def _accessor(view: Element, fields: str) -> Element:
    return Element.written("accessors", ('"bufferView":', fields), (view,), view.digest + fields.encode())


def accessors(parts: Sequence[Quantized], for_vertices: bool = False, bounded: bool = False) -> list[Element]:
    """One for each of parts that are alike, in one compressed buffer view."""
    rows, filter_name, _ = joined(parts)
    count, stride = rows.shape
    how = '"mode":"ATTRIBUTES"' + f',"filter":"{filter_name}"' * (filter_name != "NONE")
    view = _view(
        meshopt.encode_attributes(rows),
        count,
        stride,
        how,
        f'{FOR_VERTICES},"byteStride":{stride}' * for_vertices,
    )
    offset, result = 0, []
    for own, _, fields in parts:
        bounds = bounds_of(unpacked(own, filter_name).view(np.float32)) if bounded else ""
        start = f',"byteOffset":{offset}' if offset else ""
        result.append(_accessor(view, f'{start},{fields},"count":{len(own)}{bounds}'))
        offset += own.nbytes
    return result


def index_accessor(indices: NDArray[Any]) -> Element:
    size = 2 if indices.max() < 0xFFFF else 4
    view = _view(meshopt.encode_indices(indices), len(indices), size, '"mode":"INDICES"', FOR_INDICES)
    return _accessor(
        view, f',"componentType":{COMPONENT_TYPES[f"u{size}"]},"type":"SCALAR","count":{len(indices)}'
    )


def type_of(accessor: Element) -> str:
    """For one of ours: what its values are, whatever their number."""
    return accessor.texts[1].partition('"count"')[0]
