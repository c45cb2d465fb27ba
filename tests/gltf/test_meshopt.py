"""What we encode, meshoptimizer's own decoder reads, and so does ours."""

import numpy as np
import pytest

from dicey_maker.gltf import meshopt, quantizing
from dicey_maker.rules import vertex_order
from tests.support import node


def decoded(column):
    count, stride = column.rows.shape
    data = meshopt.encode_attributes(column.rows)
    (theirs,) = node.decode(
        [(data, {"count": count, "byteStride": stride, "mode": "ATTRIBUTES", "filter": column.filter})]
    )
    ours = quantizing.unpacked(meshopt.decode_attributes(data, count, stride), column.filter)
    return np.frombuffer(theirs, ours.dtype).reshape(ours.shape), ours


@pytest.mark.parametrize("count", [1, 15, 16, 17, 64, 65, 255, 256, 257, 700, 8192, 9001])
def test_any_bytes(count):
    random = np.random.default_rng(count)
    for stride in (4, 8, 12, 16):
        spread = random.choice([0, 0.5, 3, 10, 300], stride) * (random.random((count, 1)) < 0.8)
        rows = (random.normal(size=(count, stride)) * spread).astype(int).cumsum(axis=0).astype(np.uint8)
        for found in decoded(quantizing.Quantized(rows, "NONE", "")):
            assert (found == rows).all()


@pytest.mark.parametrize("most", [3, 200, 70_000, 40_000_000])
def test_any_indices(most):
    indices = np.random.default_rng(most).integers(most, size=300)
    data = meshopt.encode_indices(indices)
    (theirs,) = node.decode([(data, {"count": 300, "byteStride": 4, "mode": "INDICES"})])
    assert (
        np.frombuffer(theirs, "u4").tolist() == meshopt.decode_indices(data, 300).tolist() == indices.tolist()
    )


@pytest.mark.parametrize("size", [1e-12, 1, 500, 1e9])
def test_numbers_are_within_half_a_step(size):
    values = (np.random.default_rng(0).normal(size=(500, 3)) * size).astype(np.float32)
    for found in decoded(quantizing.numbers(values, size / 1000)):
        assert 0 < np.abs(found - values).max() <= size / 2000


def test_directions_and_rotations():
    values = np.vstack([np.random.default_rng(0).normal(size=(2000, 4)), np.eye(4) + 1e-9, -np.ones((1, 4))])
    turns, normals = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (values, values[:, :3]))

    def worst(found, wanted):
        cosines = (found * wanted).sum(axis=1) / np.linalg.norm(found.astype(float), axis=1)
        return np.degrees(
            np.arccos(cosines.clip(-1, 1) if wanted is normals else np.abs(cosines).clip(0, 1)).max()
        )

    assert all(worst(found[:, :3], normals) < 1.3 for found in decoded(quantizing.directions(normals)))
    for step, most in ((0, 0.01), (0.01, np.degrees(0.01))):
        assert all(2 * worst(found, turns) < most for found in decoded(quantizing.rotations(turns, step)))


def test_damaged_data_raises():
    data = meshopt.encode_attributes(np.random.default_rng(0).integers(256, size=(300, 8), dtype=np.uint8))
    for damaged, count in ((data[:-5], 300), (data[1:], 300), (data, 10**9), (data, 900)):
        with pytest.raises((ValueError, IndexError)):
            meshopt.decode_attributes(damaged, count, 8)


def test_a_shuffled_grid_is_ordered_for_the_vertex_cache():
    corners = np.arange(101 * 101).reshape(101, 101)[:-1, :-1].reshape(-1, 1)
    triangles = np.random.default_rng(0).permutation(
        np.vstack([corners + (0, 1, 102), corners + (0, 102, 101)])
    )
    points = np.column_stack([*np.divmod(np.arange(101 * 101), 101), np.zeros(101 * 101)])
    vertices, ordered = vertex_order.ordered(triangles, points)

    def cycles(rows):
        return sorted(tuple(np.roll(row, -row.argmin())) for row in rows)

    assert cycles(vertices[ordered]) == cycles(triangles)
    misses, entered = 0, {}
    for vertex in ordered.ravel().tolist():
        if misses - entered.get(vertex, -99) >= 32:
            entered[vertex] = misses = misses + 1
    assert misses / len(triangles) < 0.8
