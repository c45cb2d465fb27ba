"""Makes the meshes that are unwrapped and baked on, from the arrays that the export read."""

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ...gltf.geometry import MeshArrays
from .shader_nodes import GENERATED_ATTRIBUTE

BAKE_UV = "dicey_bake"


def staged(mesh: bpy.types.Mesh) -> Object:
    """As the only object in the scene, selected and active."""
    bpy.data.batch_remove(bpy.context.scene.objects)
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new("Target", mesh))
    bpy.context.view_layer.objects.active = obj
    obj.select_set(True)
    return obj


def square() -> Object:
    mesh = bpy.data.meshes.new("Square")
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [], [(0, 1, 2, 3)])
    mesh.uv_layers.new(name=BAKE_UV).uv.foreach_set("vector", [0, 0, 1, 0, 1, 1, 0, 1])
    return staged(mesh)


def of_slot(arrays: MeshArrays, is_own: NDArray[np.bool_]) -> Object:
    """The whole mesh, with the faces that are not to be baked in a second material slot."""
    mesh = bpy.data.meshes.new("Surface")
    mesh.vertices.add(len(arrays.positions))
    mesh.loops.add(len(arrays.corner_vertices))
    mesh.polygons.add(len(arrays.face_starts))
    mesh.vertices.foreach_set("co", arrays.positions.ravel())
    mesh.loops.foreach_set("vertex_index", arrays.corner_vertices)
    mesh.polygons.foreach_set("loop_start", arrays.face_starts)
    mesh.polygons.foreach_set("material_index", (~is_own).astype(np.intc))
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    normals = arrays.normals.values
    mesh.normals_split_custom_set(normals[arrays.corner_vertices] if arrays.normals.on_vertices else normals)
    layers = [(name, "FLOAT2", "CORNER", "vector", rows) for name, rows in zip(arrays.layout.uvs, arrays.uvs)]
    layers += [
        (name, "FLOAT_COLOR", "POINT" if layer.on_vertices else "CORNER", "color", layer.values)
        for name, layer in zip(arrays.layout.colors, arrays.colors)
    ]
    if arrays.generated is not None:
        layers.append((GENERATED_ATTRIBUTE, "FLOAT_VECTOR", "POINT", "vector", arrays.generated))
    # Without one of its own, the mesh's UVs must read as zeros, and not as those of the bake.
    layers += [(name, "FLOAT2", "CORNER", "", None) for name in ("UVMap", BAKE_UV)[bool(arrays.uvs) :]]
    for name, kind, domain, field, rows in layers:
        attribute = mesh.attributes.new(name, kind, domain) if name not in mesh.attributes else None
        if attribute and field:
            attribute.data.foreach_set(field, rows.ravel())
    mesh.uv_layers[arrays.layout.render_uv or "UVMap"].active_render = True
    mesh.uv_layers.active = mesh.uv_layers[BAKE_UV]
    mesh.color_attributes.default_color_name = arrays.layout.render_color
    return staged(mesh)
