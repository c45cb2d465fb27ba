"""Deleting into the trash, and emptying it."""

import json
from collections.abc import Collection as Members
from collections.abc import Sequence

import bpy
from bpy.types import ID, Collection, Object, PropertyGroup, Scene, bpy_prop_collection

from ...rules import hierarchy
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..data import collection_tree, references, relocating
from ..storage import stored, trash_records
from ..storage.trash_records import trash_of
from ..things import seats
from ..transforms.locating import located
from ..transforms.spaces import children_in, parent_of
from . import parenting, selection
from .outcome import Outcome
from .parenting import Mount

# A trashed object gives up its name, so that a new one can have it. Blender files names that sort last fastest.
NAME_MARK = "(trashed "


def delete(
    objects: Sequence[Object], with_children: bool = False, force: bool = False, everywhere: bool = False
) -> Outcome:
    """Children move up to their nearest surviving ancestor, unless they go too. A seat's label always goes.

    Other scenes keep the objects, unless they are to go from `everywhere`.
    """
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    children = children_in(scene)
    objects = list(dict.fromkeys([*objects, *seats.labels_of(objects)]))
    doomed, skipped = stored.editable(
        hierarchy.with_descendants(objects, children) if with_children else objects
    )
    gone, homes = set(doomed), _homes(scene)
    check_homes(doomed, homes)
    orphans = [child for obj in doomed for child in children.get(obj, ()) if child not in gone]
    # A child takes the place of the highest ancestor that goes: on its parent, and on its bone.
    highest = hierarchy.nearest_ancestors(orphans, parent_of, lambda obj: obj.parent not in gone)
    fosters = {child: parent_of(top) for child, top in highest.items()}
    moves = parenting.moves_to(fosters, {child: Mount.of(top) for child, top in highest.items()})
    parenting.check(moves, force)

    entries = _record(scene, doomed, homes)
    for child, foster in fosters.items():
        _link(entries[child.parent].children, child, json.dumps(vars(Mount.of(child)))).foster_parent = foster
    parenting.perform(moves)
    elsewhere = _unlink(scene, doomed, homes)
    for obj in list(elsewhere) if everywhere else ():
        for home in filter(collection_tree.is_editable, obj.users_collection):
            home.objects.unlink(obj)
        elsewhere.remove(obj)
    _cut_references(scene, entries, elsewhere)
    for obj in doomed:
        if obj not in elsewhere:
            obj.parent = None
            obj.name = f"~{obj.name[:10]} {NAME_MARK}{obj.session_uid})"
    selection.keep_primary(view_layer)
    return Outcome(len(doomed), skipped)


def _homes(scene: Scene) -> dict[Object, list[Collection]]:
    """With the physics world's collections, which would go on simulating a trashed object."""
    homes, world = collection_tree.homes(scene), scene.rigidbody_world
    for collection in filter(None, (world.collection, world.constraints) if world else ()):
        for obj in collection.objects:
            if obj in homes and collection not in homes[obj]:
                homes[obj].append(collection)
    return homes


def check_homes(doomed: Sequence[Object], homes: dict[Object, list[Collection]]) -> None:
    for obj in doomed:
        if obj not in homes:
            raise Refusal(f"{quoted(obj.name)} is not in this scene.")
        if fixed := next((home for home in homes[obj] if not collection_tree.is_editable(home)), None):
            raise Refusal(
                f"{quoted(obj.name)} is part of {quoted(fixed.name)}, which is from a library. Hide it instead."
            )


def _link(links: bpy_prop_collection, owner: ID | None, detail: str = "") -> PropertyGroup:
    link = links.add()
    link.owner, link.detail = owner, detail
    return link


def _record(
    scene: Scene, doomed: Sequence[Object], homes: dict[Object, list[Collection]]
) -> dict[Object, PropertyGroup]:
    trash, spaces, present = trash_of(scene), located(doomed), selection.in_layer(bpy.context.view_layer)
    start, batch = len(trash), trash[-1].batch + 1 if trash else 0
    for _ in doomed:
        trash.add()
    # Adding can move the entries in memory, so they are taken only now.
    entries = dict(zip(doomed, trash[start:]))
    for (obj, entry), frame in zip(entries.items(), spaces.frames.tolist()):
        entry.name, entry.object, entry.parent, entry.batch = obj.name, obj, obj.parent, batch
        entry.hidden = obj in present and obj.hide_get()
        entry.placement = json.dumps({"frame": frame, "mount": vars(Mount.of(obj))})
        for home in homes[obj]:
            _link(entry.collections, None if home == scene.collection else home)
    return entries


def _unlink(scene: Scene, doomed: Sequence[Object], homes: dict[Object, list[Collection]]) -> set[Object]:
    """Take the objects out of this scene alone. Gives those that another scene, or an instanced collection, holds."""
    others = {other: set(other.objects).intersection(doomed) for other in bpy.data.scenes if other != scene}
    for obj in doomed:
        for home in homes[obj]:
            home.objects.unlink(obj)
    for other, held in others.items():
        # It held these through a collection that the two scenes share.
        for obj in held.difference(other.objects):
            other.collection.objects.link(obj)
    outside = set(bpy.data.collections).difference(collection_tree.of_scene(scene))
    in_collections = {obj for collection in outside if collection.users for obj in collection.objects}
    return in_collections.intersection(doomed).union(*others.values())


def _cut_references(scene: Scene, entries: dict[Object, PropertyGroup], elsewhere: Members[Object]) -> None:
    """Clear what points at the trashed objects, so that a cutter stops cutting."""
    users = set().union(*bpy.data.user_map(subset=list(entries)).values())
    finder, entities = references.Finder(), set(scene.objects)
    for user in sorted(users, key=lambda block: block.name_full):
        is_ours = user == scene or user in entities
        if user.library or user in entries or (isinstance(user, Scene) and not is_ours):
            continue
        for path, target in finder.in_block(user):
            if target in entries and (is_ours or target not in elsewhere):
                link = _link(entries[target].references, None if user == scene else user, path)
                link.clues = json.dumps(relocating.clues(user, path))
                references.aim(user, path, None)


def entries_of(scene: Scene, batch: int | None = None) -> list[PropertyGroup]:
    """Refuses an empty trash."""
    entries = [entry for entry in trash_of(scene) if batch in (None, entry.batch)]
    if not entries:
        raise Refusal("The trash is empty.")
    return entries


def forget(scene: Scene, objects: Members[Object]) -> None:
    """Drop the entries of these objects, and of any that were removed behind our back."""
    trash = trash_of(scene)
    indices = [index for index, entry in enumerate(trash) if not entry.object or entry.object in objects]
    if len(indices) == len(trash):
        trash.clear()
    else:
        for index in reversed(indices):
            trash.remove(index)


def discard(objects: Members[Object]) -> Outcome:
    """Remove trashed objects for good, but for those that a scene, a collection or another trash still holds."""
    forget(bpy.context.scene, objects)
    holders = (*bpy.data.scenes, *bpy.data.collections)
    kept = trash_records.held().union(*(holder.objects for holder in holders))
    bpy.data.batch_remove([obj for obj in objects if obj not in kept])
    return Outcome(len(objects))


def empty() -> Outcome:
    return discard({entry.object for entry in entries_of(bpy.context.scene) if entry.object})
