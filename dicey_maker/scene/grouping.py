"""Group and Ungroup."""

from collections.abc import Sequence

import bpy
from bpy.types import Object

from ..rules import hierarchy, matrices
from ..rules.refusal import Refusal
from . import folders, parenting, selection, stored, trash
from .outcome import Outcome
from .parenting import Mount, Move
from .spaces import Spaces, children_in, parent_of


def group(objects: Sequence[Object], name: str = "Group") -> tuple[Object, Outcome]:
    """A new empty at the roots' centre becomes their parent, and the selection."""
    local, skipped = stored.editable(objects)
    roots = hierarchy.roots(local, parent_of)
    parent = roots[0].parent if len({root.parent for root in roots}) == 1 else None
    mount = Mount.of(roots[0]) if len(set(map(Mount.of, roots))) == 1 else Mount()
    chain = hierarchy.with_ancestors([parent], parent_of) if parent else []
    parenting.check_depth(len(chain) + 1, roots, name)
    spaces = Spaces(roots)
    world = matrices.translation(spaces.worlds[: len(roots), :3, 3].mean(axis=0))
    above = [Move(roots[0], world, parent, spaces.worlds[spaces.row[parent]])] if parent else []
    parenting.check([*above, Move(roots[0], world, roots[0], world)], force=False)

    empty = bpy.data.objects.new(name, None)
    empty.location, empty.empty_display_size = world[:3, 3], 0.5
    folders.beside(roots[0]).objects.link(empty)
    moves = [Move(root, frame, empty, world) for root, frame in zip(roots, spaces.frames)]
    moves += [Move(empty, matrices.identities(1)[0], parent, move.parent_world, mount) for move in above]
    parenting.perform(moves)
    selection.replace(bpy.context.view_layer, [empty], empty)
    return empty, Outcome(len(roots), skipped)


def ungroup(objects: Sequence[Object], force: bool = False) -> Outcome:
    """The children of each group move up, and become the selection."""
    scene, children = bpy.context.scene, children_in(bpy.context.scene)
    groups = [
        obj for obj in objects if obj.type == "EMPTY" and obj in children and not obj.instance_collection
    ]
    if not groups:
        raise Refusal("No group is selected. Select an empty that has children.")
    outcome = trash.delete(groups, force=force)
    # A group with tags, animation or users is worth keeping in the trash; a bare one is not.
    bare = {
        obj
        for entry in scene.dicey_trash[-outcome.changed :]
        if not (
            list((obj := entry.object).keys()) or obj.animation_data or obj.constraints or entry.references
        )
    }
    dissolved = set(groups)
    freed = [child for obj in groups for child in children[obj] if child not in dissolved]
    trash.discard(bare)
    selection.replace(bpy.context.view_layer, freed)
    return outcome
