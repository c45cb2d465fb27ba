"""Brings a glTF file into a new collection, whole or not at all."""

import json
import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import bpy
from bpy.types import ID, Collection, Object

from ..gltf import containers, reading
from ..gltf.parts import Json
from ..rules.refusal import Refusal
from ..rules.wording import last_line
from ..scene import datablocks, folders
from . import import_hooks
from .notes import Notes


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
    notes, view_layer = Notes(), bpy.context.view_layer
    with _loadable(path, notes) as source, datablocks.all_or_nothing() as arrivals:
        collection = folders.create(path.stem.removesuffix(".gltf"))
        active, token = view_layer.active_layer_collection, import_hooks.listener.set(notes)
        view_layer.active_layer_collection = view_layer.layer_collection.children[collection.name]
        try:
            bpy.ops.import_scene.gltf(filepath=str(source), loglevel=logging.ERROR)
        except RuntimeError as error:
            raise Refusal(
                f'"{path.name}" is damaged, so nothing was imported. Export or download it again. ({last_line(error)})'
            ) from error
        finally:
            import_hooks.listener.reset(token)
            view_layer.active_layer_collection = active
        _gather(arrivals.blocks(), collection)
        return ImportReport(collection, collection.all_objects[:], tuple(notes))


def _gather(blocks: list[ID], collection: Collection) -> None:
    """Older importers put objects at the top of the scene, whichever collection is active."""
    top = bpy.context.scene.collection.objects
    for obj in filter(set(blocks).__contains__, top[:]):
        collection.objects.link(obj)
        top.unlink(obj)


@contextmanager
def _loadable(path: Path, notes: Notes) -> Iterator[Path]:
    """The file, or a mended copy where one bad extension body would make Blender refuse it all."""
    document, buffer = reading.read(path)
    if not _drop_bad_bodies(document, notes):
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


def _entries(document: Json, kind: str) -> list[Json]:
    entries = document.get(kind)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _drop_bad_bodies(document: Json, notes: Notes) -> bool:
    for node in _entries(document, "nodes"):
        bodies = node.get("extensions")
        for name in list(bodies) if isinstance(bodies, dict) else ():
            if not isinstance(node["extensions"][name], dict):
                del node["extensions"][name]
                notes.add(str(node.get("name", "node")), f"{name} is left out. It is not a JSON object.")
    return bool(notes)
