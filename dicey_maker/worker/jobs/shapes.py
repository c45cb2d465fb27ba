"""Evaluates a deformed object at rest, and once for each shape key, through its other modifiers."""

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...export.animation import skeletons
from ...export.cache.memory import Cache
from ...export.geometry import deformation, mesh_reading
from ...export.geometry.deformation import Binding
from ...export.geometry.mesh_reading import Wants
from ...export.geometry.surfaces import SurfaceReader
from ...export.materials.reading import MaterialReader
from ...gltf.geometry import MeshArrays, Morph
from ...rules.findings import Findings
from ...rules.steps import Progress, Steps, within
from ..messages import Result
from . import stage


def run(requests: list[tuple[Object, Binding | None]]) -> Steps[list[Result]]:
    results = []
    for obj, binding in requests:
        if binding and (modifier := skeletons.modifier_of(obj)):
            modifier.show_viewport = False
        elif binding:
            inverse, obj.parent_type = obj.matrix_parent_inverse.copy(), "OBJECT"
            obj.matrix_parent_inverse = inverse
        stage.show([obj])
        results.append(
            (
                yield from within(
                    _shapes(obj, binding), *np.divide([len(results), len(results) + 1], len(requests))
                )
            )
        )
        bpy.context.scene.collection.objects.unlink(obj)
    return results


def _evaluated(obj: Object) -> Object:
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def _shapes(obj: Object, binding: Binding | None) -> Steps[Result]:
    keys, findings, shapes = deformation.morph_keys(obj), Findings(), list[MeshArrays | None]()
    weights = [(key.value, key.mute) for key in keys]
    if keys:
        obj.data.shape_keys.animation_data_clear()
    for key in keys:
        key.slider_min, key.slider_max, key.mute, key.value = -10, 10, False, 0
    for key in (*keys, None) if keys else ():
        yield Progress("", len(shapes) / (len(keys) + 1))
        for other in keys:
            other.value = other == key
        shown = _evaluated(obj)
        shapes.append(mesh_reading.read(mesh, 1, Wants()) if (mesh := shown.to_mesh()) else None)
        shown.to_mesh_clear()
    if not any(shapes):
        shapes = []
    if not all(each and np.array_equal(each.corner_vertices, shapes[-1].corner_vertices) for each in shapes):
        findings.add(obj, "Its shape keys are applied, since its modifiers give each of them other faces.")
        shapes = []
        for key, (value, is_muted) in zip(keys, weights):
            key.value, key.mute = value, is_muted

    def deformed(arrays: MeshArrays, mesh: Mesh) -> MeshArrays:
        morphs = [
            Morph(key.name, each.positions - arrays.positions, each.normals)
            for key, each in zip(keys, shapes)
        ]
        arrays = arrays._replace(morphs=morphs)
        return deformation.with_skin(arrays, deformation.memberships(mesh), binding) if binding else arrays

    surface = SurfaceReader(Cache(), MaterialReader(Findings())).evaluated(
        _evaluated(obj), obj.data, deformed
    )
    # Another request may have the same mesh.
    for key, (value, is_muted) in zip(keys, weights):
        key.value, key.mute = value, is_muted
    return Result(surface, tuple(findings))
