"""Merges the face corners that a GPU can share into vertices."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.integer[Any]]
Rows = NDArray[np.float32]

# Directions this close count as one. Blender stores custom normals more coarsely than floats, so an
# exact test would split a mesh further on every round trip.
DIRECTION_TOLERANCE = 2.5e-4

_GRID = np.float32(1 / (2 * DIRECTION_TOLERANCE))
_MIX, _FOLD, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(29), np.uint64(32)
# Small enough that the temporaries of one block stay in the processor's cache.
_BLOCK = 1 << 15


class Corners(NamedTuple):
    """A mesh's face corners. They merge when they are on one vertex, their `exact` rows (of 2 or 4 floats)
    are equal, and their `directions` are within the tolerance."""

    vertices: Indices
    vertex_count: int
    exact: Sequence[Rows]
    directions: Sequence[Rows]


class Welded(NamedTuple):
    """One corner to stand for each output vertex, and the output vertex of each corner."""

    kept: Indices
    numbers: Indices


def weld_all(meshes: Sequence[Corners]) -> list[Welded]:
    """On a small mesh the calls cost more than the work, so meshes with like layers are welded as one."""
    alike: dict[object, list[int]] = {}
    for index, mesh in enumerate(meshes):
        widths = [rows.shape[1] for rows in (*mesh.exact, *mesh.directions)]
        alike.setdefault((len(mesh.exact), *widths), []).append(index)
    results: dict[int, Welded] = {}
    for indices in alike.values():
        group = [meshes[index] for index in indices]
        results.update(zip(indices, _weld_together(group) if len(group) > 1 else [weld(*group[0])]))
    return [results[index] for index in range(len(meshes))]


def _weld_together(meshes: Sequence[Corners]) -> list[Welded]:
    vertices, counts, exact, directions = zip(*meshes)
    firsts, starts = [0, *accumulate(counts)], [0, *accumulate(map(len, vertices))]
    kept, numbers = weld(
        np.concatenate([own + first for own, first in zip(vertices, firsts)]),
        firsts[-1],
        list(map(np.concatenate, zip(*exact))),
        list(map(np.concatenate, zip(*directions))),
    )
    return [
        Welded(kept[low:high] - start, numbers[start:end] - low)
        for (start, end), (low, high) in zip(pairwise(starts), pairwise(kept.searchsorted(starts).tolist()))
    ]


def weld(
    corner_vertices: Indices, vertex_count: int, exact: Sequence[Rows], directions: Sequence[Rows]
) -> Welded:
    # numpy converts any other type of index on each use.
    corners, corner_vertices = np.arange(len(corner_vertices)), corner_vertices.astype(np.intp)
    words = [np.ascontiguousarray(column) for rows in exact for column in rows.view(np.uint64).T]
    # Most corners are like any other on their vertex, which needs no sort to find out.
    on_vertex = np.empty(vertex_count, np.intp)
    on_vertex[corner_vertices] = corners
    leaders = on_vertex.take(corner_vertices)
    is_odd = np.empty(len(corners), bool)
    for start in range(0, len(corners), _BLOCK):
        block = slice(start, start + _BLOCK)
        is_odd[block] = _differ(block, leaders[block], words, directions)
    odd = is_odd.nonzero()[0]
    if len(odd):
        words, directions = [column.take(odd) for column in words], [rows.take(odd, 0) for rows in directions]
        twins = _likely_twins(corner_vertices.take(odd), words, directions)
        leaders[odd] = np.where(_differ(slice(None), twins, words, directions), odd, odd.take(twins))
    kept = (leaders == corners).nonzero()[0]
    numbers = np.empty(len(corners), np.int32)
    numbers[kept] = corners[: len(kept)]
    return Welded(kept, numbers.take(leaders))


def _differ(
    corners: slice, others: Indices, words: Sequence[NDArray[Any]], directions: Sequence[Rows]
) -> NDArray[np.bool_]:
    result = np.zeros(len(others), bool)
    for column in words:
        result |= column[corners] != column.take(others)
    for rows in directions:
        gaps = rows.take(others, 0)
        gaps -= rows[corners]
        result[(np.abs(gaps, out=gaps) > DIRECTION_TOLERANCE).ravel().nonzero()[0] // gaps.shape[1]] = True
    return result


def _likely_twins(
    corner_vertices: Indices, words: Sequence[NDArray[Any]], directions: Sequence[Rows]
) -> Indices:
    """For each corner, the first that is on its vertex and has the same hash."""
    hashes, columns = np.zeros(len(corner_vertices), np.uint64), list(words)
    for rows in directions:
        cells = np.zeros((len(rows), 4), np.int16)
        cells[:, : rows.shape[1]] = np.rint(rows * _GRID)
        columns.append(cells.view(np.uint64)[:, 0])
    for column in columns:
        hashes ^= column
        hashes ^= hashes >> _FOLD
        hashes *= _MIX
    hashes >>= _HALF
    hashes |= corner_vertices.view(np.uint64) << _HALF
    order = hashes.argsort(kind="stable")
    hashes = hashes.take(order)
    starts = np.arange(len(order))
    starts[1:] *= hashes[1:] != hashes[:-1]
    twins = np.empty_like(order)
    twins[order] = order.take(np.maximum.accumulate(starts))
    return twins
