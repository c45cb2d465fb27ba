"""Places prefabs, and keeps their instances up to date."""

import secrets
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...gltf.parts import digest_of
from ...rules import names, tags
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene import (
    channels,
    copies,
    datablocks,
    folders,
    locks,
    parenting,
    references,
    selection,
    stored,
    tagging,
    trash,
)
from ...scene.extents import Extents
from ...scene.outcome import Outcome
from ...scene.parenting import Mount
from ...scene.project import PrefabFiles
from ...scene.spaces import children_in
from .. import extras, importer, reuse
from .baking import GLTF_DIGEST

_KEPT_FROM_ROOT = ("rotation_mode", *channels.PLACEMENT, *locks.PROPERTIES)


@dataclass(frozen=True)
class Instance:
    """The root comes first."""

    objects: list[Object]
    notes: tuple[str, ...] = ()

    @property
    def root(self) -> Object:
        return self.objects[0]

    def copy(self, home: Collection) -> "Instance":
        objects = list(copies.copy_branches(self.objects, linked=True).values())
        for obj in objects:
            home.objects.link(obj)
        return Instance(objects)

    def rest_on_floor(self) -> None:
        self.root.location.z -= Extents([self.root]).along(2)[0][0]


def load(files: PrefabFiles, home: Collection) -> Instance:
    """A new instance at the origin, which shares all the data that the file already has."""
    with datablocks.all_or_nothing() as arrivals:
        notes: tuple[str, ...] = ()
        objects = _from_blend(files, home)
        if objects is None:
            objects, notes = _from_gltf(files, home)
        roots = [obj for obj in objects if not obj.parent]
        if len(roots) != 1:
            roots = [_wrap(roots, files.name, home)]
        arrivals.remove_unused()
        reuse.swap_for_twins(arrivals, reuse.SHARED_BY_INSTANCES)
    roots[0][stored.PREFAB] = files.name
    objects = list(dict.fromkeys([*roots, *objects]))
    mark, seen = secrets.token_hex(4), Counter[str]()
    for obj, own in sorted(zip(objects, tagging.tag_lists(objects)), key=lambda pair: pair[0].name):
        seen[stem := names.stem(obj.name)] += 1
        obj[stored.PREFAB_PART] = {"load": mark, "name": f"{stem} {seen[stem]}", "tags": own.text}
    return Instance(objects, notes)


def _from_blend(files: PrefabFiles, home: Collection) -> list[Object] | None:
    """The editable original, unless it is missing, unreadable, or not what the .gltf was made from."""
    if not files.blend.is_file():
        return None
    digest = digest_of(files.gltf.read_bytes()).hex()
    with suppress(Refusal), datablocks.borrowed(files.blend, "collections", home) as lent:
        if collection := next((each for each in lent.values() if each.get(GLTF_DIGEST) == digest), None):
            return Instance(collection.objects[:]).copy(home).objects
    return None


def _from_gltf(files: PrefabFiles, home: Collection) -> tuple[list[Object], tuple[str, ...]]:
    scene = bpy.context.scene
    properties = set(scene.keys())
    report = importer.import_file(files.gltf)
    for key in set(scene.keys()) - properties:
        del scene[key]
    if not report.objects:
        raise Refusal(f"The prefab {quoted(files.name)} is empty.")
    objects = report.collection.objects[:]
    for obj in objects:
        home.objects.link(obj)
    bpy.data.collections.remove(report.collection)
    return objects, report.notes


def _wrap(roots: Sequence[Object], name: str, home: Collection) -> Object:
    home.objects.link(root := bpy.data.objects.new(name, None))
    for obj in roots:
        obj.parent = root
    return root


def place(files: PrefabFiles, location: Sequence[float]) -> Instance:
    """The instance rests at the location, and becomes the selection."""
    instance = load(files, folders.active())
    instance.rest_on_floor()
    instance.root.location = np.add(instance.root.location, location)
    selection.replace(bpy.context.view_layer, [instance.root], instance.root)
    return instance


