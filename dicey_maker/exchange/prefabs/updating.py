"""Update Instances: each is replaced by a new one, which takes over what the artist gave the old."""

from collections.abc import Collection
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ...rules import behaviours, hierarchy, tags
from ...scene import channels, folders, hiding, locks, parenting, references, selection, stored, trash
from ...scene.outcome import Outcome
from ...scene.parenting import Mount
from ...scene.project import PrefabFiles
from ...scene.spaces import children_in
from . import instances, marks
from .instances import Instance

_KEPT_FROM_ROOT = (
    "rotation_mode",
    *channels.PLACEMENT,
    *locks.PROPERTIES,
    "hide_render",
    "hide_viewport",
    "hide_select",
)

Children = dict[Object, list[Object]]


def update(files: PrefabFiles) -> Outcome:
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    old_roots, skipped = stored.editable(instances.roots_of(files.name))
    children, homes, selected = children_in(scene), folders.homes(scene), selection.selected(view_layer)
    trash.check_homes(hierarchy.with_descendants(old_roots, children), homes)
    template, every_root = instances.load(files, scene.collection), set(old_roots)
    known = {marks.read(obj).name for obj in template.objects}
    parts = {root: _parts(root, children, every_root, known) for root in old_roots}
    successors: dict[Object, Object] = {}
    for root, named in parts.items():
        new = template.copy(homes[root][0])
        for home in homes[root][1:]:
            home.objects.link(new.root)
        successors |= _succeed(root, named, new)
    bpy.data.batch_remove(template.objects)
    for root in old_roots:
        _take_place(root, successors[root], successors.get(root.parent, root.parent))

    doomed = [obj for named in parts.values() for obj in named]
    gone = set(doomed)
    guests = {
        child: successors.get(obj, successors[root])
        for root, named in parts.items()
        for obj in named
        for child in children.get(obj, ())
        if child not in gone
    }
    parenting.reparent(guests, force=True)
    users = set().union(*bpy.data.user_map(subset=doomed).values())
    references.redirect([user for user in users if user not in gone and not user.library], successors)
    old_names = {new: old.name for old, new in successors.items()}
    hidden = [successors[obj] for obj in hiding.hidden_among(successors)]
    trash.delete(doomed, force=True)
    for obj, name in old_names.items():
        obj.name = name
    hiding.set_eyes(hidden, True)
    selection.replace(view_layer, [successors.get(obj, obj) for obj in selected])
    return Outcome(len(old_roots), skipped)


def _parts(
    root: Object, children: Children, roots: Collection[Object], known: Collection[str]
) -> dict[Object, str]:
    """The objects that the prefab brought, each with its name there.

    An instance from a glTF export has no marks. Its parts are those whose names the prefab has.
    """
    load = marks.read(root).load
    guessed = {} if load else marks.part_names(hierarchy.with_descendants([root], children))
    found = [root]
    for obj in found:
        below = [child for child in children.get(obj, ()) if child not in roots]
        found += [
            child for child in below if (marks.read(child).load == load if load else guessed[child] in known)
        ]
    return {obj: guessed.get(obj) or marks.read(obj).name for obj in found}


def _succeed(root: Object, old: dict[Object, str], new: Instance) -> dict[Object, Object]:
    """Pair the old parts with the new ones of the same name."""
    by_name = {marks.read(obj).name: obj for obj in new.objects[1:]}
    pairs = {root: new.root} | {
        obj: by_name.pop(name) for obj, name in old.items() if obj != root and name in by_name
    }
    for before, after in pairs.items():
        _carry_properties(before, after)
    # Inside another prefab's instance, the new objects are that one's parts, as the old ones were.
    if (mark := marks.read(root)).load:
        for obj in new.objects:
            own = marks.read(obj)
            marks.write(obj, replace(own, load=mark.load, name=mark.name if obj == new.root else own.name))
    return pairs


def _carry_properties(before: Object, after: Object) -> None:
    """What the artist added or changed wins over the prefab. Without a mark, only what the prefab lacks does."""
    mark = marks.read(before)
    original = mark.properties if mark.load else {}
    for key, value in marks.properties(before).items():
        if key == stored.TAGS:
            added = tags.read_stored(value).removing(tags.read_stored(original.get(key)).valid)
            own = tags.read_stored(stored.read(after, key))
            stored.write(after, key, tags.TagList(own.valid, added.invalid).adding(added.valid).text)
        elif key == stored.BEHAVIORS:
            had, has, gets = (
                behaviours.read_stored(v)[0] for v in (original.get(key), value, stored.read(after, key))
            )
            merged = {each["type"]: each for each in (*gets, *(each for each in has if each not in had))}
            stored.write(after, key, behaviours.stored_text(list(merged.values())))
        elif (marks.comparable(value) != original.get(key)) if mark.load else (key not in after):
            if isinstance(value, dict):
                after.pop(key, None)  # Blender 4 refuses to overwrite the settings that an add-on keeps here.
            after[key] = value


def _take_place(old: Object, new: Object, parent: Object | None) -> None:
    """A prefab's root has no transform, animation or constraints of its own, so these are all the instance's."""
    new.parent = parent
    for name, value in vars(Mount.of(old)).items():
        setattr(new, name, value)
    channels.set_parent_inverse(new, np.array(old.matrix_parent_inverse))
    for name in _KEPT_FROM_ROOT:
        setattr(new, name, getattr(old, name))
    for constraint in old.constraints:
        new.constraints.copy(constraint)
    if old.animation_data:
        _copy_animation(old, new)


def _copy_animation(old: Object, new: Object) -> None:
    """Only Blender's operator copies all of it: the action, its slot, the tracks and the drivers."""
    with bpy.context.temp_override(object=old, active_object=old, selected_editable_objects=[new]):
        bpy.ops.object.make_links_data(type="ANIMATION")
