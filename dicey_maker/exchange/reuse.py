"""After a file is loaded, swaps what it brought for equal data that was already there."""

from collections.abc import Collection

import bpy
from bpy.types import ID, Mesh

from ..rules import names
from ..scene.columns import having
from ..scene.datablocks import Arrivals
from . import fingerprints
from .steps import finish

# Users come after what they use, so that by their turn they point at the same things as their twins.
SHARED_BY_COPIES = ("fonts", "sounds", "images", "textures", "node_groups")
SHARED_BY_INSTANCES = (*SHARED_BY_COPIES, "materials", "actions", "meshes", "curves", "armatures")


def _likeness(block: ID) -> object:
    """What twins have in common that is quick to find."""
    return names.stem(block.name), len(block.loops) if isinstance(block, Mesh) else 0


def swap_for_twins(arrivals: Arrivals, kinds: Collection[str]) -> None:
    new = set(arrivals.blocks())
    for kind in kinds:
        # A node group can use another, which may only become a twin in a later round.
        while _swap(kind, new) and kind == "node_groups":
            pass


def _swap(kind: str, new: set[ID]) -> bool:
    blocks = getattr(bpy.data, kind)[:]
    if not (fresh := [block for block in blocks if block in new and not block.library]):
        return False
    prints, wanted = fingerprints.Fingerprints(), set(map(_likeness, fresh))
    # Only an object can tell that its mesh has vertex groups.
    users = having("vertex_groups", bpy.data.objects) if kind == "meshes" else []
    groups = {obj.data: tuple(obj.vertex_groups.keys()) for obj in users}

    def identity(block: ID) -> object:
        weights = (groups[block], *finish(fingerprints.weights(block))) if block in groups else ()
        return _likeness(block), finish(prints.content(block)), weights

    known = {
        identity(block): block
        for block in reversed(blocks)
        if block not in new and not block.library and _likeness(block) in wanted
    }
    twins = {block: known.get(identity(block)) for block in fresh} if known else {}
    spare = [block for block, twin in twins.items() if twin]
    for block in spare:
        block.user_remap(twins[block])
    new.difference_update(spare)
    bpy.data.batch_remove(spare)
    return bool(spare)
