"""Exports skins, shape keys and animation in the worker."""

from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Action, Object

from ...gltf.parts import Json
from ...scene import channels, shading
from . import bundled

MEMBER = "dicey_member"


@dataclass(frozen=True)
class Job:
    """`with_mesh` need their meshes too. `freed` are sampled without their parents, and `placeless` at the
    origin. `actions` are clips that nothing plays at the moment."""

    members: list[Object]
    with_mesh: list[Object]
    freed: list[Object]
    placeless: list[Object]
    actions: list[Action]


class _Hooks:
    def __init__(self, job: Job) -> None:
        self._numbers = {obj: number for number, obj in enumerate(job.members)}
        self._with_mesh = set(job.with_mesh)

    def gather_node_mesh_hook(self, choice: Any, obj: Object, _settings: Json) -> None:
        choice.export_mesh = obj in self._with_mesh

    def gather_node_hook(self, node: Any, obj: Object, _settings: Json) -> None:
        if obj in self._numbers:
            node.extras = {MEMBER: self._numbers[obj]}


def export(job: Job) -> tuple[Json, bytes]:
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
    for obj in job.freed:
        obj.parent = None
    for obj in job.placeless:
        channels.reset(obj)
    bundled.show(job.members)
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


def needs_tangents(obj: Object) -> bool:
    return any(slot.material and shading.tangent_uv(slot.material) is not None for slot in obj.material_slots)
