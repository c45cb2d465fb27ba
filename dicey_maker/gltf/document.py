"""Gives parts their indices, and collects them into one glTF document."""

from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from .parts import Blob, Json, Part, quote, to_json

VERSION = "0.1.0"
GENERATOR = "Dicey Maker"
LIGHTS = "KHR_lights_punctual"


class Entry(NamedTuple):
    """A part in its place: its fields as JSON text without the braces."""

    name: str
    fields: str
    blob: Blob | None = None

    def text(self, *more: str) -> str:
        name = f'"name":{quote(self.name)}' if self.name else ""
        return "{" + ",".join(filter(None, (name, self.fields, *more))) + "}"


class Document:
    """Everything but where the buffer and the images go, which is the container's choice."""

    def __init__(self) -> None:
        self.nodes: list[str] = []
        self.scene: Json = {}
        self.asset: Json = {"generator": f"{GENERATOR} {VERSION}", "version": "2.0"}
        self.extensions_used: set[str] = set()
        self.entries: defaultdict[str, list[Entry]] = defaultdict(list)
        self.blobs: list[Blob] = []
        self.buffer_length = 0
        self._indices: dict[bytes, int] = {}
        # For each kind, how many entries are sealed, and their text.
        self._sealed: dict[str, tuple[int, str]] = {}

    @classmethod
    def sealed(cls, parts: Iterable[Part]) -> "Document":
        """A start for many documents, with these parts laid out and written down once. Use it through `fork`."""
        document = cls()
        for part in parts:
            document.add(part)
        document._sealed = {
            kind: (len(entries), document._text(kind)) for kind, entries in document.entries.items()
        }
        return document

    def fork(self) -> "Document":
        """A copy that can be added to."""
        twin = copy(self)
        vars(twin).update({name: copy(value) for name, value in vars(self).items()})
        twin.entries.update({kind: entries[:] for kind, entries in self.entries.items()})
        return twin

    def add(self, part: Part) -> int:
        """The part's index. Of equal parts the first stays, under the name that sorts first."""
        index, entries = self._indices.get(part.digest), self.entries[part.kind]
        if index is not None:
            if part.name < entries[index].name and index >= self._sealed.get(part.kind, (0,))[0]:
                entries[index] = entries[index]._replace(name=part.name)
            return index
        fields = part.texts[0]
        for number, link in enumerate(part.links, 1):
            fields += f"{self.add(link)}{part.texts[number]}"
        if part.kind == "bufferViews" and part.blob:
            fields = self._stow(part.blob) + (f",{fields}" if fields else "")
        index = self._indices[part.digest] = len(entries)
        entries.append(Entry(part.name, fields, part.blob))
        if part.extensions:
            self.extensions_used |= part.extensions
        return index

    def _stow(self, blob: Blob) -> str:
        offset = self.buffer_length
        self.blobs.append(blob)
        self.buffer_length += len(blob.data) + len(blob.padding)
        return f'"buffer":0,"byteOffset":{offset},"byteLength":{len(blob.data)}'

    def _text(self, kind: str) -> str:
        count, text = self._sealed.get(kind, (0, ""))
        rest = [entry.text() if entry.name else f"{{{entry.fields}}}" for entry in self.entries[kind][count:]]
        return ",".join([text, *rest] if text else rest)

    def fields(self) -> list[str]:
        """The top-level JSON fields, but for the buffer and the images."""
        fields = [f'"asset":{to_json(self.asset)}']
        if self.extensions_used:
            fields.append(f'"extensionsUsed":{to_json(sorted(self.extensions_used))}')
        fields.append(f'"scene":0,"scenes":[{to_json(self.scene)}]')
        if self.nodes:
            fields.append(f'"nodes":[{",".join(self.nodes)}]')
        for kind in sorted(self.entries):
            if self.entries[kind] and kind != "images":
                field = f'"{kind}":[{self._text(kind)}]'
                fields.append(f'"extensions":{{"{LIGHTS}":{{{field}}}}}' if kind == "lights" else field)
        return fields
