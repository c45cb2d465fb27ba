"""Gives parts their indices, and collects them into one glTF document."""

from collections import defaultdict
from dataclasses import dataclass

from .parts import Blob, Json, Part, to_json

VERSION = "0.1.0"
GENERATOR = "Dicey Maker"
LIGHTS = "KHR_lights_punctual"


@dataclass(slots=True)
class Entry:
    """A part in its place: its fields as JSON text without the braces."""

    name: str
    fields: str
    blob: Blob | None = None

    def text(self, *more: str) -> str:
        name = f'"name":{to_json(self.name)}' if self.name else ""
        return "{" + ",".join(filter(None, (name, self.fields, *more))) + "}"


class Document:
    """Everything but where the bytes go, which is the container's choice."""

    def __init__(self) -> None:
        self.nodes: list[str] = []
        self.scene: Json = {}
        self.asset: Json = {"generator": f"{GENERATOR} {VERSION}", "version": "2.0"}
        self.extensions_used: set[str] = set()
        self.entries: defaultdict[str, list[Entry]] = defaultdict(list)
        self._indices: dict[bytes, int] = {}

    def add(self, part: Part) -> int:
        """The part's index. Of equal parts the first stays, under the name that sorts first."""
        index = self._indices.get(part.digest)
        entries = self.entries[part.kind]
        if index is not None:
            entries[index].name = min(entries[index].name, part.name)
            return index
        fields = part.texts[0]
        if part.links:
            fields += "".join([f"{self.add(link)}{text}" for link, text in zip(part.links, part.texts[1:])])
        index = self._indices[part.digest] = len(entries)
        entries.append(Entry(part.name, fields, part.blob))
        self.extensions_used |= part.extensions
        return index

    def count(self, kind: str) -> int:
        return len(self.entries.get(kind, ()))

    def fields(self) -> list[str]:
        """The top-level JSON fields that are the same in every container."""
        fields = [f'"asset":{to_json(self.asset)}']
        if self.extensions_used:
            fields.append(f'"extensionsUsed":{to_json(sorted(self.extensions_used))}')
        fields.append(f'"scene":0,"scenes":[{to_json(self.scene)}]')
        if self.nodes:
            fields.append(listing("nodes", self.nodes))
        for kind, entries in sorted(self.entries.items()):
            if kind not in ("bufferViews", "images"):
                field = listing(kind, [entry.text() for entry in entries])
                fields.append(f'"extensions":{{"{LIGHTS}":{{{field}}}}}' if kind == "lights" else field)
        return fields


def listing(key: str, texts: list[str]) -> str:
    return f'"{key}":[{",".join(texts)}]'
