"""Readies data for a file that goes to other people: it has all that it needs, and nothing of the artist's computer."""

from pathlib import PurePath
from typing import Any

import bpy
from bpy.types import ID, Collection, Image

from ...gltf import containers
from ...library.prefabs import attachments
from ...rules import data_paths
from ...rules.private_paths import has_absolute_path
from ...scene.data import datablocks, external_files, images, references
from ...scene.data.dependencies import Uses
from ...scene.quirks import versions
from ...scene.storage import paths, project, stored
from . import stage


def prepare(collection: Collection, shares_images: bool) -> dict[str, bytes]:
    """Gives the files that it needs, by their paths from the folder of the .gltf."""
    stage.restore_drivers()
    # A driver that reads the scene would take the whole of it along.
    readers = set().union(*bpy.data.user_map(subset=[bpy.context.scene]).values())
    references.redirect(readers, {bpy.context.scene: bpy.data.scenes.new("Stand-in")})
    for block in datablocks.everything():
        block.use_fake_user = False
        block.asset_clear()
        _embed_in_nodes(block)
        if block.library_weak_reference:
            # That is the path of the file that it was appended from, and only a copy is without it.
            name, copy = block.name, block.copy()
            block.user_remap(copy)
            bpy.data.batch_remove([block])
            copy.name = name
    beside: dict[str, bytes] = {}
    for block in Uses().closure([collection]):
        is_packed = _pack(block)
        for file in external_files.of(block, with_empty=True):
            if not is_packed and file.text and file.path.is_file() and block.id_type != "TEXT":
                is_sequence = getattr(block, "source", "") == "SEQUENCE" or getattr(
                    block, "is_sequence", False
                )
                relative, contents = attachments.collect(file.path, is_sequence)
                beside |= {f"{project.BLENDS}/{name}": data for name, data in contents.items()}
                file.set(f"//{relative}")
            else:
                file.set("" if block.id_type == "TEXT" else PurePath(file.text.replace("\\", "/")).name)
        _forget_paths(block)
        if shares_images and is_packed and isinstance(block, Image) and block.source == "FILE":
            beside |= _share(block)
    return beside


def _share(image: Image) -> dict[str, bytes]:
    if not (mime_type := images.mime_type(data := image.packed_file.data)):
        return {}
    image.unpack(method="REMOVE")
    image.filepath_raw = f"//../{(name := containers.shared_name(data, mime_type))}"
    return {name: data}


def _embed_in_nodes(block: Any) -> None:
    """A frame's text is the artist's notes. A light's profile becomes a text, which is saved with the file."""
    for node in getattr(getattr(block, "node_tree", None) or block, "nodes", ()):
        if node.type == "FRAME":
            node.text = None
        elif (
            node.type == "TEX_IES"
            and node.mode == "EXTERNAL"
            and (path := paths.in_blend(node.filepath)).is_file()
        ):
            node.mode = "INTERNAL"
            node.ies = bpy.data.texts.load(str(path), internal=True)


def _pack(block: Any) -> bool:
    if isinstance(block, Image):
        if block.source not in ("SEQUENCE", "MOVIE") and (
            block.is_dirty or (images.paths(block) and not images.is_missing(block))
        ):
            block.pack()
    elif (
        block.id_type in ("FONT", "SOUND")
        and not block.packed_file
        and paths.in_blend(block.filepath).is_file()
    ):
        block.pack()
    return bool(getattr(block, "packed_file", None))


def _forget_paths(block: ID) -> None:
    for _, struct in references.structs_in(block):
        for group in filter(None, (struct, versions.add_on_settings(block) if struct == block else None)):
            for key, held in versions.custom_properties(group):
                for path, value in list(references.values_in(data_paths.keyed(key), held)):
                    if isinstance(value, str) and key != stored.PREFAB_PART and has_absolute_path(value):
                        data_paths.assign(group, data_paths.parse(path), "")
