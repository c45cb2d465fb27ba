"""Lays the faces of one material out in the UV square, with no overlaps."""

import math

import bpy

# isort: split
# As a Python module, Blender offers its other modules only once bpy is imported.
import bmesh

from ...export.geometry import mesh_reading
from ...export.materials.baking import Patch, Unwrapped
from ...rules.steps import Progress, Steps
from ...scene.quirks.columns import array
from ..messages import Result
from . import bake_meshes

# Between islands, in texels. With the fill, this keeps them apart in the first mipmaps.
_GAP = 4


def run(patches: list[Patch]) -> Steps[list[Result]]:
    results = []
    for patch in patches:
        yield Progress("", len(results) / len(patches))
        results.append(Result(_unwrap(patch)))
    return results


def _unwrap(patch: Patch) -> Unwrapped:
    obj = bake_meshes.of_slot(patch.arrays, patch.faces)
    bpy.context.tool_settings.mesh_select_mode = (False, False, True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    editable = bmesh.from_edit_mesh(obj.data)
    for face, is_own in zip(editable.faces, patch.faces.tolist()):
        face.select_set(is_own)
    # So many islands that their gaps would fill the square must do with narrower ones.
    gap = min(_GAP / patch.size / 2, 0.1 / math.sqrt(patch.faces.sum()))
    bpy.ops.uv.smart_project(margin_method="FRACTION", island_margin=gap, correct_aspect=False)
    bpy.ops.object.mode_set(mode="OBJECT")
    uvs = array(obj.data.attributes[bake_meshes.BAKE_UV].data, "vector", 2)
    return Unwrapped(uvs, mesh_reading.tangents(obj, bake_meshes.BAKE_UV))
