"""Keeps fragments between exports, under keys made from the content they came from.

No key or value refers to Blender data, so nothing has to be invalidated: not by an edit, an undo or a new file.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")

# An entry lasts this many exports after its last use, so that a selection export does not cost the level's.
LIFETIME = 3


@dataclass(slots=True)
class _Entry:
    value: Any
    last_used: int


class Cache:
    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry] = {}
        self._exports = 0

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def __getitem__(self, key: Hashable) -> Any:
        entry = self._entries[key]
        entry.last_used = self._exports
        return entry.value

    def __setitem__(self, key: Hashable, value: Any) -> None:
        self._entries[key] = _Entry(value, self._exports)

    def find(self, key: Hashable) -> Any:
        """The value under the key, or None."""
        if entry := self._entries.get(key):
            entry.last_used = self._exports
        return entry and entry.value

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """The value under the key, made now if there is none."""
        if (entry := self._entries.get(key)) is None:
            entry = self._entries[key] = _Entry(make(), self._exports)
        entry.last_used = self._exports
        return entry.value

    def age(self) -> None:
        """Call after each export."""
        self._exports += 1
        oldest = self._exports - LIFETIME
        for key in [key for key, entry in self._entries.items() if entry.last_used < oldest]:
            del self._entries[key]

    def clear(self) -> None:
        self._entries.clear()


shared = Cache()
