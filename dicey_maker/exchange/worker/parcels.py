"""Values on their way between two Blenders, or resting in the cache. Datablocks travel by name."""

import io
import os
import pickle
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import bpy
from bpy.types import ID

from ...scene import datablocks

Address = tuple[str, str, str]

_ROOT = __name__.rsplit(".", 3)[0]
# The package has one name as an extension and another in the worker.
_OWN_MODULE = re.compile(r".*?(?=\.(exchange|gltf|rules|scene)\.[\w.]+$)")


def address(block: ID) -> Address:
    """The collection of `bpy.data`, the name, and the library's path."""
    library = block.library and os.path.normpath(bpy.path.abspath(block.library.filepath))
    return datablocks.kind_of(block), block.name, library or ""


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: Any) -> Address | None:
        return address(value) if isinstance(value, ID) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        self._blocks = cache(lambda kind: {address(block): block for block in getattr(bpy.data, kind)})

    def persistent_load(self, wanted: Address) -> ID:
        kind, name, library = wanted
        if library and wanted not in self._blocks(kind):
            # Blender leaves linked data out of a partial file unless local data uses it.
            with bpy.data.libraries.load(library, link=True) as (_, linked):
                setattr(linked, kind, [name])
            self._blocks.cache_clear()
        return self._blocks(kind)[wanted]

    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(_OWN_MODULE.sub(_ROOT, module, count=1), name)


@dataclass(frozen=True)
class Parcel:
    """Only for bytes that this add-on made itself: loading one can run code."""

    data: bytes

    @classmethod
    def of(cls, value: Any) -> "Parcel":
        stream = io.BytesIO()
        _Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(value)
        return cls(stream.getvalue())

    def load(self) -> Any:
        return _Unpickler(self.data).load()
