"""The cast: objects that move or deform. Blender's exporter writes their rigs and animation in the worker."""

from collections.abc import Sequence

import bpy
from bpy.types import Action, Material, Object

from ..gltf.parts import present
from ..gltf.performance import Performance
from ..gltf.splice import Donor
from ..rules import hierarchy, matrices
from ..scene import channels, shading, versions
from ..scene.spaces import Spaces, parent_of
from . import extras, losses, optics
from .run import Run
from .steps import Steps
from .surfaces import possible_materials
from .survey import armatures_of
from .worker import rigs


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
) -> Steps[tuple[dict[Object, int], Performance]]:
    """The number of each member of the cast, and what they do.

    The `animated` objects have animation data, and those `with_mesh` take their meshes from the cast too.
    """
    armatures = [obj for obj in objects if obj.type == "ARMATURE"] if bpy.data.armatures else []
    movers = list(dict.fromkeys([*armatures, *filter(channels.is_animated, animated)]))
    if not movers and not with_mesh:
        return {}, Performance.empty()
    on_bones = [obj for obj in spaces.parented if obj.parent_type == "BONE"]
    members = hierarchy.with_ancestors([*movers, *with_mesh, *on_bones], parent_of)
    members.sort(key=lambda obj: obj.name_full)
    actions = spare_actions(members)
    _, blocks = yield from run.fingerprints.of([*members, *actions], with_materials=bool(with_mesh))
    job = rigs.Job(
        members, list(with_mesh), _mis_sampled(movers, spaces), _placeless(members, blocks), actions
    )
    digest = run.fingerprints.digest(blocks, job.placeless)
    roles = tuple(tuple(obj in group for obj in members) for group in map(set, (with_mesh, job.freed)))
    key = ("cast", digest, roles, run.worker.settings)
    if key not in run.cache:
        answer = yield from run.worker.call("Exporting rigs and animation", rigs.export, job, blocks)
        donor = Donor(*answer.load())
        run.cache[key] = yield from _performance(donor, job, run)
    performance = run.cache[key]
    _note_losses(job, performance, blocks, run)
    return {obj: number for number, obj in enumerate(members)}, performance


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
        if obj.type != "ARMATURE" and (is_stretched or obj.parent.type in optics.AIMED_TYPES)
    ]


def _placeless(members: Sequence[Object], blocks: Sequence[bpy.types.ID]) -> list[Object]:
    """The roots whose place has no bearing on the performance, so that moving one needs no worker."""

    def root(obj: Object) -> Object:
        return hierarchy.with_ancestors([obj], parent_of)[-1]

    objects = [block for block in blocks if isinstance(block, Object)]
    bones = [bone for obj in objects if obj.pose for bone in obj.pose.bones]
    is_tangled = (
        any(owner.constraints for owner in (*objects, *bones))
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
    return [
        action
        for action in bpy.data.actions
        if any(curve.data_path.startswith("pose.bones") for curve in versions.curves(action))
    ]


def _performance(donor: Donor, job: rigs.Job, run: Run) -> Steps[Performance]:
    """Add the extras, which only this Blender can tell from other add-ons' settings, and cut the parts."""
    document = donor.document
    materials = {m.name: m for obj in job.with_mesh for m in possible_materials(obj)}
    owners = [(entry, materials.get(entry.get("name"))) for entry in document.get("materials", ())]
    owners += [
        (entry, bpy.data.actions.get(entry.get("name", ""))) for entry in document.get("animations", ())
    ]
    freed = {job.members.index(obj) for obj in job.freed}
    performance = Performance(donor, rigs.MEMBER, freed)
    for number, index in performance.node_of.items():
        obj, node = job.members[number], document["nodes"][index]
        if "mesh" in node:
            owners.append((document["meshes"][node["mesh"]], obj.data))
        if obj.pose:
            joints = [document["nodes"][joint] for joint, _ in performance.joints(index)]
            owners += [(joint, obj.pose.bones.get(joint.get("name", ""))) for joint in joints]
    for entry, owner in owners:
        entry.update(present(extras=extras.of_data(owner, run.notes) | entry.get("extras", {})))
    for _ in performance.cut():
        yield run.worker.progress
    return performance


def _note_losses(job: rigs.Job, performance: Performance, blocks: Sequence[bpy.types.ID], run: Run) -> None:
    for number, obj in enumerate(job.members):
        if obj in job.with_mesh:
            for material in possible_materials(obj):
                losses.of_material(material, run.notes)
            keys = obj.data.shape_keys
            if keys and len(keys.key_blocks) > 1 and not performance.has_morphs(number):
                run.notes.add(obj, "Its shape keys are left out, since its modifiers are applied.")
    for block in blocks:
        animation = getattr(block, "animation_data", None)
        drivers = [curve.driver for curve in animation.drivers] if animation else []
        if any(driver.type == "SCRIPTED" and not driver.is_simple_expression for driver in drivers):
            run.notes.add(block, "A driver that needs Python is not baked: scripts do not run in the worker.")
