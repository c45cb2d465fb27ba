"""Finds the datablocks of an export that can move, and says what of their motion no file can hold."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

import bpy
import numpy as np
from bpy.types import ID, Key, Object

from ...rules import hierarchy, matrices
from ...rules.findings import Findings
from ...scene.data import references
from ...scene.quirks.columns import Columns, numbered
from ...scene.transforms import bounds, channels
from ...scene.transforms.spaces import Spaces, oddly_parented, parent_of
from .. import aimed
from .clips import Planner
from .playback import holder_of
from .skeletons import Skeleton
from .targets import Tolerance

# In meters: how far one node's keys may put a vertex from where Blender has it. A chain of nodes shares it.
TOLERANCE = 6e-4
_LEAST_REACH, _REACH_OF_AIMED = 0.25, 4
_WRITTEN = (*channels.TRANSFORMS, "pose.", "constraints", "[")


def has_animation(block: ID | None) -> bool:
    return bool(block and holder_of(block).animation_data)


def follows(owner: ID, skeletons: Mapping[Object, Skeleton]) -> bool:
    """Whether more than its own keys can move it."""
    drivers = [curve for _, holder in references.driven_in(owner) for curve in holder.animation_data.drivers]
    if not isinstance(owner, Object):
        return bool(drivers)
    is_carried = owner.parent and owner.parent_type not in ("BONE", "ARMATURE") and oddly_parented(owner)
    is_driven = any(curve.data_path.startswith(_WRITTEN) for curve in drivers)
    return bool(
        is_carried or is_driven or owner.constraints or (owner.pose and not skeletons[owner].is_plain)
    )


def needs_sampling(owner: ID, planner: Planner) -> bool:
    """For one that follows nothing: whether its keys are more than plain curves of its own channels."""
    own = planner.playback(owner)
    if own.composition or not isinstance(owner, Object | Key):
        return True
    paths = (path for take in own.takes for path in planner.curves(take.action, take.slot).paths)
    return any(path.startswith("delta_") or path.endswith(("rotation_mode", ".mute")) for path in paths)


def tolerances(
    objects: Sequence[Object],
    moving: Collection[Object],
    skeletons: Mapping[Object, Skeleton],
    spaces: Spaces,
    meters: float,
) -> dict[Object, Tolerance]:
    """The farther an object's contents reach, the finer its turns must be. Few steps keep a cached clip good."""
    children = hierarchy.children_of(spaces.parented, parent_of)
    families = [hierarchy.with_descendants([obj], children) for obj in objects]
    everyone = list(dict.fromkeys(member for family in families for member in family))
    corners, row = bounds.corners(everyone, columns := Columns(everyone)), numbered(everyone)
    worlds = columns.matrices("matrix_world")
    sizes = np.maximum(
        matrices.scales(spaces.parent_worlds[spaces.rows(objects)]).max(axis=1),
        matrices.scales(worlds[[row[obj] for obj in objects]]).max(axis=1),
    )
    found = {}
    for obj, family, size in zip(objects, families, sizes.tolist()):
        points = corners[[row[member] for member in family]].reshape(-1, 3) - worlds[row[obj], :3, 3]
        reach = max(
            np.sqrt(np.square(points).sum(axis=1).max()) * meters,
            _REACH_OF_AIMED if obj.type in aimed.TYPES else _LEAST_REACH,
        )
        chain = [*hierarchy.with_ancestors([obj], parent_of)[1:], *family]
        # Errors add up by their squares, and down a chain of bones each has less to swing.
        links = sum(
            1 + (skeletons[each].depth / 3 if each in skeletons else 0)
            for each in chain
            if each in moving or each == obj
        )
        share = TOLERANCE / math.sqrt(min(links, 64))
        found[obj] = Tolerance(
            *(
                2 ** (math.floor(2 * math.log2(share / each)) / 2) if math.isfinite(each) else share
                for each in (max(size, 1), reach)
            )
        )
    return found


def note_losses(
    objects: Iterable[Object], owners: Iterable[ID], planner: Planner, findings: Findings
) -> None:
    for obj in objects:
        own = planner.playback(obj)
        paths = [path for take in own.takes for path in planner.curves(take.action, take.slot).paths]
        if any(not path.startswith(_WRITTEN) for path in paths):
            findings.add(
                obj,
                "A keyed setting other than its transform is not animated in the file, which has this frame's result.",
            )
    for tree in filter(has_animation, bpy.data.node_groups):
        if tree.type == "GEOMETRY" and tree.users and tree.animation_data.action:
            findings.add(
                tree, "Its keyed values are not animated in the file, which has this frame's result."
            )
    for block in owners:
        drivers = (
            curve.driver
            for _, holder in references.driven_in(block)
            for curve in holder.animation_data.drivers
        )
        if any(driver.type == "SCRIPTED" and not driver.is_simple_expression for driver in drivers):
            findings.add(block, "A driver that needs Python is not baked: scripts do not run in the worker.")
