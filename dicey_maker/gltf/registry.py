"""The vendor extensions that ride on nodes. Our exporter, Blender's, and the importer all ask here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .elements import Json


@dataclass(frozen=True)
class NodeExtension:
    """How one extension is written from a Blender object and read back onto one.

    `write` gives the body, or None when the object has none. `read` stores a body on an imported
    object, and may return an object to take its place. Either raises `Refusal` for unsound data, which
    is then left out and reported.

    So that large scenes stay fast, `write` is only asked about objects that have the custom property
    `marker`, or are of `object_type`; with neither, about all. The marker stays out of the extras.
    """

    name: str
    write: Callable[[Any], Json | None]
    read: Callable[[Any, Json], Any]
    marker: str | None = None
    object_type: str | None = None
    # A second spelling, which is also read, and also written for the Small World target.
    alias: str | None = None
    # Whether the body stands for the object's geometry, so that the node gets no mesh.
    replaces_mesh: bool = False

    @property
    def spellings(self) -> tuple[str, ...]:
        return (self.name, self.alias) if self.alias else (self.name,)


_extensions: dict[str, NodeExtension] = {}


def register(extension: NodeExtension) -> None:
    """Add an extension, or replace the one of the same name."""
    _extensions[extension.name] = extension


def unregister(name: str) -> None:
    _extensions.pop(name, None)


def registered() -> list[NodeExtension]:
    return [_extensions[name] for name in sorted(_extensions)]
