"""Keeps fragments between exports, under keys made from the content they came from.

No key or value refers to Blender data, so nothing has to be invalidated: not by an edit, an undo or a new file.
"""

from collections import ChainMap
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")

# An entry lasts this many exports after its last use, so that a selection export does not cost the level's.
LIFETIME = 3


class Cache:
    def __init__(self) -> None:
        self._generations: ChainMap[Hashable, Any] = ChainMap()

    def __len__(self) -> int:
        return len(self._generations)

    def __contains__(self, key: Hashable) -> bool:
        return key in self._generations

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """The value under the key, made now if there is none."""
        older = next((generation for generation in self._generations.maps if key in generation), None)
        value = self._generations[key] = make() if older is None else older.pop(key)
        return value

    def put(self, key: Hashable, value: Any) -> None:
        self._generations[key] = value

    def __getitem__(self, key: Hashable) -> Any:
        return self.get(key, lambda: self._generations[key])

    def age(self) -> None:
        """Call after each export."""
        self._generations = ChainMap({}, *self._generations.maps[:LIFETIME])

    def clear(self) -> None:
        self._generations = ChainMap()


shared = Cache()
