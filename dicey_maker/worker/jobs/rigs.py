"""Exports skins, shape keys and animation in the worker."""

from typing import Any

import bpy
from bpy.types import Object

from ...export.animation.rigs import MEMBER, Rigs
from ...export.geometry.surfaces import possible_materials
from ...gltf.elements import Json
from ...rules.steps import Progress, Steps
from ...scene.data import shading
from ...scene.quirks.columns import array
from ...scene.transforms import channels
from ..messages import Result
from . import bundled, stage


class _Hooks:
    def __init__(self, job: Rigs) -> None:
        self._numbers = {obj: number for number, obj in enumerate(job.members)}
        self._with_mesh = set(job.with_mesh)

    def gather_node_mesh_hook(self, choice: Any, obj: Object, _settings: Json) -> None:
        choice.export_mesh = obj in self._with_mesh

    def gather_node_hook(self, node: Any, obj: Object, _settings: Json) -> None:
        if obj in self._numbers:
            node.extras = {MEMBER: self._numbers[obj]}


def run(jobs: list[Rigs]) -> Steps[list[Result]]:
    yield Progress("Exporting rigs and animation", 0.1)
    return [Result(_export(job)) for job in jobs]


def _export(job: Rigs) -> tuple[Json, bytes]:
    for obj in job.members:
        # Instances are laid out on the artist's side.
        obj.instance_type = "NONE"
        if obj.type == "LIGHT":
            # Only its motion is wanted, and Blender's exporter can fail on a light's nodes.
            obj.data = bpy.data.lights.new("stand-in", "POINT")
        if obj.parent and obj.parent_type == "ARMATURE":
            _deform_by_modifier(obj)
        for modifier in obj.modifiers:
            if modifier.type == "PARTICLE_SYSTEM":
                modifier.show_viewport = False
            elif modifier.type == "ARMATURE" and not modifier.show_viewport:
                modifier.object = None
    for obj in job.with_mesh:
        _weigh_shape_keys(obj)
        if any(shading.used_nodes(material, ("TEX_IMAGE",)) for material in possible_materials(obj)):
            bundled.ensure_uvs(obj.data)
    for obj in job.freed:
        obj.parent = None
    for obj in job.placeless:
        channels.reset(obj)
    stage.show(job.members)
    for obj in job.with_mesh:
        _supply_uv_attributes(obj)
    return bundled.export(
        _Hooks(job),
        export_apply=True,
        export_cameras=True,
        export_lights=True,
        export_rest_position_armature=False,
        export_tangents=any(map(needs_tangents, job.with_mesh)),
    )


def _deform_by_modifier(obj: Object) -> None:
    """Blender's exporter sees a skin only in a modifier."""
    inverse = obj.matrix_parent_inverse.copy()
    obj.parent_type = "OBJECT"
    obj.matrix_parent_inverse = inverse
    obj.modifiers.new("Armature", "ARMATURE").object = obj.parent


def _weigh_shape_keys(obj: Object) -> None:
    """Blender's exporter overlooks a shape key's vertex group, so the weights go into the offsets."""
    keys = obj.data.shape_keys.key_blocks[:] if obj.data.shape_keys else []
    if not any(key.vertex_group for key in keys):
        return
    points = {key: array(key.data, "co", 3) for key in keys}
    for key in keys[1:]:
        offsets = points[key] - points[key.relative_key]
        if group := obj.vertex_groups.get(key.vertex_group):
            shares = (
                (each.weight for each in v.groups if each.group == group.index) for v in obj.data.vertices
            )
            offsets *= [[sum(share)] for share in shares]
        key.data.foreach_set("co", (points[keys[0]] + offsets).ravel())
        key.relative_key, key.vertex_group = keys[0], ""


def _supply_uv_attributes(obj: Object) -> None:
    """Blender's exporter fails on UVs from an attribute that the mesh lacks, where Blender itself reads zeros."""
    for node in {node for each in possible_materials(obj) for node in shading.uv_attribute_nodes(each)}:
        if node.attribute_name and not _has_attribute(obj, node.attribute_name):
            obj.data.attributes.new(node.attribute_name, "FLOAT2", "CORNER")
            obj.data.update()
        # Geometry Nodes may have thrown it away again.
        if not _has_attribute(obj, node.attribute_name):
            node.id_data.nodes.remove(node)


def _has_attribute(obj: Object, name: str) -> bool:
    return name in obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.attributes


def needs_tangents(obj: Object) -> bool:
    return any(shading.tangent_uv(material) is not None for material in possible_materials(obj))
