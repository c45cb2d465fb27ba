"""Files that a prefab needs and Blender cannot pack, such as a model that its nodes import. They go beside it."""

import glob
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import ID

from ...gltf.containers import SHARED_FOLDER
from ...gltf.elements import digest_of
from ...scene.data import external_files

_FOLDER = "files"
_SHARED = re.compile(rf"{SHARED_FOLDER}[/\\]([0-9a-f]{{12}}\.(?:png|jpg))$")
_ATTACHED = re.compile(rf"{_FOLDER}[/\\][0-9a-f]{{12}}[/\\][^/\\]+$")


def collect(path: Path, is_sequence: bool) -> tuple[str, dict[str, bytes]]:
    """The file's path from the prefab's .blend, and what is to be written there, by such paths."""
    pattern = re.sub(r"\d+(?=\D*$)", "[0-9]*", glob.escape(path.stem)) + path.suffix
    contents = {
        each.name: each.read_bytes()
        for each in (sorted(path.parent.glob(pattern)) if is_sequence else [path])
    }
    folder = f"{_FOLDER}/{digest_of(*contents.values()).hex()[:12]}"
    return f"{folder}/{path.name}", {f"{folder}/{name}": data for name, data in contents.items()}


def find_again(blocks: Iterable[ID], home: Path) -> None:
    """Aim the paths in a prefab that was just loaded at its files, relative to this .blend where that can be."""
    for file in (file for block in blocks for file in external_files.of(block)):
        if (found := _SHARED.search(file.text)) and (
            path := home.parent / SHARED_FOLDER / found[1]
        ).is_file():
            # Packed, as any other prefab's, so that the artist's file needs no project folder.
            file.block.pack(data=(data := path.read_bytes()), data_len=len(data))
            file.set(found[1])
        elif found := _ATTACHED.search(file.text):
            text = str(home / found[0].replace("\\", "/"))
            with suppress(ValueError):  # It is on another drive.
                text = bpy.path.relpath(text) if bpy.data.filepath else text
            file.set(text)
