"""Immutable pieces of glTF that point at each other directly, and get their indices only in a document."""

import base64
import hashlib
import json
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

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

    def __reduce__(self) -> tuple[Any, ...]:
        return Blob, (bytes(self.data), self.digest)

    @cached_property
    def base64(self) -> bytes:
        return base64.b64encode(self.data)

    @cached_property
    def padded_base64(self) -> bytes:
        return base64.b64encode(b"".join((self.data, self.padding)))


class Compressed(Blob):
    """A buffer view's bytes in meshopt's format. `fields` say how to get its `length` bytes back."""

    def __init__(self, data: Buffer, digest: bytes, length: int, fields: str) -> None:
        super().__init__(data, digest)
        self.length, self.fields = length, fields


class Element:
    """One entry of a glTF list. Where the body needs an index, it holds the other `Element`.

    `kind` names the list: "meshes", or "KHR_lights_punctual/lights" for one in a root extension.

    Elements with equal digests are stored once, whatever their names. `identity` keeps equal elements apart.
    A material's is its name's stem: "Wood" and "Wood.001" may merge, "Wood" and "Oak" may not.
    """

    __slots__ = ("blob", "digest", "extensions", "kind", "links", "name", "names", "texts")

    def __init__(
        self, kind: str, body: Json, name: str = "", blob: Blob | None = None, identity: str = ""
    ) -> None:
        self.kind, self.name, self.blob = kind, name, blob
        _links.clear()
        text, self.links = _to_template(body), tuple(_links)
        self.texts = tuple(text[1:-1].replace(f'"{_HOLE}"', _HOLE).split(_HOLE))
        self.extensions = frozenset(extension_names(body)) if '"extensions"' in text else _NONE
        # Its own name and those of all that it points at, which the digest leaves out.
        self.names: tuple[object, ...] = (
            (name, *[link.names for link in self.links if link.kind in _NAMED]) if kind in _NAMED else ()
        )
        identity = identity or (stem(name) if kind == "materials" else "")
        contents = [link.digest for link in self.links] + ([blob.digest] if blob else [])
        head = f"{kind}{text}{identity}\0".encode(errors="surrogatepass")
        self.digest: bytes = hashlib.sha1(b"".join([head, *contents]), usedforsecurity=False).digest()

    def body(self) -> Json:
        """Its fields as data again, for a pass that makes a changed copy."""
        pieces = [self.texts[0]]
        for number, text in enumerate(self.texts[1:]):
            # Only a pointer's text goes on after its index.
            pieces += (f"{_HOLE}{number}" if text[:1] == "/" else f'{{"{_HOLE}":{number}}}', text)

        def linked(body: Json) -> Json | Element:
            if _HOLE in body:
                return self.links[body[_HOLE]]
            if isinstance(pointer := body.get("pointer"), str) and _HOLE in pointer:
                number, _, path = pointer.partition(_HOLE)[2].partition("/")
                return {"pointer": Pointer(self.links[int(number)], path)}
            return body

        return json.loads(f"{{{''.join(pieces)}}}", object_hook=linked)

    def relinked(self, links: Sequence["Element"]) -> "Element":
        """A copy that points at these instead."""
        twin = copy(self)
        twin.links, twin.digest = tuple(links), digest_of(self.digest, *(link.digest for link in links))
        return twin

    @classmethod
    def written(
        cls,
        kind: str,
        texts: tuple[str, ...],
        links: tuple["Element", ...],
        digest: bytes,
        blob: Blob | None = None,
    ) -> "Element":
        """A nameless element whose fields are JSON text already, with a link between each two texts."""
        element = cls.__new__(cls)
        element.kind, element.texts, element.links, element.digest, element.blob = (
            kind,
            texts,
            links,
            digest,
            blob,
        )
        element.name, element.names, element.extensions = "", (), _NONE
        return element


_NAMED = frozenset(("meshes", "materials", "textures", "images", "samplers"))
_NONE = frozenset[str]()
# The elements that the encoder has met in the body at hand.
_links: list[Element] = []


@dataclass(frozen=True)
class Pointer:
    """A JSON pointer to something in an element."""

    element: Element
    path: str


