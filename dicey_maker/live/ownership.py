"""Remembers which files Live Export wrote, and for which scene.

The record is in the user's Blender profile. In the .blend or the project folder, a download could forge it.
"""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..gltf.containers import File
from ..gltf.elements import digest_of
from ..scene.storage import paths


def new_hasher() -> "hashlib._Hash":
    return hashlib.sha1(usedforsecurity=False)


@dataclass
class Record:
    """One output. `digest` is the main `File`'s; `files` has each file's content hash and date, by path."""

    owner: str = ""
    digest: str = ""
    files: dict[str, tuple[str, list[int] | None]] = field(default_factory=dict)

    def is_intact(self, path: Path) -> bool:
        """Whether the file holds just what we wrote. A checkout or a sync may have touched it."""
        if str(path) not in self.files or not path.is_file():
            return False
        content, written = self.files[str(path)]
        if paths.date(path) != written:
            with path.open("rb") as stream:
                if hashlib.file_digest(stream, new_hasher).hexdigest() != content:
                    return False
            self.files[str(path)] = (content, paths.date(path))
        return True


def _location(output: Path) -> Path:
    return paths.user_folder() / "live" / f"{digest_of(os.path.normcase(output)).hex()}.json"


def load(output: Path) -> Record:
    """A lost or damaged record is an empty one, which owns nothing."""
    try:
        return Record(**json.loads(_location(output).read_bytes()))
    except (OSError, ValueError, TypeError):
        return Record()


def file_of(output: Path, record: Record) -> File:
    return File(_location(output), [json.dumps(asdict(record)).encode()])
