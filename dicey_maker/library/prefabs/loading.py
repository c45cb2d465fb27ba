"""Loads prefabs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import bpy
from bpy.types import ID, Collection, Object

from ...gltf.elements import digest_of
from ...importing import importer
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene.data import borrowing, datablocks, dependencies, references, twins
from ...scene.edits import hiding, selection
from ...scene.storage import marks, stored
from ...scene.storage.marks import Mark, State
from ...scene.storage.project import PrefabFiles
from .. import reuse
from . import aspects, attachments

# On the .blend's collection: the digest of the .gltf that was saved with it.
GLTF_DIGEST = "_dt_gltf_digest"


@dataclass(frozen=True)
class Prefab:
    """A prefab's objects in this file, in no scene. They can be copied, or placed themselves.

    `parts` has each one's mark in the prefab, the root's first. The `operands` among them stay out of the scene.
    `bound` is the data that points at them.
    """

    parts: dict[Object, Mark]
    operands: set[Object]
    bound: list[ID]
    version: str
    notes: tuple[str, ...] = ()
    # Shared by all its copies, which would each spend more on learning the types than on being copied.
    finder: references.Finder = field(default_factory=references.Finder)

    @property
    def root(self) -> Object:
        return next(iter(self.parts))

    def states(self) -> dict[str, State]:
        reader = aspects.Reader({obj: mark.name for obj, mark in self.parts.items()})
        return {mark.name: reader.state(obj, obj == self.root) for obj, mark in self.parts.items()}

    def root_mark(self, load: str, states: dict[str, State]) -> Mark:
        return Mark(load, self.parts[self.root].name, states, self.version, this_blender())

    def mark(self, name: str) -> None:
        """Make its objects an instance, and so each copy of them."""
        root_mark = self.root_mark(name, self.states())
        self.root[stored.PREFAB] = name
        for obj, mark in self.parts.items():
            marks.write(obj, [*marks.read(obj), root_mark if obj == self.root else Mark(name, mark.name)])

    def link(self, home: Collection, numbers: Iterable[int] = (0,)) -> list[Object]:
        """Put an instance into the scene for each number, and give the roots. Number 0 is the objects themselves."""
        objects = list(self.parts)
        instances = [
            twins.copy_all(objects, self.bound, finder=self.finder) if number else dict(zip(objects, objects))
            for number in numbers
        ]
        for made in instances:
            for obj in objects:
                if obj not in self.operands:
                    home.objects.link(made[obj])
        hiding.set_eyes(
            [made[obj] for obj, mark in self.parts.items() if mark.is_hidden for made in instances], True
        )
        return [made[self.root] for made in instances]


def this_blender() -> str:
    return ".".join(map(str, bpy.app.version[:2]))


def load(files: PrefabFiles) -> Prefab:
    return load_files(files.name, files.gltf, files.original, files.blend.parent)


def load_files(name: str, gltf: Path, blend: Path, attachment_home: Path) -> Prefab:
    """At the origin, sharing all the data that the file already has."""
    version = digest_of(gltf.read_bytes()).hex()
    with datablocks.all_or_nothing() as arrivals:
        prefab = _from_blend(blend, version) or _from_gltf(name, gltf, version)
        attachments.find_again(arrivals.blocks(), attachment_home)
        reuse.swap_for_twins(arrivals, reuse.SHARED_BY_INSTANCES, prefab.parts)
        arrivals.remove_unused(prefab.parts)
    return prefab


def _from_blend(path: Path, version: str) -> Prefab | None:
    """The editable original, unless it is missing, unreadable, or not what the .gltf was made from."""
    if not path.is_file():
        return None
    with suppress(Refusal), borrowing.borrowed(path, "collections") as lent:
        if collection := next((each for each in lent.values() if each.get(GLTF_DIGEST) == version), None):
            objects = sorted(collection.objects, key=lambda obj: bool(obj.parent))
            bundle = dependencies.bundle(objects)
            operands = [obj for obj in bundle.operands if obj.parent]
            bound = bundle.bound_to([*objects, *operands])
            made = twins.copy_all([*objects, *operands], bound)
            parts = _take_marks({made[obj]: obj for obj in (*objects, *operands)})
            return Prefab(parts, {made[obj] for obj in operands}, [made[block] for block in bound], version)
    return None


def _take_marks(originals: dict[Object, Object]) -> dict[Object, Mark]:
    """Each part's own mark comes off. Those of the instances inside the prefab stay."""
    guessed, taken = marks.part_names(list(originals.values())), {}
    for obj, original in originals.items():
        taken[obj] = marks.of_load(obj, "") or Mark(name=guessed[original])
        marks.write(obj, [mark for mark in marks.read(obj) if mark.load and mark.properties is None])
    return taken


def _from_gltf(name: str, path: Path, version: str) -> Prefab:
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    properties, selected, active = (
        set(scene.keys()),
        selection.selected(view_layer),
        view_layer.objects.active,
    )
    report = importer.import_file(path)
    for key in set(scene.keys()) - properties:
        del scene[key]
    if not (objects := report.collection.objects[:]):
        raise Refusal(f"The prefab {quoted(name)} is empty.")
    bpy.data.collections.remove(report.collection)
    selection.replace(view_layer, selected, active)
    if len(roots := [obj for obj in objects if not obj.parent]) != 1:
        objects.append(root := bpy.data.objects.new(name, None))
        for obj in roots:
            obj.parent = root
    objects.sort(key=lambda obj: bool(obj.parent))
    return Prefab(_take_marks(dict(zip(objects, objects))), set(), [], version, report.notes)
