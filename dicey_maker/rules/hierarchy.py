"""Parents and children, for any kind of item. Every function is linear in what it visits."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T", bound=Hashable)
K = TypeVar("K", bound=Hashable)

MAX_DEPTH = 32


def lineage(items: Iterable[T], parent_of: Callable[[T], T | None]) -> dict[T, T | None]:
    """The items, then the ancestors that are not among them, each with its parent."""
    found: dict[T, T | None] = {}
    level = list(items)
    while level:
        found.update(zip(level, parents := list(map(parent_of, level))))
        level = [parent for parent in dict.fromkeys(parents) if parent is not None and parent not in found]
    return found


def with_ancestors(items: Iterable[T], parent_of: Callable[[T], T | None]) -> list[T]:
    return list(lineage(items, parent_of))


def with_descendants(items: Iterable[T], children: Mapping[T, Sequence[T]]) -> list[T]:
    """The items, then the descendants that are not among them, parents before their children."""
    found = list(dict.fromkeys(items))
    known = set(found)
    for item in found:
        fresh = [child for child in children.get(item, ()) if child not in known]
        known.update(fresh)
        found += fresh
    return found


def children_of(items: Iterable[T], parent_of: Callable[[T], K | None]) -> dict[K, list[T]]:
    children: dict[K, list[T]] = {}
    for item in items:
        if (parent := parent_of(item)) is not None:
            children.setdefault(parent, []).append(item)
    return children


def nearest_ancestors(
    items: Iterable[T], parent_of: Callable[[T], T | None], counts: Callable[[T], bool]
) -> dict[T, T | None]:
    """For each item, its nearest ancestor that `counts`, or None."""
    known: dict[T, T | None] = {}
    result = {}
    for item in items:
        path, above = [], parent_of(item)
        while above is not None and above not in known and not counts(above):
            path.append(above)
            above = parent_of(above)
        result[item] = answer = above if above is None else known.get(above, above)
        known.update(dict.fromkeys(path, answer))
    return result


def roots(items: Sequence[T], parent_of: Callable[[T], T | None]) -> list[T]:
    """The members that have no ancestor among the members."""
    parented = [item for item in items if parent_of(item) is not None]
    above = nearest_ancestors(parented, parent_of, set(items).__contains__)
    return [item for item in items if above.get(item) is None]


def generations(items: Iterable[T], children: Mapping[T, Sequence[T]]) -> list[list[T]]:
    """The items, their children, their grandchildren and so on."""
    levels = [list(items)]
    while below := [child for item in levels[-1] for child in children.get(item, ())]:
        levels.append(below)
    return levels


def users_first(items: Sequence[T], uses: Mapping[T, Sequence[T]]) -> list[T]:
    """Each item before all that it uses, except within a cycle."""
    finished: list[T] = []
    seen: set[T] = set()
    pending = [(item, False) for item in reversed(items)]
    while pending:
        item, is_done = pending.pop()
        if is_done:
            finished.append(item)
        elif item not in seen:
            seen.add(item)
            pending += [(item, True), *((used, False) for used in uses.get(item, ()))]
    return finished[::-1]
