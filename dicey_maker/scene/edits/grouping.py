"""Group and Ungroup."""

from collections.abc import Sequence

import bpy
from bpy.types import Object, PropertyGroup

from ...rules import hierarchy, matrices
from ...rules.refusal import Refusal
from ..data import collection_tree
from ..storage import stored
from ..storage.trash_records import trash_of
from ..things import ambient
from ..transforms.locating import located
from ..transforms.spaces import children_in, parent_of
from . import parenting, selection, trash
from .outcome import Outcome
from .parenting import Mount, Move


def group(objects: Sequence[Object], name: str = "Group") -> tuple[Object, Outcome]:
    """A new empty at the roots' center becomes their parent, and the selection."""
    local, skipped = stored.editable(objects)
    roots = hierarchy.roots(local, parent_of)
    parent = roots[0].parent if len({root.parent for root in roots}) == 1 else None
    mount = Mount.of(roots[0]) if len(set(map(Mount.of, roots))) == 1 else Mount()
    chain = hierarchy.with_ancestors([parent], parent_of) if parent else []
    parenting.check_depth(len(chain) + 1, roots, name)
    spaces = located(roots)
    world = matrices.translation(spaces.worlds[: len(roots), :3, 3].mean(axis=0))
    above = [Move(roots[0], world, parent, spaces.worlds[spaces.row[parent]])] if parent else []
    parenting.check([*above, Move(roots[0], world, roots[0], world)], force=False)

    empty = bpy.data.objects.new(name, None)
    empty.location, empty.empty_display_size = world[:3, 3], 0.5
    collection_tree.beside(roots[0]).objects.link(empty)
    moves = [Move(root, frame, empty, world) for root, frame in zip(roots, spaces.frames)]
    moves += [Move(empty, matrices.identities(1)[0], parent, move.parent_world, mount) for move in above]
    parenting.perform(moves)
    selection.replace(bpy.context.view_layer, [empty], empty)
    return empty, Outcome(len(roots), skipped)


def ungroup(objects: Sequence[Object], force: bool = False) -> Outcome:
    """The children of each group move up, and become the selection."""
    scene, children = bpy.context.scene, children_in(bpy.context.scene)
    groups = [obj for obj in objects if obj in children and _is_plain_empty(obj)]
    if not groups:
        raise Refusal("No group is selected. Select a plain empty that has children.")
    outcome = trash.delete(groups, force=force)
    recent = trash_of(scene)[-outcome.changed :]
    # What was deleted earlier finds its way back through these.
    earlier = trash_of(scene)[: -outcome.changed]
    needed = {entry.parent for entry in earlier}
    needed.update(link.foster_parent for entry in earlier for link in entry.children)
    bare = {entry.object for entry in recent if not _is_worth_keeping(entry)} - needed
    dissolved = set(groups)
    freed = [child for obj in groups for child in children[obj] if child not in dissolved]
    trash.discard(bare)
    selection.replace(bpy.context.view_layer, freed)
    return outcome


def _is_plain_empty(obj: Object) -> bool:
    """Other empties are things in their own right: an instance, an image, a force, a joint or a light."""
    is_force = obj.field and obj.field.type != "NONE"
    is_more = obj.instance_collection or obj.data or is_force or obj.rigid_body_constraint
    return obj.type == "EMPTY" and not is_more and not ambient.is_ambient(obj)


def _is_worth_keeping(entry: PropertyGroup) -> bool:
    """Whether a dissolved group had tags, animation or users."""
    obj = entry.object
    return bool(list(obj.keys()) or obj.animation_data or obj.constraints or entry.references)
