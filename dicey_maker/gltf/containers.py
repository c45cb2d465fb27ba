"""The three ways a document becomes files: binary, embedded, and with its bytes beside it."""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from ..rules.names import distinct_file_names
from ..rules.refusal import Refusal
from .document import Document, Entry, listing
from .parts import Blob, Bytes, digest_of

SUFFIXES = (".glb", ".gltf")
GLB_MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
MAX_GLB_BYTES = 2**32 - 1

_IMAGE_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp"}


@dataclass(frozen=True)
class Stretch:
    """A blob at its place in a file, in one of its forms."""

    blob: Blob
    padded: bool = True
    as_base64: bool = False

    def chunks(self) -> tuple[Bytes, ...]:
        if self.as_base64:
            return (self.blob.padded_base64 if self.padded else self.blob.base64,)
        return (self.blob.data, self.blob.padding) if self.padded else (self.blob.data,)


@dataclass(frozen=True)
class File:
    """A file to be written. Blobs are encoded only as their turn comes, and only the first time."""

    path: Path
    pieces: list[bytes | Stretch]

    def chunks(self) -> Iterator[Bytes]:
        for piece in self.pieces:
            yield from (piece,) if isinstance(piece, bytes) else piece.chunks()

    @cached_property
    def digest(self) -> str:
        """Equal for equal content, and cheap: it does not read the blobs."""
        return digest_of(*(p if isinstance(p, bytes) else p.blob.digest for p in self.pieces)).hex()


class _Buffer:
    """The file's one buffer, and the views into it."""

    def __init__(self, views: Iterable[Entry]) -> None:
        self.blobs: list[Blob] = []
        self.views: list[str] = []
        self.length = 0
        for view in views:
            assert view.blob
            self.add(view.blob, view.fields)

    def add(self, blob: Blob, fields: str = "") -> int:
        size = len(blob.data)
        self.views.append(
            f'{{"buffer":0,"byteOffset":{self.length},"byteLength":{size}{"," if fields else ""}{fields}}}'
        )
        self.blobs.append(blob)
        self.length += size + len(blob.padding)
        return len(self.views) - 1

    def fields(self, uri: str = "") -> list[str]:
        return (
            [listing("bufferViews", self.views), f'"buffers":[{{"byteLength":{self.length}{uri}}}]']
            if self.views
            else []
        )


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal(f'"{path.name}" is no glTF file name. End it with .glb or .gltf.')


def files(document: Document, path: Path, separate: bool = False, stamped: bool = False) -> list[File]:
    """The files to write, the main one last. `stamped` names the others by content, so none is replaced."""
    check_suffix(path)
    buffer = _Buffer(document.entries.get("bufferViews", ()))
    images = [(entry, entry.blob) for entry in document.entries.get("images", ()) if entry.blob]
    if path.suffix.lower() == ".glb":
        return [File(path, _binary(document, buffer, images))]
    if separate:
        return _separate(document, buffer, images, path, stamped)
    return [File(path, _embedded(document, buffer, images))]


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")


def _json(document: Document, images: list[str], buffer_fields: list[str]) -> bytes:
    image_fields = [listing("images", images)] if images else []
    return _encode("{" + ",".join(document.fields() + image_fields + buffer_fields) + "}")


def _mime_type(entry: Entry) -> str:
    return next(mime for mime in _IMAGE_SUFFIXES if mime in entry.fields)


def _binary(document: Document, buffer: _Buffer, images: list[tuple[Entry, Blob]]) -> list[bytes | Stretch]:
    texts = [entry.text(f'"bufferView":{buffer.add(blob)}') for entry, blob in images]
    return [*glb_head(_json(document, texts, buffer.fields()), buffer.length), *map(Stretch, buffer.blobs)]


def glb_head(text: bytes, buffer_length: int) -> list[bytes]:
    """All of a .glb that comes before the buffer's bytes."""
    text += b" " * (-len(text) % 4)
    total = 20 + len(text) + (8 + buffer_length if buffer_length else 0)
    if total > MAX_GLB_BYTES:
        raise Refusal("A .glb cannot be larger than 4 GB. Export a .gltf with separate files.")
    head = struct.pack("<4sIII4s", GLB_MAGIC, 2, total, len(text), JSON_CHUNK)
    return [head, text, struct.pack("<I4s", buffer_length, BINARY_CHUNK) if buffer_length else b""]


def _embedded(document: Document, buffer: _Buffer, images: list[tuple[Entry, Blob]]) -> list[bytes | Stretch]:
    # JSON escapes every NUL in the artist's text, so a raw one can mark where base64 goes.
    texts = [entry.text(f'"uri":"data:{_mime_type(entry)};base64,\0"') for entry, _ in images]
    text = _json(document, texts, buffer.fields(',"uri":"data:application/octet-stream;base64,\0"'))
    payloads = [[Stretch(blob, padded=False, as_base64=True)] for _, blob in images]
    payloads.append([Stretch(blob, as_base64=True) for blob in buffer.blobs])
    pieces = text.split(b"\0")
    return list(chain.from_iterable([piece, *payload] for piece, payload in zip(pieces, [*payloads, []])))


def _separate(
    document: Document, buffer: _Buffer, images: list[tuple[Entry, Blob]], path: Path, stamped: bool
) -> list[File]:
    sides: list[File] = []

    def beside(name: str, suffix: str, pieces: list[bytes | Stretch]) -> str:
        relative = name + (f"-{File(path, pieces).digest[:12]}" if stamped else "") + suffix
        sides.append(File(path.parent / relative, pieces))
        return f'"uri":"{quote(relative)}"'

    names = distinct_file_names(entry.name or "image" for entry, _ in images)
    texts = [
        entry.text(
            beside(f"{path.stem}_textures/{name}", _IMAGE_SUFFIXES[_mime_type(entry)], [Stretch(blob, False)])
        )
        for (entry, blob), name in zip(images, names)
    ]
    uri = "," + beside(path.stem, ".bin", list(map(Stretch, buffer.blobs))) if buffer.blobs else ""
    return [*sides, File(path, [_json(document, texts, buffer.fields(uri))])]
