"""Turns some objects into a prefab's files."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Object
from numpy.typing import NDArray

from ...export import exporter
from ...export.animation.playback import Take
from ...gamedata import extensions
from ...gltf import png
from ...gltf.elements import digest_of
from ...library.prefabs import thumbnail as thumbnail_file
from ...library.prefabs.placing import GLTF_DIGEST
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
from . import stage, standalone, thumbnail


def run(requests: list[Request]) -> Steps[list[Result]]:
    (request,) = requests
    extensions.register()
    for block, key in request.settings:
        block.pop(key, None)
    for obj in request.parts:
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
    asset.scene = {"name": request.name}
    (file,) = yield from within(exporter.files_of(asset, Path("prefab.gltf"), request.options), 0.6, 0.7)
    gltf = b"".join(file.chunks())
    root[stored.PREFAB], collection[GLTF_DIGEST] = request.name, digest_of(gltf).hex()

    unrendered = {obj: obj.hide_render for obj in bpy.data.objects}
    picture = thumbnail.render([root])
    yield Progress("", 0.9)
    for obj, hidden in unrendered.items():
        obj.hide_render = hidden
    for block, hidden in disabled.items():
        block.hide_viewport = block in request.disabled if block.name in collection.objects else hidden
    attachments = standalone.prepare(collection)
    saved = Saved(
        gltf, _asset_file(collection, picture), thumbnail_file.to_json(png.encode(picture[::-1])), attachments
    )
    return [Result(saved, tuple(findings))]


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


def _asset_file(collection: Collection, picture: NDArray[np.uint8]) -> bytes:
    collection.asset_mark()
    collection.asset_data.description = "A Dicey Maker prefab"
    preview = collection.preview_ensure()
    preview.image_size = (thumbnail.SIZE, thumbnail.SIZE)
    preview.image_pixels.foreach_set(picture.view(np.intc).ravel())
    with tempfile.TemporaryDirectory() as folder:
        bpy.data.libraries.write(str(path := Path(folder, "prefab.blend")), {collection}, compress=True)
        return path.read_bytes()
