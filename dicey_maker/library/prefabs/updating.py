"""Update Instances: a three-way merge, in place. The prefab's changes arrive where the artist made none."""

from typing import Any

import bpy
from bpy.types import Collection, Object

from ...rules import hierarchy, merging
from ...rules.wording import counted
from ...scene.data import collection_tree, datablocks, twins
from ...scene.edits import hiding, trash
from ...scene.edits.outcome import Outcome
from ...scene.storage import marks, stored
from ...scene.storage.marks import Mark, State
from ...scene.storage.project import PrefabFiles
from ...scene.storage.trash_records import trash_of
from ...scene.things import instances, seats
from ...scene.transforms.spaces import parent_of
from . import aspects, catalog, loading, matching, transfer
from .loading import Prefab
from .planning import PartPlan, Plan, Planner

Homes = dict[Object, list[Collection]]


def update(files: PrefabFiles) -> Outcome:
    found = instances.roots_of(files.name)
    roots = [root for root in stored.editable(found)[0] if not root.override_library]
    children = hierarchy.children_of(bpy.data.objects, parent_of)
    placed = [matching.instance_at(root, children) for root in roots]
    trashed = hierarchy.children_of(trash_of(bpy.context.scene), lambda entry: entry.object and entry.parent)
    with datablocks.all_or_nothing() as arrivals:
        earlier = _first_states(files) if any(each.mark.properties is not None for each in placed) else None
        prefab = loading.load(files)
        planner = Planner(prefab, placed, earlier)
        plans = [planner.plan(each, _deleted(each, trashed)) for each in placed]
        _check_and_remove(plans)

    homes, retired, added = _homes(), [], {}
    for plan in plans:
        made = _merge(plan, prefab, homes, retired)
        _mark(plan, made, prefab, planner.states, files.name)
        added |= {made[source]: prefab.parts[source] for source in plan.added}
    hiding.set_eyes([obj for obj, mark in added.items() if mark.is_hidden], True)
    seats.number_apart(list(added))
    if retired:
        trash.delete(retired, force=True)
    arrivals.remove_unused()
    conflicts = sum(part.conflicts for plan in plans for part in plan.parts.values())
    remark = (
        f"{counted(conflicts, 'change')} of yours stayed where the prefab changed too" if conflicts else ""
    )
    return Outcome(len(roots), len(found) - len(roots), remark)


def _first_states(files: PrefabFiles) -> dict[str, State] | None:
    """The prefab as it was before it was first saved over, which is how version 1 placed it."""
    if not (first := catalog.first_replaced(files)):
        return None
    arrivals = datablocks.Arrivals()
    states = loading.load_files(files.name, *first, files.blend.parent).states()
    bpy.data.batch_remove(arrivals.blocks())
    return states


def _deleted(instance: matching.Instance, trashed: dict[Object, list[Any]]) -> set[str]:
    entries = [
        entry for objects in instance.claims.values() for obj in objects for entry in trashed.get(obj, ())
    ]
    for entry in entries:
        entries += trashed.get(entry.object, ())
    return {mark.name for entry in entries if (mark := marks.of_load(entry.object, instance.mark.load))}


def _check_and_remove(plans: list[Plan]) -> None:
    """All that can be refused."""
    scene = bpy.context.scene
    entities, removed = set(scene.objects), [obj for plan in plans for obj in plan.removed]
    replaced = [part.obj for plan in plans for part in plan.parts.values() if aspects.KIND in part.taken]
    trash.check_homes([obj for obj in replaced if obj in entities], collection_tree.homes(scene))
    if doomed := [obj for obj in removed if obj in entities]:
        trash.delete(doomed, force=True, everywhere=True)


def _homes() -> Homes:
    """In every scene, so that one which shares an instance gets its new parts too."""
    homes: Homes = {}
    for collection in dict.fromkeys(
        each for scene in bpy.data.scenes for each in collection_tree.of_scene(scene)
    ):
        for obj in collection.objects if collection_tree.is_editable(collection) else ():
            homes.setdefault(obj, []).append(collection)
    return homes


def _merge(plan: Plan, prefab: Prefab, homes: Homes, retired: list[Object]) -> dict[Any, Any]:
    """Gives the instance's object for each of the prefab's. What it puts aside goes into `retired`."""
    made = dict.fromkeys(prefab.parts) | {source: part.obj for source, part in plan.parts.items()}
    replaced = [source for source, part in plan.parts.items() if aspects.KIND in part.taken]
    if plan.added or any(part.taken for part in plan.parts.values()):
        made = twins.copy_all([*plan.added, *replaced], prefab.bound, finder=prefab.finder, known=made)
    for source in plan.added:
        for home in (
            () if source in prefab.operands else homes.get(plan.instance.root, [collection_tree.active()])
        ):
            home.objects.link(made[source])
    for source, part in plan.parts.items():
        if source in replaced:
            _succeed(part, made[source], made, retired)
        elif part.taken:
            if part.is_unsure:
                _retire(twins.local_copy(part.obj), retired)
            transfer.copy(part.taken, source, part.obj, made, part.kept)
        for key, merge in ((stored.TAGS, merging.stored_tags), (stored.BEHAVIORS, merging.stored_behaviors)):
            if part.base.get(key) != (new := stored.read(source, key)) or source in replaced:
                stored.write(made[source], key, merge(part.base.get(key), new, stored.read(part.obj, key)))
    return made


def _succeed(part: PartPlan, new: Object, made: dict[Any, Any], retired: list[Object]) -> None:
    """An object cannot change its type, so a new one takes over the artist's changes, and its place in all."""
    old, name = part.obj, part.obj.name
    transfer.copy(part.kept, old, new, made)
    for key in (stored.PREFAB, stored.PREFAB_PART):
        stored.write(new, key, old.get(key))
    old.user_remap(new)
    old.name += " before"
    new.name = name
    _retire(old, retired)


def _retire(obj: Object, retired: list[Object]) -> None:
    """If it is restored, it is no part of any instance."""
    for key in (stored.PREFAB, stored.PREFAB_PART):
        obj.pop(key, None)
    bpy.context.scene.collection.objects.link(obj)
    retired.append(obj)


def _mark(plan: Plan, made: dict[Any, Any], prefab: Prefab, states: dict[str, State], name: str) -> None:
    """The prefab as it is now becomes the base. A duplicate of a part becomes the artist's own."""
    instance, root = plan.instance, made[prefab.root]
    is_new = instance.mark.base is None
    load = name if is_new else instance.mark.load
    # Inside another prefab's instance, the mark of version 1 is that one's too.
    outdated = {load} if is_new and instances.whole(root) != root else {load, instance.mark.load}
    parts = {made[source]: Mark(load, mark.name) for source, mark in prefab.parts.items() if made[source]}
    parts[root] = prefab.root_mark(load, states)
    outer = {mark.load for mark in marks.read(root)} - outdated
    for obj in dict.fromkeys([*parts, *(obj for objects in instance.claims.values() for obj in objects)]):
        others = [mark for mark in marks.read(obj) if mark.load not in outdated]
        own = [parts[obj]] if obj in parts else []
        wanted = (*(m for m in others if m.load not in outer), *own, *(m for m in others if m.load in outer))
        if wanted != marks.read(obj):
            marks.write(obj, wanted)
