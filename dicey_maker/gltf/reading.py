"""Reads the JSON and the binary chunk of a glTF file."""

import base64
import json
import struct
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from ..rules.refusal import Refusal
from .containers import BINARY_CHUNK, GLB_MAGIC, JSON_CHUNK
from .elements import Bytes, Json

MAX_BYTES = 2**32


def read(path: Path) -> tuple[Json, memoryview]:
    """The document and, for a .glb, its buffer. Refuses a file that is cut off or is no glTF 2."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refusal(f'"{path.name}" is larger than 4 GB, the most that can be read.')
        data = path.read_bytes()
    except OSError as error:
        raise Refusal(f'Cannot read "{path}": {error.strerror}.') from error
    text, binary = _chunks(data, path.name) if data.startswith(GLB_MAGIC) else (data, memoryview(b""))
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f'"{path.name}" is cut off or is no glTF file: {error}.') from error
    asset = document.get("asset") if isinstance(document, dict) else None
    if not isinstance(asset, dict) or not str(asset.get("version")).startswith("2."):
        raise Refusal(f'"{path.name}" is no glTF 2.0 file: its "asset" does not give that version.')
    return document, binary


def buffer_of(document: Json, binary: Bytes, path: Path) -> Bytes:
    """The first buffer, wherever it is."""
    return bytes_at(uri, path) if (uri := document["buffers"][0].get("uri")) else binary


def bytes_at(uri: str, path: Path) -> bytes:
    """What a URI in the file at the path stands for."""
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    if not (target := path.parent / unquote(uri)).is_file():
        raise FileNotFoundError(f'there is no "{unquote(uri)}"')
    return target.read_bytes()


def _chunks(data: bytes, name: str) -> tuple[bytes, memoryview]:
    if len(data) < 20 or int.from_bytes(data[8:12], "little") > len(data):
        raise Refusal(f'"{name}" is cut off after {len(data):,} bytes. Export or download it again.')
    chunks, start = {}, 12
    while start + 8 <= len(data):
        length, kind = struct.unpack_from("<I4s", data, start)
        chunks[kind] = memoryview(data)[start + 8 : start + 8 + length]
        start += 8 + length
    return bytes(chunks.get(JSON_CHUNK, b"")), chunks.get(BINARY_CHUNK, memoryview(b""))


def check_hierarchy(children: Sequence[object], name: str) -> None:
    """Refuse nodes that are their own ancestors, on which Blender's importer never ends."""
    below = [
        [c for c in row if c in range(len(children))] if isinstance(row, list) else [] for row in children
    ]
    parents = Counter(child for row in below for child in row)
    free = [index for index in range(len(below)) if not parents[index]]
    for index in free:
        parents.subtract(below[index])
        free += [child for child in dict.fromkeys(below[index]) if not parents[child]]
    if len(free) < len(below):
        caught = min(set(range(len(below))).difference(free))
        raise Refusal(
            f'"{name}" is damaged: its nodes form a cycle, at or above node {caught}. Export it again.'
        )
