"""Turns some objects into a prefab's three files. It runs in the worker, where rearranging them harms nothing."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Collection, Object

from ...gltf.parts import digest_of
from ...rules.matrices import Floats
from ...scene import borrowing, channels, parenting, references, stored
from ...scene.parenting import Move
from .. import exporter, extensions, images
from ..options import ExportOptions
from ..steps import finish
from ..worker import bundled
from . import thumbnail

# On the .blend's collection: the digest of the .gltf that was saved with it.
GLTF_DIGEST = "_dt_gltf_digest"


@dataclass(frozen=True)
class Job:
    """`instance` is the root that is already an instance of this prefab. `frames` has each root's, in the
    prefab's space. `settings` names other add-ons' settings, which look like custom properties where those
    add-ons are off. `clips` are actions for the armature that nothing plays."""

    name: str
    members: list[Object]
    unrendered: list[Object]
    unseen: list[Object]
    instance: Object | None
    frames: dict[Object, Floats]
    options: ExportOptions
    settings: set[tuple[str, str]]
    clips: list[Action]


def bake(job: Job) -> tuple[bytes, bytes, bytes, tuple[str, ...]]:
    """The .gltf, the .blend, the thumbnail's JSON, and the export's notes."""
    stored.register()
    extensions.register()
    root, collection = _assemble(job)
    bundled.show(collection.objects)
    for block in bpy.data.user_map():
        for key in [key for key in block.keys() if (block.id_type, key) in job.settings]:  # noqa: SIM118
            del block[key]
    # In its own file the root is the prefab, not an instance of it.
    root.pop(stored.PREFAB, None)
    made = finish(exporter.prepare(Path("prefab.gltf"), job.options))
    gltf = b"".join(made.files[0].chunks())
    root[stored.PREFAB], collection[GLTF_DIGEST] = job.name, digest_of(gltf).hex()
    visibility = {obj: obj.hide_render for obj in bpy.data.objects}
    png = thumbnail.render([root])
    for obj, hidden in visibility.items():
        obj.hide_render, obj.hide_viewport = hidden, obj in job.unseen
    return gltf, _asset_file(collection, png), thumbnail.to_json(png), made.notes


def _assemble(job: Job) -> tuple[Object, Collection]:
    """One root at the origin, in a collection of the prefab's name.

    The root has no transform of its own, since that is the instance's to set.
    """
    (first, frame), *others = job.frames.items()
    is_neutral = np.allclose(frame @ np.array(first.matrix_basis), np.eye(4), atol=1e-5)
    # An armature's actions hold its poses too, which are the prefab's.
    may_move = first.animation_data or first.constraints or first.pose
    is_plain = is_neutral and not (others or may_move or stored.PREFAB in first)
    root = job.instance or (first if is_plain else bpy.data.objects.new(job.name, None))
    root.parent = None
    root.animation_data_clear()
    root.constraints.clear()
    channels.reset(root)
    parenting.perform([Move(obj, frame, root, np.eye(4)) for obj, frame in job.frames.items() if obj != root])
    for obj in job.members:
        obj.hide_render = obj in job.unrendered
        for clip in job.clips if obj.pose else ():
            _stash(clip, obj)
    if namesake := bpy.data.collections.get((job.name, None)):
        namesake.name += " inner"
    collection = bpy.data.collections.new(job.name)
    for obj in dict.fromkeys([root, *job.members]):
        collection.objects.link(obj)
    return root, collection


def _stash(clip: Action, armature: Object) -> None:
    """On a muted track, as Blender's own Stash does, so that it stays with the armature."""
    track = (armature.animation_data or armature.animation_data_create()).nla_tracks.new()
    track.name, track.mute = clip.name, True
    track.strips.new(clip.name, int(clip.frame_range[0]), clip)


def _asset_file(collection: Collection, png: bytes) -> bytes:
    """A file that stands alone: linked data is made local, files are packed, and only the collection is kept alive."""
    # A driver that reads the scene would take the whole of it along.
    scenes = bpy.data.scenes[:]
    readers = set().union(*bpy.data.user_map(subset=scenes).values())
    references.redirect(readers, dict.fromkeys(scenes, bpy.data.scenes.new("Stand-in")))
    borrowing.make_local([block for block in bpy.data.user_map() if block.library])
    for block in bpy.data.user_map():
        block.use_fake_user = False
        block.asset_clear()
        if block.library_weak_reference:
            # That is the path of the file that it was appended from, and only a copy is without it.
            name, copy = block.name, block.copy()
            block.user_remap(copy)
            bpy.data.batch_remove([block])
            copy.name = name
    for image in bpy.data.images:
        if image.is_dirty or (images.paths(image) and not images.is_missing(image)):
            image.pack()
        # The file goes to other people, who have no use for the artist's folders.
        for packed in image.packed_files:
            packed.filepath = Path(packed.filepath).name
        image.filepath_raw = Path(image.filepath).name
    for block in (*bpy.data.fonts, *bpy.data.sounds):
        if not block.packed_file and Path(block.filepath).is_file():
            block.pack()
        if (name := Path(block.filepath).name) != block.filepath:
            block.filepath = name
    collection.asset_mark()
    collection.asset_data.description = "A Dicey Maker prefab"
    with tempfile.TemporaryDirectory() as folder:
        (picture := Path(folder, "preview.png")).write_bytes(png)
        preview = collection.preview_ensure()
        preview.image_size = (thumbnail.SIZE, thumbnail.SIZE)
        preview.image_pixels_float.foreach_set(images.pixels(bpy.data.images.load(str(picture))).ravel())
        bpy.data.libraries.write(str(path := Path(folder, "prefab.blend")), {collection}, compress=True)
        return path.read_bytes()
