"""Duplicate: copies of whole branches that point at each other as the originals do."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import ID, Object

from ..rules import hierarchy, matrices
from ..rules.matrices import Floats
from . import channels, folders, hiding, references, seats, selection, stored
from .columns import having
from .locating import located
from .outcome import Outcome
from .spaces import children_in, parent_of


def branches(objects: Sequence[Object]) -> tuple[list[Object], list[Object], int]:
    """The roots, the roots followed by their descendants, and how many linked objects were skipped."""
    local, skipped = stored.editable(objects)
    roots = hierarchy.roots(local, parent_of)
    return roots, hierarchy.with_descendants(roots, children_in(bpy.context.scene)), skipped


def _copy(block: ID) -> ID:
    """The copy of an override is plain local data. As an override, it would belong to no hierarchy."""
    copy = block.copy()
    if copy.override_library:
        edits = stored.override_edits(copy) if isinstance(copy, Object) else {}
        copy = copy.make_local(clear_liboverride=True)
        for key, value in edits.items():
            stored.write(copy, key, value)
    return copy


def copy_branches(
    members: Sequence[Object], linked: bool, finder: references.Finder | None = None
) -> dict[Object, Object]:
    """A copy of each member, in no collection yet. `linked` copies share their meshes and materials."""
    twins: dict[ID, ID] = {obj: _copy(obj) for obj in members}

    def twin(block: ID | None) -> ID | None:
        if block and block not in twins:
            twins[block] = _copy(block)
        return block and twins[block]

    for obj in members:
        copy = twins[obj]
        if obj.parent in twins:
            # Setting the parent resets the inverse.
            copy.parent, copy.matrix_parent_inverse = twins[obj.parent], obj.matrix_parent_inverse
        if not linked and obj.data and obj.type != "EMPTY":
            copy.data = twin(obj.data)
            for slot, original in zip(copy.material_slots, obj.material_slots):
                # Setting one walks every object in the file, and copies that share a mesh share its slots.
                if slot.material != (material := twin(original.material)):
                    slot.material = material
    references.redirect(twins.values(), twins, finder)
    return {obj: twins[obj] for obj in members}


def shift(roots: Sequence[Object], offset: Floats) -> None:
    """Move new objects in world space. Their locks do not count, and keyed ones take it as a delta."""
    if having("constraints", roots):
        bpy.context.view_layer.update()
    frames = located(roots).motion_frames[: len(roots)]
    for obj, step in zip(roots, (matrices.inverses(frames)[:, :3, :3] @ offset).tolist()):
        channel = obj.delta_location if channels.is_keyed(obj, ("location",)) else obj.location
        channel[:] = [value + change for value, change in zip(channel, step)]


def duplicate(objects: Sequence[Object], step: float, linked: bool = False) -> tuple[list[Object], Outcome]:
    """The copies stand `step` aside along X, and become the selection."""
    view_layer = bpy.context.view_layer
    roots, members, skipped = branches(objects)
    homes, primary = folders.homes(bpy.context.scene), selection.primary(view_layer)
    twins = copy_branches(members, linked)
    for obj, copy in twins.items():
        for home in list(filter(folders.is_editable, homes.get(obj, ()))) or [folders.active()]:
            home.objects.link(copy)
    shift([twins[root] for root in roots], np.array([step, 0, 0]))
    seats.number_apart(list(twins.values()))
    hiding.set_eyes([twins[obj] for obj in hiding.hidden_among(members)], True)
    selection.replace(view_layer, [twins[obj] for obj in objects if obj in twins], twins.get(primary))
    return list(twins.values()), Outcome(len(twins), skipped)
