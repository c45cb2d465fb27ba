"""Merges the face corners that a GPU can share into vertices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer[Any]]
Rows = NDArray[np.float32]

# Directions this close count as one. Blender stores custom normals more coarsely than floats, so an
# exact test would split a mesh further on every round trip.
DIRECTION_TOLERANCE = 2.5e-4

_GRID = np.float32(1 / (2 * DIRECTION_TOLERANCE))
_MIX = np.uint64(0x9E3779B97F4A7C15)
# Small enough that the temporaries of one block stay in the processor's cache.
_BLOCK = 1 << 15


def weld(
    corner_vertices: Indices, vertex_count: int, exact: Sequence[Rows], directions: Sequence[Rows]
) -> tuple[Indices, Indices]:
    """One corner to stand for each output vertex, and the output vertex of each corner.

    Corners merge when they are on one vertex, their `exact` rows (of 2 or 4 floats) are equal, and
    their `directions` are within the tolerance.
    """
    corners = np.arange(len(corner_vertices), dtype=np.int32)
    words = [column for rows in exact for column in rows.view(np.uint64).T]
    # Most corners are like any other on their vertex, which needs no sort to find out.
    on_vertex = np.empty(vertex_count, np.int32)
    on_vertex[corner_vertices] = corners
    leaders = on_vertex.take(corner_vertices)
    blocks = [slice(start, start + _BLOCK) for start in range(0, len(corners), _BLOCK)]
    odd = np.concatenate([_differ(block, leaders[block], words, directions) for block in blocks]).nonzero()[0]
    if len(odd):
        candidates = _likely_twins(odd, corner_vertices, words, directions)
        leaders[odd] = np.where(_differ(odd, candidates, words, directions), odd, candidates)
    kept = (leaders == corners).nonzero()[0]
    corners[kept] = np.arange(len(kept), dtype=np.int32)
    return kept, corners.take(leaders)


def _rows(rows: NDArray[Any], which: slice | Indices) -> NDArray[Any]:
    return rows[which] if isinstance(which, slice) or not rows.flags.c_contiguous else rows.take(which, 0)


def _differ(
    corners: slice | Indices, others: Indices, words: Sequence[NDArray[Any]], directions: Sequence[Rows]
) -> NDArray[np.bool_]:
    result = np.zeros(len(others), bool)
    for column in words:
        result |= _rows(column, corners) != _rows(column, others)
    for rows in directions:
        gaps = rows.take(others, 0)
        gaps -= _rows(rows, corners)
        for column in (np.abs(gaps, out=gaps) > DIRECTION_TOLERANCE).T:
            result |= column
    return result


def _likely_twins(
    corners: Indices, corner_vertices: Indices, words: Sequence[NDArray[Any]], directions: Sequence[Rows]
) -> Indices:
    """For each corner, the first that is on its vertex and has the same hash."""
    hashes = np.zeros(len(corners), np.uint64)
    columns = [_rows(column, corners) for column in words]
    for rows in directions:
        cells = np.zeros((len(corners), 4), np.int16)
        cells[:, : rows.shape[1]] = np.rint(rows.take(corners, 0) * _GRID)
        columns.append(cells.view(np.uint64)[:, 0])
    for column in columns:
        hashes ^= column
        hashes ^= hashes >> np.uint64(29)
        hashes *= _MIX
    hashes >>= np.uint64(32)
    hashes |= corner_vertices.take(corners).astype(np.uint64) << np.uint64(32)
    order = hashes.argsort(kind="stable")
    hashes = hashes.take(order)
    starts = np.arange(len(order))
    starts[1:] *= hashes[1:] != hashes[:-1]
    twins = np.empty_like(corners)
    twins[order] = corners.take(order.take(np.maximum.accumulate(starts)))
    return twins
