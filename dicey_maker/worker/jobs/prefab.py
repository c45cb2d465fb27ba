"""Turns some objects into a prefab's files."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...export import exporter, serializing
from ...export.animation.playback import Take
from ...export.cache import memory
from ...gamedata import extensions
from ...gltf import containers, png
from ...gltf.elements import digest_of, present
from ...library.levels import records
from ...library.prefabs import thumbnail as thumbnail_file
from ...library.prefabs.loading import GLTF_DIGEST
from ...library.prefabs.saving import Request, Saved
from ...rules.findings import Findings
from ...rules.steps import Progress, Steps, within
from ...scene.data import collection_tree
from ...scene.edits import parenting
from ...scene.edits.parenting import Move
from ...scene.quirks import versions
from ...scene.storage import linked, marks, stored
from ...scene.storage.marks import Mark
from ...scene.transforms import channels
from ..messages import Result
from . import asset_file, stage, standalone, thumbnail


def run(requests: list[Request]) -> Steps[list[Result]]:
    return [(yield from make(*requests))]


def make(request: Request, shares_images: bool = False) -> Steps[Result]:
    extensions.register()
    for block, key in request.settings:
        block.pop(key, None)
    for obj in request.parts:
        records.disown([obj])
        linked.store(
            obj, {key: target for key, target in linked.targets(obj).items() if target in request.parts}
        )
    root, collection = _assemble(request)
    disabled = {block: block.hide_viewport for block in (*bpy.data.objects, *bpy.data.collections)}
    stage.show(collection.objects)

    # In its own file the root is the prefab, not an instance of it.
    root.pop(stored.PREFAB, None)
    findings, shown = Findings(), collection_tree.rendered_in_instance(collection)
    (asset,) = yield from within(exporter.build([shown], request.options, findings), 0, 0.6)
    asset.scene, path = present(name=request.name, extras=request.about.extras()), Path("prefab.gltf")
    document = yield from within(serializing.document(asset, memory.shared), 0.6, 0.7)
    files = (containers.with_shared_images if shares_images else containers.files)(document, path)
    attachments = {file.path.as_posix(): b"".join(file.chunks()) for file in files}
    gltf = attachments.pop(path.name)
    root[stored.PREFAB], collection[GLTF_DIGEST] = request.name, digest_of(gltf).hex()

    unrendered = {obj: obj.hide_render for obj in bpy.data.objects}
    picture = thumbnail.render([root])
    yield Progress("", 0.9)
    for obj, hidden in unrendered.items():
        obj.hide_render = hidden
    for block, hidden in disabled.items():
        block.hide_viewport = block in request.disabled if block.name in collection.objects else hidden
    attachments |= standalone.prepare(collection, shares_images)
    memory.shared.age()
    blend = asset_file.write(collection, picture, request.about.catalog)
    return Result(
        Saved(gltf, blend, thumbnail_file.to_json(png.encode(picture[::-1])), attachments), tuple(findings)
    )


def _assemble(request: Request) -> tuple[Object, Collection]:
    """One root at the origin, in a collection of the prefab's name.

    The root has no transform of its own, since that is the instance's to set.
    """
    (first, frame), *others = request.frames.items()
    is_neutral = np.allclose(frame @ np.array(first.matrix_basis), np.eye(4), atol=1e-5)
    # An armature's actions hold its poses too, which are the prefab's.
    may_move = first.animation_data or first.constraints or first.pose
    is_plain = is_neutral and not (others or may_move or stored.PREFAB in first)
    root = request.instance or (first if is_plain else bpy.data.objects.new(request.name, None))
    root.parent = None
    root.animation_data_clear()
    root.constraints.clear()
    channels.reset(root)
    parenting.perform(
        [Move(obj, frame, root, np.eye(4)) for obj, frame in request.frames.items() if obj != root]
    )
    if namesake := bpy.data.collections.get(request.name):
        namesake.name += " inner"
    collection = bpy.data.collections.new(request.name)
    taken = [found[-1].name for found in request.parts.values()]
    parts = {root: [Mark(name=marks.part_names([root], taken)[root])]} | request.parts
    for obj, found in parts.items():
        marks.write(obj, found)
        if obj not in request.operands:
            obj.hide_render = obj in request.unrendered
            collection.objects.link(obj)
    for armature, take in request.clips:
        _stash(take, armature)
    return root, collection


def _stash(take: Take, armature: Object) -> None:
    """On a muted track, as Blender's own Stash does, so that it stays with the armature."""
    track = (armature.animation_data or armature.animation_data_create()).nla_tracks.new()
    track.name, track.mute = take.name, True
    versions.play(
        track.strips.new(take.name, int(take.action.frame_range[0]), take.action), take.action, take.slot
    )