def _hole_for(value: Element | Pointer) -> str:
    if isinstance(value, Element):
        _links.append(value)
        return _HOLE
    _links.append(value.element)
    return f"{'/extensions' * ('/' in value.element.kind)}/{value.element.kind}/{_HOLE}/{value.path}"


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


COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
SHAPES = {(): "SCALAR", (2,): "VEC2", (3,): "VEC3", (4,): "VEC4", (4, 4): "MAT4"}
FOR_VERTICES, FOR_INDICES = '"target":34962', '"target":34963'


def bounds_of(values: NDArray[Any]) -> str:
    """An accessor's fields for them. Nine digits give back the very same single-precision number."""
    columns = values.reshape(len(values), -1).T.copy()
    row = ",".join(["%.9g"] * len(columns))
    bounds = (*np.minimum.reduce(columns, 1).tolist(), *np.maximum.reduce(columns, 1).tolist())
    return f',"min":[{row}],"max":[{row}]' % bounds


def accessor(
    values: NDArray[Any],
    use: Literal["VERTICES", "INDICES", "DATA"] = "DATA",
    source: bytes = b"",
    *,
    bounded: bool = False,
    normalized: bool = False,
) -> Element:
    """A row for each item, in any type that glTF has. `source` stands in for their digest, to save hashing them."""
    view_fields = FOR_VERTICES if use == "VERTICES" else FOR_INDICES if use == "INDICES" else ""
    component, shape = COMPONENT_TYPES[values.dtype.str[1:]], SHAPES[values.shape[1:]]
    fields = f',"componentType":{component},"count":{len(values)},"type":"{shape}"'
    if normalized:
        fields += ',"normalized":true'
    if bounded:
        fields += bounds_of(values)
    if use == "VERTICES" and (spare := -(values.nbytes // len(values)) % 4):
        # Each vertex must start on a multiple of four bytes.
        values = np.pad(values.reshape(len(values), -1), ((0, 0), (0, spare // values.itemsize)))
        view_fields += f',"byteStride":{values[0].nbytes}'
    values = np.ascontiguousarray(values)
    source = source or digest_of(view_fields, fields, values.ravel())
    view = Element.written("bufferViews", (view_fields,), (), source, Blob(values, source))
    return Element.written("accessors", ('"bufferView":', fields), (view,), source + b"accessor")


def samplers(curves: Sequence[tuple[NDArray[np.float32], NDArray[np.float32]]]) -> list[Json]:
    """The input and the output of each pair of rising times and values. They all share one buffer view."""
    blob = Blob(np.concatenate([rows.ravel() for pair in curves for rows in pair]))
    views, offset = (Element.written("bufferViews", ("",), (), blob.digest + b"keys", blob),), 0

    def part(rows: NDArray[np.float32], bounds: str = "") -> Element:
        nonlocal offset
        fields = f',"byteOffset":{offset},"componentType":5126,"count":{len(rows)},"type":"{SHAPES[rows.shape[1:]]}"'
        offset += rows.nbytes
        return Element.written(
            "accessors", ('"bufferView":', fields + bounds), views, blob.digest + (fields + bounds).encode()
        )

    return [
        {
            "input": part(times, f',"min":[{times.item(0):.9g}],"max":[{times.item(-1):.9g}]'),
            "output": part(values),
        }
        for times, values in curves
    ]


def sparse_accessor(values: NDArray[np.float32]) -> Element:
    """For vertex rows of which most may be zero."""
    rows = np.flatnonzero(values.any(axis=1)).astype(np.uint32)
    if len(rows) > len(values) / 2:
        return accessor(values, "VERTICES", bounded=True)
    body = accessor(values, bounded=True).body()
    del body["bufferView"]
    if len(rows):
        places, changed = (accessor(each).links[0] for each in (rows, values[rows]))
        indices = {"bufferView": places, "componentType": COMPONENT_TYPES["u4"]}
        body["sparse"] = {"count": len(rows), "indices": indices, "values": {"bufferView": changed}}
    return Element("accessors", body)


def image(data: Bytes, mime_type: str, name: str) -> Element:
    return Element("images", {"mimeType": mime_type}, name, Blob(data))
