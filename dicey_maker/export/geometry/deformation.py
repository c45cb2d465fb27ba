"""Skin weights and shape keys, which the game applies itself."""

from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import NamedTuple

import bmesh
import numpy as np
from bpy.types import Mesh, Object, ShapeKey

from ...gltf.geometry import Layer, MeshArrays, Morph
from ...gltf.weld import Indices, Rows
from ...scene.quirks.columns import array

# Blender leaves a vertex where it is if its bones weigh no more than this.
_WEIGHTLESS = 1e-4


class Binding(NamedTuple):
    """The joint of each vertex group, or -1. What no bone holds goes to the `neutral` joint.

    `mask` is the group that limits the armature, or -1.
    """

    joints: tuple[int, ...]
    neutral: int
    mask: int = -1
    inverts: bool = False


class Memberships(NamedTuple):
    """A row for each vertex in each group."""

    vertices: Indices
    groups: Indices
    weights: Rows

    def of_group(self, group: int, vertex_count: int) -> Rows:
        result, is_own = np.zeros(vertex_count, np.float32), self.groups == group
        result[self.vertices[is_own]] = self.weights[is_own]
        return result


def memberships(mesh: Mesh) -> Memberships:
    """Vertex weights have no bulk access. BMesh has the quickest."""
    editable = bmesh.new()
    editable.from_mesh(mesh, face_normals=False, vertex_normals=False)
    layer = editable.verts.layers.deform.active
    rows = [vertex[layer].items() for vertex in editable.verts] if layer else []
    editable.free()
    pairs = np.fromiter(chain.from_iterable(chain.from_iterable(rows)), np.float32).reshape(-1, 2)
    vertices = np.arange(len(rows)).repeat(np.fromiter(map(len, rows), np.intp, len(rows)))
    return Memberships(vertices, pairs[:, 0].astype(np.intp), pairs[:, 1].copy())


def with_skin(arrays: MeshArrays, members: Memberships, binding: Binding) -> MeshArrays:
    count = len(arrays.positions)
    joints = np.array([*binding.joints, -1])[members.groups.clip(None, len(binding.joints))]
    is_held = (joints >= 0) & (members.weights > 0)
    vertices, joints, weights = members.vertices[is_held], joints[is_held], members.weights[is_held]
    totals = np.bincount(vertices, weights, count)
    share = np.where(totals > _WEIGHTLESS, 1.0, 0)
    if binding.mask >= 0:
        share *= np.abs(members.of_group(binding.mask, count) - binding.inverts)
    weights = np.concatenate([weights * share[vertices] / totals[vertices], 1 - share])
    vertices, joints = (
        np.concatenate([vertices, np.arange(count)]),
        np.append(joints, [binding.neutral] * count),
    )
    order = np.lexsort((-weights, vertices))
    order = order[weights[order] > 0]
    vertices = vertices[order]
    ranks = np.arange(len(order)) - vertices.searchsorted(vertices)
    shape = (count, (ranks.max() // 4 + 1) * 4)
    joint_rows, weight_rows = (
        np.zeros(shape, np.uint8 if binding.neutral < 256 else np.uint16),
        np.zeros(shape, np.float32),
    )
    joint_rows[vertices, ranks], weight_rows[vertices, ranks] = joints[order], weights[order]
    return arrays._replace(joints=joint_rows, weights=weight_rows)


def morph_keys(obj: Object) -> list[ShapeKey]:
    """Absolute shape keys are no sum of offsets, and a pinned one shows alone."""
    keys = getattr(obj.data, "shape_keys", None)
    return keys.key_blocks[1:] if keys and keys.use_relative and not obj.show_only_shape_key else []


def with_morphs(arrays: MeshArrays, obj: Object, members: Callable[[], Memberships]) -> MeshArrays:
    """For a mesh that no modifier changes."""
    blocks, morphs = obj.data.shape_keys.key_blocks, []
    points = {key: array(key.data, "co", 3) for key in blocks}
    is_smooth = arrays.normals.on_vertices

    def normals(key: ShapeKey) -> Rows:
        return np.array(
            key.normals_vertex_get() if is_smooth else key.normals_split_get(), np.float32
        ).reshape(-1, 3)

    known = cache(normals)
    for key in blocks[1:]:
        offsets, turns = points[key] - points[key.relative_key], known(key) - known(key.relative_key)
        if group := obj.vertex_groups.get(key.vertex_group):
            shares = members().of_group(group.index, len(offsets))[:, None]
            offsets, turns = (
                offsets * shares,
                turns * (shares if is_smooth else shares[arrays.corner_vertices]),
            )
        morphs.append(Morph(key.name, offsets, Layer(arrays.normals.values + turns, is_smooth)))
    return arrays._replace(positions=points[blocks[0]], morphs=morphs)
