"""Immutable pieces of glTF that point at each other directly, and get their indices only in a document."""

import base64
import hashlib
import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..rules.names import stem

Json = dict[str, Any]
Bytes = bytes | memoryview
# Bytes, or a contiguous array. The buffer protocol has no type before Python 3.12.
Buffer = Any

# Blobs are padded to this, so that they stay 4-byte aligned and their base64 texts can be joined.
ALIGNMENT = 12
# A lone high surrogate is in no text that Blender holds, so it can mark where an index goes.
_HOLE = "\ud800"

quote = json.encoder.encode_basestring
to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def digest_of(*pieces: str | Buffer) -> bytes:
    """A fingerprint of content. SHA-1 is the fastest hash that is wide enough, and guards no secret."""
    views = [memoryview(p.encode(errors="surrogatepass") if isinstance(p, str) else p) for p in pieces]
    hasher = hashlib.sha1(repr([view.nbytes for view in views]).encode(), usedforsecurity=False)
    for view in views:
        hasher.update(view)
    return hasher.digest()


class Blob:
    """Bytes that go into the file's buffer, or an image."""

    def __init__(self, data: Buffer, digest: bytes | None = None) -> None:
        self.data = memoryview(data).cast("B")
        self.digest = digest or digest_of(self.data)
        self.padding = bytes(-len(self.data) % ALIGNMENT)

    @cached_property
    def base64(self) -> bytes:
        return base64.b64encode(self.data)

    @cached_property
    def padded_base64(self) -> bytes:
        return base64.b64encode(b"".join((self.data, self.padding)))


class Part:
    """One entry of a top-level glTF list. Where the body needs an index, it holds the other `Part`.

    Parts with equal digests are stored once, whatever their names. `identity` keeps equal parts apart.
    A material's is its name's stem: "Wood" and "Wood.001" may merge, "Wood" and "Oak" may not.
    """

    __slots__ = ("blob", "digest", "extensions", "kind", "links", "name", "names", "texts")

    def __init__(
        self, kind: str, body: Json, name: str = "", blob: Blob | None = None, identity: str = ""
    ) -> None:
        self.kind, self.name, self.blob = kind, name, blob
        _links.clear()
        text, self.links = _to_template(body), tuple(_links)
        self.texts = tuple(text[1:-1].split(f'"{_HOLE}"'))
        self.extensions = frozenset(extension_names(body)) if '"extensions"' in text else _NONE
        # Its own name and those of all that it points at, which the digest leaves out.
        self.names: tuple[object, ...] = (
            (name, *[link.names for link in self.links if link.kind in _NAMED]) if kind in _NAMED else ()
        )
        identity = stem(name) if kind == "materials" else identity
        contents = [link.digest for link in self.links] + ([blob.digest] if blob else [])
        head = f"{kind}{text}{identity}\0".encode(errors="surrogatepass")
        self.digest: bytes = hashlib.sha1(b"".join([head, *contents]), usedforsecurity=False).digest()

    @classmethod
    def written(
        cls,
        kind: str,
        texts: tuple[str, ...],
        links: tuple["Part", ...],
        digest: bytes,
        blob: Blob | None = None,
    ) -> "Part":
        """A nameless part whose fields are JSON text already, with a link between each two texts."""
        part = cls.__new__(cls)
        part.kind, part.texts, part.links, part.digest, part.blob = kind, texts, links, digest, blob
        part.name, part.names, part.extensions = "", (), _NONE
        return part


_NAMED = frozenset(("meshes", "materials", "textures", "images", "samplers"))
_NONE = frozenset[str]()
# The parts that the encoder has met in the body at hand.
_links: list[Part] = []


def _hole_for(part: Part) -> str:
    _links.append(part)
    return _HOLE


_to_template = json.JSONEncoder(
    ensure_ascii=False,
    check_circular=False,
    allow_nan=False,
    sort_keys=True,
    separators=(",", ":"),
    default=_hole_for,
).encode


def extension_names(value: object) -> Iterator[str]:
    """Every extension that a piece of JSON uses. Extras are the artist's, whatever their keys."""
    if isinstance(value, dict):
        yield from value.get("extensions", ())
        for key, child in value.items():
            if key != "extras":
                yield from extension_names(child)
    elif isinstance(value, list):
        for child in value:
            yield from extension_names(child)


def present(**fields: Any) -> Json:
    """The fields that have a value; glTF forbids empty lists and objects."""
    return {key: value for key, value in fields.items() if value is not None and value not in ({}, [])}


_COMPONENT_TYPES = {np.dtype(np.uint16): 5123, np.dtype(np.uint32): 5125, np.dtype(np.float32): 5126}
_VERTICES, _INDICES = ('"target":34962',), ('"target":34963',)
# Nine digits give back the very same single-precision number.
_BOUNDS = ',"min":[%.9g,%.9g,%.9g],"max":[%.9g,%.9g,%.9g]'


def accessor(values: NDArray[Any], source: bytes, bounded: bool = False) -> Part:
    """Vertex rows, or a flat array of indices. Only positions are `bounded`.

    `source` stands in for their digest, to save hashing them.
    """
    target, shape = (_INDICES, "SCALAR") if values.ndim == 1 else (_VERTICES, f"VEC{values.shape[1]}")
    view = Part.written("bufferViews", target, (), source, Blob(values, source))
    fields = f',"componentType":{_COMPONENT_TYPES[values.dtype]},"count":{len(values)},"type":"{shape}"'
    if bounded:
        columns = values.T.copy()
        fields += _BOUNDS % (*np.minimum.reduce(columns, 1).tolist(), *np.maximum.reduce(columns, 1).tolist())
    return Part.written("accessors", ('"bufferView":', fields), (view,), source + b"accessor")


def image(data: Bytes, mime_type: str, name: str) -> Part:
    return Part("images", {"mimeType": mime_type}, name, Blob(data))
