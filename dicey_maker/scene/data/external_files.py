"""The files on disk that datablocks read, or remember."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from bpy.types import ID, Object

from ...rules import data_paths
from ..quirks import versions
from ..storage import paths
from . import references

# What Geometry Nodes can import. Any text can be led into such a node, so these go by their ending.
_IMPORTED = re.compile(r".+\.(obj|ply|stl|csv|txt|vdb)", re.IGNORECASE)


class FilePath(NamedTuple):
    """`data_path` leads from the block to a property that holds the `text`."""

    block: ID
    data_path: str
    text: str

    @property
    def path(self) -> Path:
        return paths.in_blend(self.text, self.block.library)

    def set(self, text: str) -> None:
        steps = data_paths.parse(self.data_path)
        owner = data_paths.follow(self.block, steps[:-1])
        room = owner.bl_rna.properties[steps[-1].name].length_max if steps[-1].is_attribute else 0
        # Blender saves the whole of a fixed buffer, where a shorter text leaves the end of a longer one.
        for value in ("_" * (room - 1), text):
            data_paths.assign(self.block, steps, value)


@cache
def _texts(kind: Any) -> list[tuple[str, bool]]:
    """A type's texts that can be set, each with whether it is a path. Setting an image's own would reload it."""
    listed = [prop for prop in kind.bl_rna.properties if prop.type == "STRING" and not prop.is_readonly]
    names = {prop.identifier for prop in listed}
    return [
        (prop.identifier, prop.subtype in ("FILE_PATH", "DIR_PATH") or prop.identifier == "filepath")
        for prop in listed
        if prop.identifier not in ("name", "label") and f"{prop.identifier}_raw" not in names
    ]


def _holders(block: ID) -> Iterator[tuple[str, Any]]:
    for path, struct in references.structs_in(block):
        yield path, struct
        for index, socket in enumerate(getattr(struct, "inputs", ())):
            if socket.type == "STRING":
                yield f"{path}.inputs[{index}]", socket
        for index, bake in enumerate(getattr(struct, "bakes", ())):
            yield f"{path}.bakes[{index}]", bake
        if cache_ := getattr(struct, "point_cache", None):
            yield f"{path}.point_cache", cache_
    for index, packed in enumerate(getattr(block, "packed_files", ())):
        yield f"packed_files[{index}]", packed


def of(block: ID, with_empty: bool = False) -> list[FilePath]:
    found = [
        FilePath(block, f"{path}.{name}".removeprefix("."), text)
        for path, struct in _holders(block)
        for name, is_path in _texts(type(struct))
        if ((text := getattr(struct, name)) or with_empty)
        and (is_path or (path and _IMPORTED.fullmatch(text)))
    ]
    for modifier in block.modifiers if isinstance(block, Object) else ():
        for path, value in versions.node_inputs(modifier):
            if isinstance(value, str) and _IMPORTED.fullmatch(value):
                found.append(FilePath(block, f"modifiers{data_paths.keyed(modifier.name)}{path}", value))
    return [each for each in found if each.text != "<builtin>"]
