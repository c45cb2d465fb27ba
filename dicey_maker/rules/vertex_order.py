"""Orders triangles and vertices for the GPU's caches, which also makes them compress well."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]

# A patch of so many triangles has a front that fits a vertex cache.
_PATCH = 128
_TURNS = np.array([[0, 1, 2], [1, 2, 0], [2, 0, 1]])
_SPREAD = sum((np.arange(1024) >> bit & 1) << 3 * bit for bit in range(10))


def along_z_curve(points: NDArray[Any]) -> Indices:
    """For each point, a number that is mostly near those of the points near it."""
    columns = points.T - np.array([[column.min()] for column in points.T])
    x, y, z = np.take(_SPREAD, (columns * (1023 / max(float(columns.max()), 1e-30))).astype(np.intp))
    return np.asarray(x | y << 1 | z << 2)


def _first_uses(triangles: Indices, vertex_count: int) -> Indices:
    """For each corner, the first that has its vertex."""
    firsts = np.empty(vertex_count, np.intp)
    firsts[triangles.ravel()[::-1]] = np.arange(triangles.size)[::-1]
    return firsts.take(triangles)


def ordered(triangles: Indices, positions: NDArray[Any]) -> tuple[Indices, Indices]:
    """The vertices in the order of their first use, and the triangles over those. Windings stay.

    Each round moves a triangle up to those around its oldest vertex. A smooth surface is first cut into patches.
    """
    count, rounds, patches = len(triangles), 4, np.zeros(len(triangles), np.intp)
    if count > 4 * _PATCH and len(positions) < count:
        triangles = triangles.take(along_z_curve(positions).take(triangles[:, 0]).argsort(kind="stable"), 0)
        rounds, patches = 1, np.arange(count) // _PATCH * triangles.size
    for _ in range(rounds):
        a, b, c = _first_uses(triangles, len(positions)).T
        oldest = np.minimum(np.minimum(a, b), c)
        order, start = (
            (patches + oldest).argsort(kind="stable"),
            (b == oldest) * (a != oldest) + 2 * (c < np.minimum(a, b)),
        )
        triangles = triangles.take(_TURNS.take(start.take(order), 0) + 3 * order[:, None])
    vertices = triangles.ravel()[_first_uses(triangles, len(positions)).ravel() == np.arange(triangles.size)]
    numbers = np.empty(len(positions), np.intp)
    numbers[vertices] = np.arange(len(vertices))
    return vertices, numbers.take(triangles)


def first_equals(rows: NDArray[np.uint32]) -> Indices:
    """For each row, the first that is equal to it."""
    weights = np.random.default_rng(0).integers(2**63, size=rows.shape[1], dtype=np.uint64) | np.uint64(1)
    _, firsts, kinds = np.unique(rows @ weights, return_index=True, return_inverse=True)
    twins = firsts.take(kinds)
    suspects = (twins != np.arange(len(rows))).nonzero()[0]
    unlike = suspects[(rows[suspects] != rows[twins[suspects]]).any(axis=1)]
    twins[unlike] = unlike
    return twins
