"""Saves objects as prefabs. The worker does the rearranging, so the artist's scene stays as it is."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import bpy
from bpy.types import ID, Object

from ...export import exporter
from ...export.animation.clips import Planner
from ...export.animation.playback import Take
from ...files.writing import Transaction
from ...gltf.options import ExportOptions
from ...rules import arrangement, hierarchy, matrices
from ...rules.findings import Findings
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...rules.steps import Steps, within
from ...rules.wording import quoted
from ...scene.data import dependencies
from ...scene.data.dependencies import Bundle
from ...scene.edits import copies, hiding
from ...scene.quirks import versions
from ...scene.storage import marks, stored
from ...scene.storage.marks import Mark
from ...scene.storage.project import PrefabFiles
from ...scene.storage.settings import settings_of
from ...scene.things import instances, zones
from ...scene.transforms.extents import Extents
from ...scene.transforms.locating import located
from ...scene.transforms.spaces import Spaces, parent_of
from ...worker import client
from . import about, catalog, matching
from .about import About

_ON_THE_GROUND = 1e-4


@dataclass(frozen=True)
class Request:
    """What the worker needs to make one prefab."""

    name: str
    # Each part with its marks, its own last.
    parts: dict[Object, list[Mark]]
    operands: list[Object]
    unrendered: list[Object]
    disabled: list[Object]
    # The root that is already an instance of this prefab.
    instance: Object | None
    # The frame of each part that has no parent among them, in the prefab's space.
    frames: dict[Object, Floats]
    options: ExportOptions
    # Other add-ons' settings, which can look like custom properties where those add-ons are off.
    settings: list[tuple[ID, str]]
    # Actions for the armatures that nothing plays.
    clips: list[tuple[Object, Take]]
    about: About


@dataclass(frozen=True)
class Saved:
    """The `attachments` go by their paths from the folder of the .gltf."""

    gltf: bytes
    blend: bytes
    thumbnail: bytes
    attachments: dict[str, bytes]


def save(prefabs: Mapping[PrefabFiles, Sequence[Object]], anchor: str = "AUTO") -> Steps[tuple[str, ...]]:
    """Write the roots of each set, with their descendants, as a prefab. Gives the exports' notes."""
    arrangement.choice(anchor, tuple(about.ANCHORS))
    exporter.take_edit_mode_changes()
    findings, share = Findings(), 1 / len(prefabs)
    with Transaction() as transaction:
        for number, (files, objects) in enumerate(prefabs.items()):
            request, blocks = _request(objects, files, anchor)
            label = f"Saving {quoted(files.name)}" + (
                f", {number + 1} of {len(prefabs)}" if len(prefabs) > 1 else ""
            )
            answers = yield from within(
                client.call(label, "prefab", [request], blocks), number * share, (number + 1) * share
            )
            saved, more = answers[0].load()
            findings.update(dict.fromkeys(more))
            draft(files, saved, transaction)
        catalog.commit(files.project_dir, transaction)
    return findings.notes()


def draft(files: PrefabFiles, saved: Saved, transaction: Transaction) -> None:
    for path, backup in catalog.backups(files, catalog.REPLACED):
        if path == files.first_blend:
            # Without a .gltf beside it, it is no prefab's.
            if files.gltf.exists():
                transaction.move(path, backup)
        elif path.is_file():
            transaction.draft(backup).write_bytes(path.read_bytes())
    # They are named after their content.
    attachments = {
        path: data
        for name, data in saved.attachments.items()
        if not (path := files.gltf.parent / name).exists()
    }
    # The .gltf goes last: it is what makes the prefab appear.
    contents = attachments | {
        files.blend: saved.blend,
        files.thumbnail: saved.thumbnail,
        files.gltf: saved.gltf,
    }
    for path, data in contents.items():
        transaction.draft(path).write_bytes(data)


def _request(objects: Sequence[Object], files: PrefabFiles, anchor: str) -> tuple[Request, list[ID]]:
    (roots, members, _), name, before = copies.branches(objects), files.name, about.of(files)
    if zone := next(filter(zones.is_zone, roots), None):
        raise Refusal(f"{quoted(zone.name)} is a zone, which needs its stage. Select that too.")
    # Saving an instance under its own name edits the prefab, wherever and however the instance stands.
    instance = next((root for root in roots if stored.read(root, stored.PREFAB) == name), None)
    bundle = dependencies.bundle(members, still=instance, with_references=False)
    parts = [*members, *bundle.helpers, *bundle.operands]
    loose = [*roots, *(obj for obj in parts[len(members) :] if obj.parent not in parts)]
    spaces = located(loose)
    to_origin = matrices.inverses(_origin(roots, instance, spaces)[None])[0]
    unrendered = hiding.unrendered_among(members[len(roots) :])
    unseen = [*(obj for obj in unrendered if not obj.visible_get()), *bundle.helpers]
    sources = bundle.sources.intersection(unseen)
    clips = Planner(bpy.context.scene).spare_takes([obj for obj in parts if obj.pose], only_unused=True)
    if anchor == "AUTO":
        is_grounded = len(roots) == 1 and abs(spaces.worlds[0, 2, 3]) < _ON_THE_GROUND
        anchor = before.anchor if instance else "ORIGIN" if is_grounded else "BOTTOM"
    request = Request(
        name=name,
        parts=_marks(parts, instance, sources),
        operands=bundle.operands,
        unrendered=unrendered + bundle.helpers,
        disabled=[obj for obj in unseen if obj not in sources],
        instance=instance,
        frames={obj: to_origin @ frame for obj, frame in zip(loose, spaces.frames)},
        options=replace(settings_of(bpy.context.scene).export_options, separate_files=False),
        settings=_settings(bundle),
        clips=clips,
        about=About(anchor, before.model),
    )
    return request, [*bundle.blocks, *(take.action for _, take in clips)]


def _settings(bundle: Bundle) -> list[tuple[ID, str]]:
    blocks = [block for block in bundle.blocks if block.id_type != "KEY"]
    return [
        (block, key)
        for block in blocks
        for key, _ in block.items()
        if key not in stored.SETTINGS and versions.is_add_on_setting(block, key)
    ]


def _marks(
    parts: list[Object], instance: Object | None, hidden: Collection[Object]
) -> dict[Object, list[Mark]]:
    """The parts of the instance that is saved keep their names, and so do those of the instances inside it."""
    names: dict[Object, str] = {}
    if instance:
        claims = matching.instance_at(instance, hierarchy.children_of(parts, parent_of)).claims
        names = {min(objects, key=lambda obj: obj.session_uid): name for name, objects in claims.items()}
    names |= marks.part_names([obj for obj in parts if obj not in names], names.values())
    inner = {
        mark.load for obj in parts if obj != instance and (mark := instances.root_mark(obj)) and mark.base
    }
    return {
        obj: [
            *(mark for mark in marks.read(obj) if mark.load in inner),
            Mark(name=names[obj], source=obj.name, is_hidden=obj in hidden),
        ]
        for obj in parts
    }


def _origin(roots: Sequence[Object], instance: Object | None, spaces: Spaces) -> Floats:
    """The space that becomes the prefab's own. For several roots, it is on the ground below their center."""
    if instance:
        if matrices.flat(world := spaces.worlds[[spaces.row[instance]]])[0]:
            raise Refusal(f"{quoted(instance.name)} has a scale of zero. Give it a size.")
        return world[0]
    origin = spaces.worlds[: len(roots), :3, 3].mean(axis=0)
    if len(roots) > 1:
        origin[2] = Extents(roots).along(2)[0].min()
    return matrices.translation(origin)