def roots_of(name: str) -> list[Object]:
    objects = bpy.context.scene.objects[:]
    found = [obj for obj, source in zip(objects, stored.read_all(objects, stored.PREFAB)) if source == name]
    if not found:
        raise Refusal(f"The scene has no instance of {quoted(name)}.")
    return found


def update(files: PrefabFiles) -> Outcome:
    """Replace every instance with a new one. What the artist gave the old one carries over; the rest is trashed."""
    scene = bpy.context.scene
    old_roots, skipped = stored.editable(roots_of(files.name))
    children, homes, selected = (
        children_in(scene),
        folders.homes(scene),
        selection.selected(bpy.context.view_layer),
    )
    every_root = set(old_roots)
    parts = {root: _parts(root, children, every_root) for root in old_roots}
    doomed = [obj for objects in parts.values() for obj in objects]
    trash.check_homes(doomed, homes)
    template = load(files, scene.collection)
    successors: dict[Object, Object] = {}
    for root, objects in parts.items():
        new = template.copy(homes[root][0])
        successors |= _carry_over(objects, new)
    bpy.data.batch_remove(template.objects)
    gone = set(doomed)
    for root in old_roots:
        _take_place(root, successors[root], successors.get(root.parent, root.parent))
    guests = {
        child: successors.get(obj, successors[root])
        for root, objects in parts.items()
        for obj in objects
        for child in children.get(obj, ())
        if child not in gone
    }
    parenting.reparent(guests, force=True)
    users = set().union(*bpy.data.user_map(subset=doomed).values())
    references.redirect([user for user in users if user not in gone and not user.library], successors)
    old_names = {new: old.name for old, new in successors.items()}
    trash.delete(doomed, force=True)
    for obj, name in old_names.items():
        obj.name = name
    selection.replace(bpy.context.view_layer, [successors.get(obj, obj) for obj in selected])
    return Outcome(len(old_roots), skipped)


def _parts(root: Object, children: dict[Object, list[Object]], roots: set[Object]) -> list[Object]:
    """The objects that the prefab brought. An instance from a glTF file has no marks, so there it is all."""
    is_marked = stored.PREFAB_PART in root
    parts = [root]
    for obj in parts:
        parts += [
            c for c in children.get(obj, ()) if c not in roots and (not is_marked or _came_with(c, root))
        ]
    return parts


def _came_with(obj: Object, root: Object) -> bool:
    return _mark(obj).get("load") == _mark(root).get("load")


def _mark(obj: Object) -> dict[str, str]:
    mark = stored.plain(obj.get(stored.PREFAB_PART))
    return mark if isinstance(mark, dict) else {}


def _carry_over(old: Sequence[Object], new: Instance) -> dict[Object, Object]:
    """Pair the old parts with the new ones of the same name, and give those the tags that the artist added."""
    by_name = {_mark(obj)["name"]: obj for obj in new.objects[1:]}
    pairs = {old[0]: new.root} | {
        obj: by_name.pop(name) for obj in old[1:] if (name := _mark(obj).get("name")) in by_name
    }
    for before, after in pairs.items():
        added = tagging.tag_lists([before])[0].removing(tags.parse_filter(_mark(before).get("tags", "")))
        own = tagging.tag_lists([after])[0]
        stored.write(after, stored.TAGS, tags.TagList(own.valid, added.invalid).adding(added.valid).text)
    return pairs


def _take_place(old: Object, new: Object, parent: Object | None) -> None:
    """The transform, the parent, and the properties that the prefab does not set."""
    new.parent = parent
    for name, value in vars(Mount.of(old)).items():
        setattr(new, name, value)
    channels.set_parent_inverse(new, np.array(old.matrix_parent_inverse))
    for name in _KEPT_FROM_ROOT:
        setattr(new, name, getattr(old, name))
    for key, value in extras.properties([old])[0]:
        if key not in new and key != stored.TAGS:
            new[key] = value
