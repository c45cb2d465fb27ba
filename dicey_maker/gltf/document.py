"""Gives elements their indices, and collects them into one glTF document."""

import json
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple

from . import meshopt
from .elements import Blob, Compressed, Element, Json, quote, to_json

VERSION = "0.2.0"
GENERATOR = "Dicey Maker"
LIGHTS = "KHR_lights_punctual"


class Entry(NamedTuple):
    """An element in its place: its fields as JSON text without the braces."""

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
        # The bodies of root extensions. Their lists of elements are added as those are used.
        self.extensions: dict[str, Json] = {}
        self.extensions_used: set[str] = set()
        self.extensions_required: set[str] = set()
        self.entries: defaultdict[str, list[Entry]] = defaultdict(list)
        self.blobs: list[Blob] = []
        self.buffer_length = 0
        # That of the second buffer, which has no bytes in the file: compressed views unpack into it.
        self.unpacked_length = 0
        self._indices: dict[bytes, int] = {}
        # For each kind, how many entries are sealed, and their text.
        self._sealed: dict[str, tuple[int, str]] = {}

    @classmethod
    def sealed(cls, elements: Iterable[Element]) -> "Document":
        """A start for many documents, with these elements laid out and written down once. Use it through `fork`."""
        document = cls()
        for element in elements:
            document.add(element)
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

    def add(self, element: Element) -> int:
        """The element's index. Of equal elements the first stays, under the name that sorts first."""
        index, entries = self._indices.get(element.digest), self.entries[element.kind]
        if index is not None:
            if element.name < entries[index].name and index >= self._sealed.get(element.kind, (0,))[0]:
                entries[index] = entries[index]._replace(name=element.name)
            return index
        fields = element.texts[0]
        for link, text in zip(element.links, element.texts[1:]):
            fields += f"{self.add(link)}{text}"
        if element.kind == "bufferViews" and element.blob:
            fields = self._stow(element.blob) + (f",{fields}" if fields else "")
        index = self._indices[element.digest] = len(entries)
        entries.append(Entry(element.name, fields, element.blob))
        if element.extensions:
            self.extensions_used |= element.extensions
        return index

    def text_of(self, body: Json) -> str:
        """A piece of JSON as text, with indices in the place of elements, which are added."""
        return json.dumps(body, ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=self.add)

    def _stow(self, blob: Blob) -> str:
        offset = self.buffer_length
        self.blobs.append(blob)
        self.buffer_length += len(blob.data) + len(blob.padding)
        place = f'"buffer":0,"byteOffset":{offset},"byteLength":{len(blob.data)}'
        if not isinstance(blob, Compressed):
            return place
        offset = self.unpacked_length
        self.unpacked_length += blob.length + -blob.length % 4
        return (
            f'"buffer":1,"byteOffset":{offset},"byteLength":{blob.length},'
            f'"extensions":{{"{meshopt.EXTENSION}":{{{place},{blob.fields}}}}}'
        )

    def _text(self, kind: str) -> str:
        count, text = self._sealed.get(kind, (0, ""))
        rest = [entry.text() if entry.name else f"{{{entry.fields}}}" for entry in self.entries[kind][count:]]
        return ",".join([text, *rest] if text else rest)

    def fields(self) -> list[str]:
        """The top-level JSON fields, but for the buffer and the images."""
        rooted = {name: [self.text_of(body)[1:-1]] for name, body in self.extensions.items()}
        scene, lists = self.text_of(self.scene), list[str]()
        for kind in sorted(self.entries):
            if self.entries[kind] and kind != "images":
                extension, _, name = kind.rpartition("/")
                (rooted.setdefault(extension, []) if extension else lists).append(
                    f'"{name}":[{self._text(kind)}]'
                )
        used = self.extensions_used.union(self.extensions_required, rooted)
        fields = [f'"asset":{to_json(self.asset)}']
        for key, names in (("extensionsUsed", used), ("extensionsRequired", self.extensions_required)):
            if names:
                fields.append(f'"{key}":{to_json(sorted(names))}')
        fields.append(f'"scene":0,"scenes":[{scene}]')
        if self.nodes:
            fields.append(f'"nodes":[{",".join(self.nodes)}]')
        if rooted:
            bodies = (
                f"{quote(name)}:{{{','.join(filter(None, body))}}}" for name, body in sorted(rooted.items())
            )
            lists.append(f'"extensions":{{{",".join(bodies)}}}')
        return fields + lists
