"""The rows of the sidebar's tree, and what a click on one selects."""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T", bound=Hashable)


class Row(NamedTuple, Generic[T]):
    item: T
    depth: int
    has_children: bool
    is_open: bool


def flatten(
    tops: Sequence[T], children: Callable[[T], Sequence[T]], is_open: Callable[[T], bool]
) -> list[Row[T]]:
    """The visible rows, from the top down."""
    rows = []
    pending = [(item, 0) for item in reversed(tops)]
    while pending:
        item, depth = pending.pop()
        below = children(item)
        rows.append(row := Row(item, depth, bool(below), bool(below) and is_open(item)))
        if row.is_open:
            pending += [(child, depth + 1) for child in reversed(below)]
    return rows


def name_matches(name: str, query: str) -> bool:
    """Every word of the query is somewhere in the name, in any case."""
    folded = name.casefold()
    return all(word in folded for word in query.casefold().split())


def between(items: Sequence[T], anchor: int, clicked: int, selectable: Collection[T]) -> list[T]:
    """The selectable items from the anchor's row to the clicked one, in that order."""
    span = items[min(anchor, clicked) : max(anchor, clicked) + 1]
    return list(
        dict.fromkeys(item for item in (span if anchor <= clicked else span[::-1]) if item in selectable)
    )
