"""Duplicate: copies of whole branches that point at each other as the originals do."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object

from ...rules import hierarchy, matrices
from ...rules.matrices import Floats
from ..data import collection_tree, dependencies, twins
from ..quirks.columns import having
from ..storage import stored
from ..things import seats
from ..transforms import channels
from ..transforms.locating import located, motion_frames
from ..transforms.spaces import children_in, parent_of
from . import hiding, selection
from .outcome import Outcome


def branches(objects: Sequence[Object]) -> tuple[list[Object], list[Object], int]:
    """The roots, the roots followed by their descendants, and how many linked objects were skipped."""
    local, skipped = stored.editable(objects)
    roots = hierarchy.roots(local, parent_of)
    return roots, hierarchy.with_descendants(roots, children_in(bpy.context.scene)), skipped


def shift(roots: Sequence[Object], offset: Floats) -> None:
    """Move new objects in world space. Their locks do not count, and keyed ones take it as a delta."""
    if having("constraints", roots):
        bpy.context.view_layer.update()
    frames = motion_frames(located(roots))[: len(roots)]
    for obj, step in zip(roots, (matrices.inverses(frames)[:, :3, :3] @ offset).tolist()):
        channel = obj.delta_location if channels.is_keyed(obj, ("location",)) else obj.location
        channel[:] = [value + change for value, change in zip(channel, step)]


def duplicate(objects: Sequence[Object], step: float, linked: bool = False) -> tuple[list[Object], Outcome]:
    """The copies stand `step` aside along X, and become the selection."""
    view_layer = bpy.context.view_layer
    roots, members, skipped = branches(objects)
    homes, primary = collection_tree.homes(bpy.context.scene), selection.primary(view_layer)
    bundle, family = dependencies.bundle(members), set(members)
    # A prefab's operands hang on its root, outside the scene.
    hangers = [obj for obj in bundle.operands if obj.parent in family]
    made = twins.copy_all([*members, *hangers], bundle.bound_to([*members, *hangers]), linked)
    for holder in collection_tree.of_scene(bpy.context.scene):
        for child in [child for child in holder.children if child in made and holder not in made]:
            (holder if collection_tree.is_editable(holder) else collection_tree.active()).children.link(
                made[child]
            )
    for obj in members:
        # Where its collection was copied too, the copy is in that one already.
        for home in list(filter(collection_tree.is_editable, homes.get(obj, ()))) or [
            collection_tree.active()
        ]:
            if home not in made:
                home.objects.link(made[obj])
    copied = [made[obj] for obj in members]
    shift([made[root] for root in roots], np.array([step, 0, 0]))
    seats.number_apart(copied)
    hiding.set_eyes([made[obj] for obj in hiding.hidden_among(members)], True)
    selection.replace(view_layer, [made[obj] for obj in objects if obj in made], made.get(primary))
    return copied, Outcome(len(copied), skipped)
