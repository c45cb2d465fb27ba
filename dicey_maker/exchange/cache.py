"""Keeps fragments between exports, under keys made from the content they came from.

No key or value refers to Blender data, so nothing has to be invalidated: not by an edit, an undo or a new file.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

# An entry lasts this many exports after its last use, so that a selection export does not cost the level's.
LIFETIME = 3


class Cache:
    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._last_used: dict[Hashable, int] = {}
        self._exports = 0

    def __len__(self) -> int:
        return len(self._values)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._values

    def __getitem__(self, key: Hashable) -> Any:
        value = self._values[key]
        self._last_used[key] = self._exports
        return value

    def __setitem__(self, key: Hashable, value: Any) -> None:
        self._values[key], self._last_used[key] = value, self._exports

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """The value under the key, made now if there is none."""
        if key not in self._values:
            self._values[key] = make()
        return self[key]

    def age(self) -> None:
        """Call after each export."""
        self._exports += 1
        for key in [key for key, used in self._last_used.items() if self._exports - used > LIFETIME]:
            del self._values[key], self._last_used[key]

    def clear(self) -> None:
        self._values.clear()
        self._last_used.clear()


shared = Cache()
