"""The three ways a document becomes files: binary, embedded, and with its bytes beside it."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from ..rules.names import distinct_file_names
from ..rules.refusal import Refusal
from . import meshopt
from .document import Document, Entry
from .elements import Blob, Bytes, Element, digest_of, to_json

SUFFIXES = (".glb", ".gltf")
GLB_MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
SHARED_FOLDER = "textures"
MAX_GLB_BYTES = 2**32 - 1

_IMAGE_SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp"}


class Stretch(NamedTuple):
    """Blobs one after another, each as these of its attributes."""

    blobs: Sequence[Blob]
    forms: tuple[str, ...] = ("data", "padding")

    def chunks(self) -> Iterator[Bytes]:
        taken: Iterator[Any] = map(attrgetter(*self.forms), self.blobs)
        return filter(None, chain.from_iterable(taken) if len(self.forms) > 1 else taken)


Piece = bytes | Stretch


@dataclass(frozen=True)
class File:
    """A file to be written. Blobs are encoded only as their turn comes, and only the first time."""

    path: Path
    pieces: Sequence[Piece]

    def chunks(self) -> Iterator[Bytes]:
        return chain.from_iterable(
            (piece,) if isinstance(piece, bytes) else piece.chunks() for piece in self.pieces
        )

    @cached_property
    def digest(self) -> str:
        """Equal for equal content, and cheap: it does not read the blobs."""
        pieces = (
            p if isinstance(p, bytes) else b"".join([blob.digest for blob in p.blobs]) for p in self.pieces
        )
        return digest_of(*pieces).hex()

    @property
    def size(self) -> int:
        return sum(map(len, self.chunks()))


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal(f'"{path.name}" is no glTF file name. End it with .glb or .gltf.')


def files(document: Document, path: Path, separate: bool = False, stamped: bool = False) -> list[File]:
    """The files to write, the main one last. `stamped` names the others by content, so none is replaced."""
    check_suffix(path)
    images = [(entry, entry.blob) for entry in document.entries["images"] if entry.blob]
    if path.suffix.lower() == ".glb":
        return [File(path, _binary(document.fork(), images))]
    if separate:
        return _separate(document, images, path, stamped)
    return [File(path, _embedded(document, images))]


def shared_name(data: Bytes, mime_type: str) -> str:
    """The path of an image that many files use. It goes by content, so that it is stored once."""
    return f"{SHARED_FOLDER}/{digest_of(data).hex()[:12]}{_IMAGE_SUFFIXES[mime_type]}"


def with_shared_images(document: Document, path: Path) -> list[File]:
    """A .gltf that embeds all but its images, and comes last."""
    images = [
        (entry, entry.blob, shared_name(entry.blob.data, _mime_type(entry)))
        for entry in document.entries["images"]
        if entry.blob
    ]
    sides = [File(path.parent / name, [Stretch([blob], ("data",))]) for _, blob, name in images]
    return [
        *sides,
        File(path, _embedded(document, [], [entry.text(f'"uri":"{name}"') for entry, _, name in images])),
    ]


def json_text(document: Document, images: list[str], buffer_uri: str = "") -> bytes:
    fields = document.fields()
    if images:
        fields.append(f'"images":[{",".join(images)}]')
    if document.blobs:
        buffers = [f'{{"byteLength":{document.buffer_length}{buffer_uri}}}']
        if length := document.unpacked_length:
            buffers.append(
                to_json({"byteLength": length, "extensions": {meshopt.EXTENSION: {"fallback": True}}})
            )
        fields.append(f'"buffers":[{",".join(buffers)}]')
    return f"{{{','.join(fields)}}}".encode(errors="replace")


def _mime_type(entry: Entry) -> str:
    return next(mime for mime in _IMAGE_SUFFIXES if mime in entry.fields)


def _binary(document: Document, images: list[tuple[Entry, Blob]]) -> list[Piece]:
    texts = [
        entry.text(f'"bufferView":{document.add(Element("bufferViews", {}, blob=blob))}')
        for entry, blob in images
    ]
    return [*glb_head(json_text(document, texts), document.buffer_length), Stretch(document.blobs)]


def glb_head(text: bytes, buffer_length: int) -> list[bytes]:
    """All of a .glb that comes before the buffer's bytes."""
    padding = b" " * (-len(text) % 4)
    total = 20 + len(text) + len(padding) + (8 + buffer_length if buffer_length else 0)
    if total > MAX_GLB_BYTES:
        raise Refusal("A .glb cannot be larger than 4 GB. Export a .gltf with separate files.")
    head = struct.pack("<4sIII4s", GLB_MAGIC, 2, total, len(text) + len(padding), JSON_CHUNK)
    return [head, text, padding, struct.pack("<I4s", buffer_length, BINARY_CHUNK) if buffer_length else b""]


def _embedded(
    document: Document, images: list[tuple[Entry, Blob]], outside: Sequence[str] = ()
) -> list[Piece]:
    # JSON escapes every NUL in the artist's text, so a raw one can mark where base64 goes.
    texts = [entry.text(f'"uri":"data:{_mime_type(entry)};base64,\0"') for entry, _ in images]
    pieces = json_text(
        document, [*texts, *outside], ',"uri":"data:application/octet-stream;base64,\0"'
    ).split(b"\0")
    payloads = [
        *(Stretch([blob], ("base64",)) for _, blob in images),
        Stretch(document.blobs, ("padded_base64",)),
    ]
    return [*(piece for pair in zip(pieces[:-1], payloads) for piece in pair), pieces[-1]]


def _separate(document: Document, images: list[tuple[Entry, Blob]], path: Path, stamped: bool) -> list[File]:
    sides: list[File] = []

    def beside(name: str, suffix: str, content: Stretch) -> str:
        relative = name + (f"-{File(path, [content]).digest[:12]}" if stamped else "") + suffix
        sides.append(File(path.parent / relative, [content]))
        return f'"uri":"{quote(relative)}"'

    names = distinct_file_names(entry.name or "image" for entry, _ in images)
    texts = [
        entry.text(
            beside(
                f"{path.stem}_textures/{name}", _IMAGE_SUFFIXES[_mime_type(entry)], Stretch([blob], ("data",))
            )
        )
        for (entry, blob), name in zip(images, names)
    ]
    uri = "," + beside(path.stem, ".bin", Stretch(document.blobs)) if document.blobs else ""
    return [*sides, File(path, [json_text(document, texts, uri)])]
