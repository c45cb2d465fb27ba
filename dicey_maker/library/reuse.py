"""After a file is loaded, swaps what it brought for equal data that was already there."""

from collections.abc import Collection, Iterable

import bpy
from bpy.types import ID, Mesh, Object

from ..rules import names
from ..scene.data.datablocks import Arrivals
from .contents import Contents

SHARED_BY_COPIES = ("fonts", "sounds", "images", "textures", "node_groups")
SHARED_BY_INSTANCES = (
    *SHARED_BY_COPIES,
    "materials",
    "actions",
    "meshes",
    "curves",
    "armatures",
    "particles",
)


def _likeness(block: ID) -> object:
    """What twins have in common that is quick to find."""
    return names.stem(block.name), len(block.loops) if isinstance(block, Mesh) else 0


def swap_for_twins(arrivals: Arrivals, kinds: Collection[str], objects: Iterable[Object]) -> None:
    """What points at the `objects` is theirs alone, and has no twin."""
    new = set(arrivals.blocks())
    contents, twins = Contents({obj: obj.name for obj in objects}), {}
    in_scenes = {each for scene in bpy.data.scenes for each in scene.collection.children_recursive}
    for kind in (*kinds, "collections"):
        local = [block for block in getattr(bpy.data, kind) if not block.library and block not in in_scenes]
        fresh = [block for block in local if block in new]
        wanted = set(map(_likeness, fresh))
        older = (
            [block for block in reversed(local) if block not in new and _likeness(block) in wanted]
            if fresh
            else []
        )
        known = {(_likeness(block), contents.of(block)): block for block in older}
        twins |= {block: known.get((_likeness(block), contents.of(block))) for block in fresh if known}
    spare = [block for block, twin in twins.items() if twin]
    for block in spare:
        block.user_remap(twins[block])
    bpy.data.batch_remove(spare)
