"""Values on their way between two Blenders, or resting in the cache. Datablocks travel by their address."""

import io
import os
import pickle
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import bpy
from bpy.types import ID

from ..rules.findings import Finding
from ..scene.data import datablocks
from ..scene.storage import paths

# The collection of `bpy.data`, the name, and the library's path.
Address = tuple[str, str, str]

# The files through which the two talk.
DATA, REQUEST, ANSWER, PROGRESS, LOG = "data.blend", "request", "answer", "progress", "log"

_ROOT = __name__.rsplit(".", 2)[0]
# The package has one name as an extension and another in the worker.
_OWN_MODULE = re.compile(r".*?(?=\.(export|gltf|library|rules|scene|worker)\.[\w.]+$)")


class Result(NamedTuple):
    """What a job made, and what it has to say."""

    value: Any
    findings: tuple[Finding, ...] = ()


def address(block: ID) -> Address:
    library = block.library and os.path.normpath(paths.in_blend(block.library.filepath))
    return datablocks.kind_of(block), block.name, library or ""


def by_address() -> Callable[[Address], ID]:
    """Looks datablocks up, as they are named now."""
    blocks = cache(lambda kind: {address(block): block for block in getattr(bpy.data, kind)})
    return lambda wanted: blocks(wanted[0])[wanted]


class _Pickler(pickle.Pickler):
    address_of: Callable[[ID], Address]
    has_blocks = False

    def persistent_id(self, value: Any) -> Address | None:
        if not isinstance(value, ID):
            return None
        self.has_blocks = True
        return self.address_of(value)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return super().find_class(_OWN_MODULE.sub(_ROOT, module, count=1), name)


@dataclass(frozen=True)
class Message:
    """Only for bytes that this add-on made itself: loading one can run code."""

    data: bytes
    has_blocks: bool = False

    @classmethod
    def of(cls, value: Any, address_of: Callable[[ID], Address] = address, as_key: bool = False) -> "Message":
        """`as_key` gives equal bytes for equal values, and keeps no sharing among them."""
        pickler = _Pickler(stream := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        pickler.address_of, pickler.fast = address_of, as_key
        pickler.dump(value)
        return cls(stream.getvalue(), pickler.has_blocks)

    def load(self, find: Callable[[Address], ID] | None = None) -> Any:
        unpickler = _Unpickler(io.BytesIO(self.data))
        unpickler.persistent_load = find or by_address()
        return unpickler.load()
