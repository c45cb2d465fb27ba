"""Places prefabs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...gltf.parts import digest_of
from ...rules import hierarchy
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene import borrowing, copies, datablocks, folders, references, seats, selection, stored
from ...scene.extents import Extents
from ...scene.project import PrefabFiles
from ...scene.spaces import parent_of
from .. import importer, reuse
from . import marks
from .baking import GLTF_DIGEST


@dataclass(frozen=True)
class Instance:
    """The root comes first."""

    objects: list[Object]
    notes: tuple[str, ...] = ()
    # Shared by all its copies, which would each spend more on learning the types than on being copied.
    _finder: references.Finder = field(default_factory=references.Finder)

    @property
    def root(self) -> Object:
        return self.objects[0]

    def copy(self, home: Collection) -> "Instance":
        objects = list(copies.copy_branches(self.objects, linked=True, finder=self._finder).values())
        for obj in objects:
            home.objects.link(obj)
        return Instance(objects, (), self._finder)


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
    marks.put(objects)
    return Instance(objects, notes)


def _from_blend(files: PrefabFiles, home: Collection) -> list[Object] | None:
    """The editable original, unless it is missing, unreadable, or not what the .gltf was made from."""
    if not files.blend.is_file():
        return None
    digest = digest_of(files.gltf.read_bytes()).hex()
    with suppress(Refusal), borrowing.borrowed(files.blend, "collections", home) as lent:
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
    instance.root.location.z -= Extents([instance.root]).along(2)[0][0]
    instance.root.location = np.add(instance.root.location, location)
    seats.number_apart(instance.objects)
    selection.replace(bpy.context.view_layer, [instance.root], instance.root)
    return instance


def whole(part: Object) -> Object:
    """The root of the outermost instance that brought the object, or else the object itself."""
    load, chain = marks.read(part).load, hierarchy.with_ancestors([part], parent_of)
    roots = [obj for obj in chain if stored.read(obj, stored.PREFAB) and marks.read(obj).load == load]
    return roots[-1] if load and roots else part


def roots_of(name: str) -> list[Object]:
    objects = bpy.context.scene.objects[:]
    found = [obj for obj, source in zip(objects, stored.read_all(objects, stored.PREFAB)) if source == name]
    if not found:
        raise Refusal(f"The scene has no instance of {quoted(name)}.")
    return found
