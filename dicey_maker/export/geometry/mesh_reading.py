"""Copies a mesh's arrays out of Blender, by the calls that are plain memory copies."""

from typing import NamedTuple

import bmesh
import numpy as np
from bpy.types import Mesh, Object, bpy_prop_collection

from ...gltf.geometry import Layer, Layout, MeshArrays, MeshSummary
from ...gltf.weld import Indices, Rows
from ...scene.quirks.columns import array

_names = bpy_prop_collection.keys


class Wants(NamedTuple):
    """What materials may need of a mesh, besides its UV maps and color attributes."""

    # Attributes that stand for UV maps, and all the others that are read.
    uv_attributes: frozenset[str] = frozenset()
    attributes: frozenset[str] = frozenset()
    # The UV maps along which tangents are needed; "" is the default one.
    tangents: frozenset[str] = frozenset()
    faces: bool = False
    generated: bool = False


# Each type of attribute's field, its width, and its C type.
_FIELDS = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.intc),
    "INT8": ("value", 1, np.intc),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def layout(mesh: Mesh) -> Layout:
    uvs, colors = mesh.uv_layers, mesh.color_attributes
    uv_names, color_names = tuple(_names(uvs)), tuple(_names(colors))
    rendered = [uv.name for uv in uvs if uv.active_render] if len(uv_names) > 1 else ()
    return Layout(
        uv_names,
        (*rendered, *uv_names, "")[0],
        color_names,
        colors.default_color_name if color_names else "",
    )


def read(mesh: Mesh, slot_count: int, wants: Wants) -> MeshArrays | None:
    """None for a mesh without faces."""
    if not (faces := len(mesh.polygons)):
        return None
    attributes, names, corners = mesh.attributes, layout(mesh), len(mesh.loops)
    is_smooth = mesh.normals_domain == "POINT"
    normals = array(mesh.vertex_normals if is_smooth else mesh.corner_normals, "vector", 3)
    arrays = MeshArrays(
        positions=array(attributes["position"].data, "vector", 3),
        corner_vertices=array(attributes[".corner_vert"].data, "value", 1, np.intc, corners),
        triangles=None if corners == 3 * faces else array(mesh.loop_triangles, "loops", 3, np.uintc),
        slots=_slots(mesh) if slot_count > 1 else None,
        normals=Layer(normals, is_smooth),
        layout=names,
        uvs=[array(attributes[name].data, "vector", 2, count=corners) for name in names.uvs],
        colors=[
            Layer(array(attributes[name].data, "color", 4), attributes[name].domain == "POINT")
            for name in names.colors
        ],
    )
    return _with_wanted(mesh, arrays, wants) if wants.faces or wants.uv_attributes else arrays


def _with_wanted(mesh: Mesh, arrays: MeshArrays, wants: Wants) -> MeshArrays:
    starts, names = array(mesh.polygons, "loop_start", 1, np.uintc), arrays.layout
    slots = bpy_prop_collection.get(mesh.attributes, "material_index")
    uvs = {name: attribute(mesh, name) for name in sorted(wants.uv_attributes) if name not in names.uvs}
    uvs = {name: layer or Layer(np.zeros((len(mesh.loops), 4), np.float32)) for name, layer in uvs.items()}
    wanted = sorted(wants.attributes.difference(names.colors, names.uvs))
    colors = {name: layer for name in wanted if (layer := attribute(mesh, name))}
    return arrays._replace(
        layout=names._replace(
            uvs=(*names.uvs, *uvs),
            colors=(*names.colors, *colors),
            borrowed=tuple(colors),
            overflows=any(np.abs(rows - 0.5).max() > 0.501 for rows in arrays.uvs),
        ),
        uvs=[
            *arrays.uvs,
            *((rows[arrays.corner_vertices] if on else rows)[:, :2].copy() for rows, on in uvs.values()),
        ],
        colors=[*arrays.colors, *colors.values()],
        face_starts=starts,
        face_slots=array(slots.data, "value", 1, np.intc) if slots else np.zeros(len(starts), np.intc),
        generated=generated(mesh, arrays.positions) if wants.generated else None,
    )


def generated(mesh: Mesh, positions: Rows) -> Rows:
    """The positions in the mesh's texture space, which reaches from 0 to 1."""
    size = np.array(mesh.texspace_size, np.float32)
    return (positions - np.array(mesh.texspace_location, np.float32)) / np.where(
        size, size * 2, 1
    ) + np.float32(0.5)


def attribute(mesh: Mesh, name: str) -> Layer | None:
    """As the color that a shader's Attribute node gives."""
    found = bpy_prop_collection.get(mesh.attributes, name)
    if not found or found.data_type not in _FIELDS or found.domain == "EDGE" or not len(found.data):
        return None
    field, width, dtype = _FIELDS[found.data_type]
    rgba = np.zeros((len(found.data), 4), np.float32)
    rgba[:, 3] = 1
    rgba[:, : 3 if width == 1 else width] = array(found.data, field, width, dtype).reshape(-1, width)
    if found.domain == "FACE":
        rgba = rgba.repeat(array(mesh.polygons, "loop_total", 1, np.intc), axis=0)
    return Layer(rgba, found.domain == "POINT")


def _slots(mesh: Mesh) -> Indices | None:
    """Each triangle's material slot, if any is not the first."""
    indices = bpy_prop_collection.get(mesh.attributes, "material_index")
    if not indices or not (per_face := array(indices.data, "value", 1, np.intc)).any():
        return None
    return per_face.take(array(mesh.loop_triangle_polygons, "value", 1, np.intc))


def tangents(owner: Object, uv_name: str) -> Rows:
    """Each corner's tangent and handedness, worked out on a copy of the object's mesh."""
    mesh = owner.to_mesh()
    try:
        corner_count = len(mesh.loops)
        origins = _triangulate_ngons(mesh)
        # An attribute that only stands for a UV map has no tangents of its own.
        if mesh.uv_layers:
            mesh.calc_tangents(uvmap=uv_name if uv_name in mesh.uv_layers else "")
        result = np.empty((corner_count, 4), np.float32)
        result[:] = (1, 0, 0, 1)
        result[origins, :3] = np.nan_to_num(array(mesh.loops, "tangent", 3))
        result[origins, 3] = np.where(array(mesh.loops, "bitangent_sign") < 0, -1, 1)
        return result
    finally:
        owner.to_mesh_clear()


def _triangulate_ngons(mesh: Mesh) -> Indices:
    """Blender has tangents only for triangles and quads. Gives the corner that each corner came from."""
    origins = np.arange(len(mesh.loops), dtype=np.intc)
    if np.diff(array(mesh.polygons, "loop_start", 1, np.uintc), append=len(origins)).max() <= 4:
        return origins
    marker = mesh.attributes.new("dicey_origin", "INT", "CORNER")
    marker.data.foreach_set("value", origins)
    name, editable = marker.name, bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.triangulate(editable, faces=[face for face in editable.faces if len(face.verts) > 4])
    editable.to_mesh(mesh)
    editable.free()
    return array(mesh.attributes[name].data, "value", 1, np.intc)


def summary(mesh: Mesh, arrays: MeshArrays) -> MeshSummary:
    is_loose = np.ones(len(mesh.edges), bool)
    is_loose[
        array(mesh.attributes[".corner_edge"].data, "value", 1, np.intc, len(arrays.corner_vertices))
    ] = False
    return arrays.summary()._replace(has_loose_edges=bool(np.count_nonzero(is_loose)))
