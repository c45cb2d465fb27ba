import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.gltf.weld import weld


@given(st.integers(0, 10**6), st.integers(1, 300) | st.just(70_000), st.integers(1, 20))
def test_corners_merge_exactly_when_they_are_alike(seed, corner_count, vertex_count):
    random = np.random.default_rng(seed)
    vertices = random.integers(vertex_count, size=corner_count, dtype=np.int32)
    uvs = random.integers(2, size=(corner_count, 2)).astype(np.float32)
    normals = random.integers(-1, 2, size=(corner_count, 3)).astype(np.float32)
    kept, numbers = weld(vertices, vertex_count, [uvs], [normals])
    rows = np.column_stack([vertices, uvs, normals])
    assert (rows[kept][numbers] == rows).all()
    assert len(kept) == len(np.unique(rows @ 4.0 ** np.arange(5, -1, -1)))


def test_noise_in_normals_does_not_split_a_vertex():
    normals = np.array([(0.00024, 0, 1), (0.00026, 0, 1), (0.01, 0, 1)], np.float32)
    assert len(weld(np.array([0, 0, 1]), 2, [], [normals])[0]) == 2
    assert len(weld(np.array([0, 0, 0]), 1, [], [normals[[0, 2, 0]]])[0]) == 2
