import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dicey_maker.gltf.weld import Corners, weld, weld_all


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


@given(st.integers(0, 10**6), st.integers(1, 8))
def test_meshes_that_are_welded_together_come_out_as_each_would_alone(seed, count):
    random = np.random.default_rng(seed)

    def mesh(corners, vertices, layers):
        def rows(width):
            return random.integers(2, size=(corners, width)).astype(np.float32)

        indices = random.integers(vertices, size=corners, dtype=np.int32)
        return Corners(indices, vertices, [rows(2), rows(4)][:layers], [rows(3)])

    meshes = [mesh(*random.integers((1, 1, 0), (60, 9, 3)).tolist()) for _ in range(count)]
    for each, together in zip(meshes, weld_all(meshes), strict=True):
        assert [(part.dtype, part.tolist()) for part in together] == [
            (part.dtype, part.tolist()) for part in weld(*each)
        ]
