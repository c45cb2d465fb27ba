"""Finds a data path again after what it leads through was renamed, reordered or removed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from bpy.types import ID, FCurve, Modifier, bpy_prop_collection

from ...rules import data_paths
from ...rules.data_paths import Step

# For each step into a collection: the place of the item that it takes, and a label for every item.
Clues = list[tuple[int, list[str]] | None]


def _label(item: Any) -> str:
    """Its type, and what tells it from its siblings. Only a modifier has something that outlasts a rename."""
    if isinstance(item, Modifier):
        return f"{item.persistent_uid}:"
    name = f"{item.data_path}[{item.array_index}]" if isinstance(item, FCurve) else getattr(item, "name", "")
    return f"{type(item).__name__}:{name}"


def clues(block: ID, path: str) -> Clues:
    steps, found = data_paths.parse(path), Clues()
    for count, step in enumerate(steps):
        owner = data_paths.follow(block, steps[:count])
        is_item = isinstance(owner, bpy_prop_collection) and not step.is_attribute
        found.append((owner[:].index(owner[step.name]), list(map(_label, owner))) if is_item else None)
    return found


def candidates(owner: Any, steps: Sequence[Step], known: Clues) -> Iterator[list[Step]]:
    """Where the steps may lead now, the likeliest first."""
    if not steps:
        yield []
        return
    clue = known[0] if known else None
    for step in [Step(index) for index in _places(owner, *clue)] if clue else steps[:1]:
        with suppress(LookupError):
            for rest in candidates(data_paths.follow(owner, [step]), steps[1:], known[1:]):
                yield [step, *rest]


def _places(items: Any, place: int, before: list[str]) -> list[int]:
    """The item with the same label, or else those of its type that have a new one, in the order of the lost."""
    now, label = list(map(_label, items)), before[place]
    if same := [index for index, other in enumerate(now) if other == label]:
        return same[before[:place].count(label) :][:1]
    kind = label.partition(":")[0] + ":"
    rank = sum(other.startswith(kind) and other not in now for other in before[:place])
    fresh = [index for index, other in enumerate(now) if other.startswith(kind) and other not in before]
    return sorted(fresh, key=lambda index: abs(fresh.index(index) - rank))
