"""A glTF file in the pieces that the page fetches. Each is named by its content, so none is fetched twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..gltf import containers, reading
from ..gltf.document import Document
from ..gltf.elements import Blob, Bytes, Json, digest_of, to_json
from ..importing.unpacking import DAMAGE
from ..rules.refusal import Refusal


@dataclass
class Content:
    """`layout` names the piece with the JSON, and lists those of each buffer with their lengths."""

    pieces: dict[str, Sequence[Bytes]] = field(default_factory=dict)
    layout: Json = field(default_factory=dict)

    def add(self, blob: Blob, is_padded: bool = False) -> str:
        self.pieces[name := digest_of(blob.digest, b"." * is_padded).hex()[:20]] = (
            blob.data,
            blob.padding * is_padded,
        )
        return name

    def finish(self, text: bytes, buffers: Sequence[Sequence[Blob]]) -> "Content":
        listed = [
            [(self.add(blob, True), len(blob.data) + len(blob.padding)) for blob in own] for own in buffers
        ]
        self.layout = {"json": self.add(Blob(text)), "buffers": listed}
        return self


def of_document(document: Document) -> Content:
    content = Content()
    images = [entry.text(f'"uri":"pieces/{content.add(entry.blob)}"') for entry in document.entries["images"]]
    return content.finish(containers.json_text(document, images), [document.blobs])


def of_file(path: Path) -> Content:
    content, (document, binary) = Content(), reading.read(path)
    reading.check_hierarchy(
        [node.get("children") for node in document.get("nodes", ()) if isinstance(node, dict)], path.name
    )
    try:
        for image in (each for each in document.get("images", ()) if "uri" in each):
            image["uri"] = f"pieces/{content.add(Blob(reading.bytes_at(image['uri'], path)))}"
        buffers = [
            reading.bytes_at(each.pop("uri"), path) if "uri" in each else binary[: 0 if at else None]
            for at, each in enumerate(document.get("buffers", ()))
        ]
        return content.finish(to_json(document).encode(errors="replace"), [[Blob(data)] for data in buffers])
    except DAMAGE as error:
        raise Refusal(f'"{path.name}" is damaged, or lacks a file that it needs: {error}.') from error
