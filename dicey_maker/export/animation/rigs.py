"""The cast: objects that move or deform. Blender's exporter writes their rigs and animation in the worker."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import bpy
from bpy.types import Action, Material, Object

from ...gamedata import custom_properties
from ...gltf.elements import present
from ...gltf.splice import Donor
from ...rules import hierarchy, matrices
from ...rules.steps import Progress, Steps
from ...scene.data import shading
from ...scene.data.dependencies import Uses
from ...scene.quirks import versions
from ...scene.storage import trash_records
from ...scene.transforms import channels
from ...scene.transforms.spaces import Spaces, parent_of
from .. import aimed, unsupported
from ..cache import jobs
from ..cache.jobs import Job
from ..geometry.surfaces import possible_materials
from ..objects import armatures_of
from ..run import Run
from .splicing import Spliced

MEMBER = "dicey_member"


@dataclass(frozen=True)
class Rigs:
    """`with_mesh` need their meshes too. `freed` are sampled without their parents, and `placeless` at the
    origin. `actions` are clips that nothing plays at the moment."""

    members: list[Object]
    with_mesh: list[Object]
    freed: list[Object]
    placeless: list[Object]
    actions: list[Action]


def deforms(obj: Object) -> bool:
    """Whether the game has to deform the object's mesh, by bones or by shape keys."""
    keys = obj.data.shape_keys
    return bool((keys and len(keys.key_blocks) > 1) or armatures_of(obj))


def reshapes_mesh(material: Material | None) -> bool:
    """Whether Blender's exporter changes the mesh for this material: UDIM tiles, or UVs from an attribute."""
    return material is not None and bool(shading.uv_attribute_nodes(material) or shading.has_tiles(material))


def perform(
    objects: Sequence[Object],
    animated: Sequence[Object],
    with_mesh: Sequence[Object],
    spaces: Spaces,
    run: Run,
) -> Steps[tuple[dict[Object, int], Spliced]]:
    """The number of each member of the cast, and what they do.

    The `animated` objects have animation data, and those `with_mesh` take their meshes from the cast too.
    """
    armatures = [obj for obj in objects if obj.type == "ARMATURE"] if bpy.data.armatures else []
    movers = list(dict.fromkeys([*armatures, *filter(channels.is_animated, animated)]))
    if not movers and not with_mesh:
        return {}, Spliced.empty()
    on_bones = [obj for obj in spaces.parented if obj.parent_type == "BONE"]
    members = hierarchy.with_ancestors([*movers, *with_mesh, *on_bones], parent_of)
    members.sort(key=lambda obj: obj.name_full)
    actions = spare_actions(members)
    blocks = yield from run.fingerprints.used_by([*members, *actions], with_materials=bool(with_mesh))
    job = Rigs(members, list(with_mesh), _mis_sampled(movers, spaces), _placeless(members, blocks), actions)
    wanted = Job(job, [*members, *actions], placeless=job.placeless, with_materials=bool(with_mesh))
    ((document, buffer),) = yield from jobs.results("rigs", "Exporting rigs and animation", [wanted], run)
    spliced = yield from _performance(Donor(copy.deepcopy(document), buffer), job, run)
    _note_losses(job, spliced, blocks, run)
    return {obj: number for number, obj in enumerate(members)}, spliced


def _mis_sampled(movers: Sequence[Object], spaces: Spaces) -> list[Object]:
    """Animated children that Blender's exporter gets wrong: those of a stretched parent, a light or a camera."""
    rows = [row for row in spaces.rows(movers) if spaces.parents[row] >= 0 and row not in spaces.evaluated]
    stretched = matrices.stretched(spaces.parent_worlds[rows]) | matrices.stretched(
        spaces.parent_inverses[rows]
    )
    children = [spaces.objects[row] for row in rows]
    return [
        obj
        for obj, is_stretched in zip(children, stretched)
        if obj.type != "ARMATURE" and (is_stretched or obj.parent.type in aimed.TYPES)
    ]


def _placeless(members: Sequence[Object], blocks: Sequence[bpy.types.ID]) -> list[Object]:
    """The roots whose place has no bearing on the spliced, so that moving one needs no worker."""

    def root(obj: Object) -> Object:
        return hierarchy.with_ancestors([obj], parent_of)[-1]

    objects = [block for block in blocks if isinstance(block, Object)]
    bones = [bone for obj in objects if obj.pose for bone in obj.pose.bones]
    is_tangled = (
        any(owner.constraints for owner in objects)
        or any(bone.constraints for bone in bones)
        or any(getattr(block, "animation_data", None) and block.animation_data.drivers for block in blocks)
        or any(
            m.type != "ARMATURE" or root(m.object or obj) != root(obj)
            for obj in objects
            for m in obj.modifiers
        )
    )
    return [] if is_tangled else [obj for obj in members if not obj.parent and not channels.is_keyed(obj)]


def spare_actions(members: Sequence[Object]) -> list[Action]:
    """With one armature, every pose action in the file is one of its clips, assigned or not."""
    if sum(obj.type == "ARMATURE" for obj in members) != 1:
        return []
    trashed = Uses().closure(gone) if (gone := trash_records.held()) else []
    return [
        action
        for action in bpy.data.actions
        if action not in trashed
        and any(curve.data_path.startswith("pose.bones") for curve in versions.curves(action))
    ]


def _performance(donor: Donor, job: Rigs, run: Run) -> Steps[Spliced]:
    """Add the extras, which only this Blender can tell from other add-ons' settings, and cut the parts."""
    document = donor.document
    materials = {m.name: m for obj in job.with_mesh for m in possible_materials(obj)}
    owners = [(entry, materials.get(entry.get("name"))) for entry in document.get("materials", ())]
    owners += [
        (entry, bpy.data.actions.get(entry.get("name", ""))) for entry in document.get("animations", ())
    ]
    freed = {job.members.index(obj) for obj in job.freed}
    spliced = Spliced(donor, MEMBER, freed)
    for number, index in spliced.node_of.items():
        obj, node = job.members[number], document["nodes"][index]
        if "mesh" in node:
            owners.append((document["meshes"][node["mesh"]], obj.data))
        if obj.pose:
            joints = [document["nodes"][joint] for joint, _ in spliced.joints(index)]
            owners += [(joint, obj.pose.bones.get(joint.get("name", ""))) for joint in joints]
    for entry, owner in owners:
        entry.update(present(extras=custom_properties.of(owner, run.findings) | entry.get("extras", {})))
    for _ in spliced.cut():
        yield Progress("Reading animation", 0.8)
    return spliced


def _note_losses(job: Rigs, spliced: Spliced, blocks: Sequence[bpy.types.ID], run: Run) -> None:
    for number, obj in enumerate(job.members):
        if obj in job.with_mesh:
            for material in possible_materials(obj):
                unsupported.of_material(material, run.findings)
            keys = obj.data.shape_keys
            if keys and len(keys.key_blocks) > 1 and not spliced.has_morphs(number):
                run.findings.add(obj, "Its shape keys are left out, since its modifiers are applied.")
    for block in blocks:
        animation = getattr(block, "animation_data", None)
        drivers = [curve.driver for curve in animation.drivers] if animation else []
        if any(driver.type == "SCRIPTED" and not driver.is_simple_expression for driver in drivers):
            run.findings.add(
                block, "A driver that needs Python is not baked: scripts do not run in the worker."
            )
