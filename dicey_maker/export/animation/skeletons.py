"""Which bones go into the file, and which meshes hang on them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from bpy.types import Object

from ...gltf.nodes import AIM
from ...rules import hierarchy, matrices
from ...rules.findings import Cause, Findings, Severity
from ...rules.matrices import Floats
from ...scene.quirks import columns
from ...scene.transforms.extents import SURFACE_TYPES
from ...scene.transforms.spaces import Spaces, parent_of
from ..geometry.deformation import Binding

if TYPE_CHECKING:
    from ..objects import ExportedObjects

_APPROXIMATE = Cause("skin-differs", Severity.INFO)


def modifier_of(obj: Object) -> Any:
    return next((m for m in obj.modifiers if m.type == "ARMATURE" and m.object and m.show_viewport), None)


def armature_of(obj: Object) -> Object | None:
    """The armature that deforms the object."""
    found = (
        modifier.object if (modifier := modifier_of(obj)) else obj.parent_type == "ARMATURE" and obj.parent
    )
    return found if found and found.type == "ARMATURE" and obj.type in SURFACE_TYPES else None


class Skeleton:
    """The bones of an armature that the game needs, parents first. `parents` has indices, or -1."""

    def __init__(self, armature: Object, carriers: set[str]) -> None:
        """`carriers` are the bones that objects hang on."""
        self.armature, posed = armature, armature.pose.bones[:] if armature.pose else []
        self.is_constrained = any(bone.constraints for bone in posed)
        idle = _controls(posed) - carriers if self.is_constrained else set()
        tops = [bone for bone in posed if not bone.parent]
        in_order = hierarchy.with_descendants(tops, hierarchy.children_of(posed, parent_of))
        self.bones = [bone for bone in in_order if bone.name not in idle]
        self.names = [bone.name for bone in self.bones]
        self.index = dict(zip(self.names, range(len(self.names))))
        above = hierarchy.nearest_ancestors(self.bones, parent_of, lambda bone: bone.name in self.index)
        self.parents = [self.index[parent.name] if parent else -1 for parent in above.values()]

    @cached_property
    def rests(self) -> Floats:
        bones = self.armature.data.bones
        return columns.as_matrices(columns.array(bones, "matrix_local", 16))[
            list(map(bones.find, self.names))
        ]

    @cached_property
    def depth(self) -> int:
        depths: list[int] = []
        for parent in self.parents:
            depths.append(1 + (depths[parent] if parent >= 0 else 0))
        return max(depths, default=0)

    @cached_property
    def is_plain(self) -> bool:
        """Whether each bone is simply its parent, its rest and its own channels."""
        data = self.armature.data
        return (
            not self.is_constrained
            and data.pose_position == "POSE"
            and all(
                bone.use_local_location
                and (not bone.parent or (bone.use_inherit_rotation and bone.inherit_scale == "FULL"))
                for bone in data.bones
            )
        )

    def inverse_binds(self, mesh_in_armature: Floats) -> Floats:
        """A joint is aimed, so that it keeps Y along the bone. After the joints comes the neutral one."""
        return (
            np.concatenate([matrices.inverses(self.rests @ AIM), matrices.identities(1)]) @ mesh_in_armature
        )


def _controls(posed: list[Any]) -> set[str]:
    """The bones that only serve the rig. One that deforms nothing and merely rides along may be a socket."""
    constraints = [constraint for bone in posed for constraint in bone.constraints]
    aims = [*constraints, *(target for each in constraints for target in getattr(each, "targets", ()))]
    targets = {getattr(aim, name, "") for aim in aims for name in ("subtarget", "pole_subtarget")}
    return {
        bone.name
        for bone in posed
        if not bone.bone.use_deform
        and (
            bone.constraints
            or bone.custom_shape
            or bone.name in targets
            or (bone.parent and not bone.parent.bone.use_deform)
        )
    }


class Skins:
    """The skeleton of each armature in an export, and the binding of each object that one deforms."""

    def __init__(self, exported: "ExportedObjects", spaces: Spaces, findings: Findings) -> None:
        armatures = [obj for obj in exported.objects if obj.type == "ARMATURE"] if bpy.data.armatures else []
        children = spaces.parented if armatures else []
        self.on_bones = [
            obj
            for obj in children
            if obj.parent_type == "BONE" and obj.parent_bone in getattr(obj.parent.data, "bones", ())
        ]
        carried = hierarchy.children_of(self.on_bones, parent_of)
        self.skeletons = {
            each: Skeleton(each, {obj.parent_bone for obj in carried.get(each, ())}) for each in armatures
        }
        candidates = {*exported.with_modifiers, *children} if armatures else set()
        shown = filter(candidates.__contains__, exported.shown) if candidates else ()
        self.armatures = {obj: armature for obj in shown if (armature := armature_of(obj)) in self.skeletons}
        self.bindings = {
            obj: self._binding(obj, self.skeletons[each], findings) for obj, each in self.armatures.items()
        }
        for armature in dict.fromkeys(self.armatures.values()):
            if any(bone.use_deform and bone.bbone_segments > 1 for bone in armature.data.bones):
                findings.add(
                    armature, "A game's bones do not bend, so its Bendy Bones are straight.", _APPROXIMATE
                )

    @staticmethod
    def _binding(obj: Object, skeleton: Skeleton, findings: Findings) -> Binding:
        bones, modifier = skeleton.armature.data.bones, modifier_of(obj)
        groups = obj.vertex_groups.keys() if not modifier or modifier.use_vertex_groups else []
        joints = tuple(
            skeleton.index[name] if name in bones and bones[name].use_deform else -1 for name in groups
        )
        if not modifier:
            return Binding(joints, len(skeleton.bones))
        later = [
            each for each in obj.modifiers[obj.modifiers.find(modifier.name) + 1 :] if each.show_viewport
        ]
        if modifier.use_bone_envelopes or any(each.type == "ARMATURE" and each.object for each in later):
            findings.add(
                obj, "A game skins by the vertex groups of one armature: not by envelopes, nor twice."
            )
        elif modifier.use_deform_preserve_volume:
            findings.add(
                obj,
                "A game skins without Preserve Volume, so joints are thinner where they bend.",
                _APPROXIMATE,
            )
        return Binding(
            joints,
            len(skeleton.bones),
            obj.vertex_groups.find(modifier.vertex_group),
            modifier.invert_vertex_group,
        )
