"""Brings a glTF file into a new collection, whole or not at all."""

import json
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import bpy
from bpy.types import ID, Collection, Object

from ..gltf import containers, reading
from ..gltf.elements import Bytes, Json
from ..rules.findings import Cause, Findings
from ..rules.refusal import Refusal
from ..rules.wording import last_line
from ..scene.data import collection_tree, datablocks
from . import import_hooks, unpacking

_OUTSIDE = Cause("outside-file")


@dataclass(frozen=True)
class ImportReport:
    """`notes` name what was unsound, and so was left out."""

    collection: Collection
    objects: list[Object]
    notes: tuple[str, ...]


def import_file(path: Path) -> ImportReport:
    containers.check_suffix(path)
    if bpy.context.mode != "OBJECT":
        raise Refusal("Importing needs Object Mode. Switch to it first.")
    findings, view_layer = Findings(), bpy.context.view_layer
    with _loadable(path, findings) as source, datablocks.all_or_nothing() as arrivals:
        collection = collection_tree.create(path.stem.removesuffix(".gltf"))
        active, token = view_layer.active_layer_collection, import_hooks.listener.set(findings)
        view_layer.active_layer_collection = view_layer.layer_collection.children[collection.name]
        try:
            bpy.ops.import_scene.gltf(filepath=str(source), loglevel=logging.ERROR)
        except RuntimeError as error:
            raise _damaged(path, error) from error
        finally:
            import_hooks.listener.reset(token)
            view_layer.active_layer_collection = active
        _gather(arrivals.blocks(), collection)
        return ImportReport(collection, collection.all_objects[:], findings.notes())


def _gather(blocks: list[ID], collection: Collection) -> None:
    """Older importers put objects at the top of the scene, whichever collection is active."""
    top = bpy.context.scene.collection.objects
    for obj in filter(set(blocks).__contains__, top[:]):
        collection.objects.link(obj)
        top.unlink(obj)


@contextmanager
def _loadable(path: Path, findings: Findings) -> Iterator[Path]:
    """The file, or a copy: unpacked, or mended where one bad extension body would make Blender refuse it all."""
    document, buffer = reading.read(path)
    reading.check_hierarchy([node.get("children") for node in _entries(document, "nodes")], path.name)
    _note_outside_files(document, path, findings)
    if is_packed := unpacking.is_packed(document):
        buffer = _unpacked(document, buffer, path)
    if not _drop_bad_bodies(document, findings) and not is_packed:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("buffers", "images"):
            for entry in _entries(document, kind):
                if not str(entry.get("uri", "data:")).startswith("data:"):
                    entry["uri"] = f"{quote(path.parent.as_posix())}/{entry['uri']}"
        copy = Path(folder, "mended.glb")
        text = json.dumps(document).encode()
        copy.write_bytes(b"".join((*containers.glb_head(text, len(buffer)), buffer)))
        yield copy


def _unpacked(document: Json, buffer: Bytes, path: Path) -> bytes:
    try:
        return unpacking.unpack(document, reading.buffer_of(document, buffer, path))
    except unpacking.DAMAGE as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> Refusal:
    return Refusal(
        f'"{path.name}" is damaged, so nothing was imported. Export or download it again. ({last_line(error)})'
    )


def _entries(document: Json, kind: str) -> list[Json]:
    entries = document.get(kind)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _note_outside_files(document: Json, path: Path, findings: Findings) -> None:
    """Kits do keep their textures in ../textures, but a stranger's file could name any picture on the disk."""
    for entry in (*_entries(document, "buffers"), *_entries(document, "images")):
        if not (uri := str(entry.get("uri", "data:"))).startswith("data:"):
            target = Path(os.path.realpath(path.parent / unquote(uri).replace("\\", "/").replace("\0", "")))
            if not target.is_relative_to(path.parent.resolve()):
                findings.add(path.name, f'It takes in "{target}", from outside its own folder.', _OUTSIDE)


def _drop_bad_bodies(document: Json, findings: Findings) -> bool:
    count = len(findings)
    for node in _entries(document, "nodes"):
        bodies = node.get("extensions")
        for name in list(bodies) if isinstance(bodies, dict) else ():
            if not isinstance(node["extensions"][name], dict):
                del node["extensions"][name]
                findings.add(str(node.get("name", "node")), f"{name} is left out. It is not a JSON object.")
    return len(findings) > count
