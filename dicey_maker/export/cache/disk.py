"""Keeps slow results in the user's profile, so that reopening a file bakes nothing again."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from ...files import writing
from ...gltf.containers import File
from ...rules.refusal import Refusal
from ...rules.steps import finish
from ...scene.storage import paths

MAX_BYTES = 2 << 30


def _folder() -> Path:
    return paths.user_folder() / "cache"


def load(key: bytes) -> bytes | None:
    """A file starts with a checksum, since nothing is written with `fsync`."""
    with suppress(OSError):
        data = (path := _folder() / key.hex()).read_bytes()
        os.utime(path)
        if data[:4] == _checksum(data[4:]):
            return data[4:]
    return None


def _checksum(data: bytes) -> bytes:
    return (zlib.crc32(data) ^ 1).to_bytes(4)


def store(results: dict[bytes, bytes]) -> None:
    """The least recently used make room. A disk that is full or read-only costs only time."""
    with suppress(OSError, Refusal):
        finish(
            writing.write(
                [File(_folder() / key.hex(), [_checksum(data), data]) for key, data in results.items()]
            )
        )
        room = MAX_BYTES
        for entry in sorted(os.scandir(_folder()), key=lambda entry: -entry.stat().st_mtime):
            if (room := room - entry.stat().st_size) < 0:
                Path(entry).unlink()
