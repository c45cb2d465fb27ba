"""Cuts a finished .glb into parts, so that pieces of it can go into another document."""

from functools import cache
from typing import Any

from .elements import Blob, Bytes, Element, Json, image

_LINKS = {
    "accessors": {"bufferView": "bufferViews"},
    "textures": {"source": "images", "sampler": "samplers"},
    "meshes": {"indices": "accessors", "material": "materials"},
    "materials": {"index": "textures"},
    "skins": {"inverseBindMatrices": "accessors"},
    "animations": {"input": "accessors", "output": "accessors"},
}


class Donor:
    """A document whose entries can be taken as parts, with everything they point at."""

    def __init__(self, document: Json, buffer: Bytes) -> None:
        self.document = document
        self._buffer = buffer
        self.part = cache(self._part)

    def body(self, kind: str, index: int) -> Json:
        """An entry with parts in the place of indices. Indices of nodes stay as they are."""
        return self._linked(self.document[kind][index], _LINKS.get(kind, {}))

    def _part(self, kind: str, index: int) -> Element:
        body = self.body(kind, index)
        name = body.pop("name", "")
        if kind == "images":
            return image(self._bytes(body["bufferView"]), body["mimeType"], name)
        if kind == "bufferViews":
            kept: Json = {key: body[key] for key in ("target", "byteStride") if key in body}
            return Element(kind, kept, blob=Blob(self._bytes(index)))
        return Element(kind, body, name)

    def _bytes(self, view_index: int) -> bytes:
        view = self.document["bufferViews"][view_index]
        start = view.get("byteOffset", 0)
        return bytes(self._buffer[start : start + view["byteLength"]])

    def _linked(self, value: Any, links: dict[str, str]) -> Any:
        if isinstance(value, list):
            return [self._linked(item, links) for item in value]
        if not isinstance(value, dict):
            return value
        result = {}
        for key, item in value.items():
            if key == "extras":
                result[key] = item
            elif key == "attributes":
                result[key] = self._accessors(item)
            elif key == "targets":
                result[key] = [self._accessors(target) for target in item]
            elif key in links:
                result[key] = self.part(links[key], item)
            else:
                result[key] = self._linked(item, links)
        return result

    def _accessors(self, attributes: Json) -> Json:
        return {name: self.part("accessors", index) for name, index in attributes.items()}
