"""After a file is loaded, swaps what it brought for equal data that was already there."""

from collections.abc import Collection

import bpy
from bpy.types import ID, Mesh

from ..rules import names
from ..scene.datablocks import Arrivals
from .fingerprints import Fingerprints
from .steps import finish

# Users come after what they use, so that by their turn they point at the same things as their twins.
SHARED_BY_COPIES = ("images", "textures", "node_groups")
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
    prints, wanted = Fingerprints(), set(map(_likeness, fresh))
    known = {
        (_likeness(block), finish(prints.content(block))): block
        for block in reversed(blocks)
        if block not in new and not block.library and _likeness(block) in wanted
    }
    twins = (
        {block: known.get((_likeness(block), finish(prints.content(block)))) for block in fresh}
        if known
        else {}
    )
    spare = [block for block, twin in twins.items() if twin]
    for block in spare:
        block.user_remap(twins[block])
    new.difference_update(spare)
    bpy.data.batch_remove(spare)
    return bool(spare)
