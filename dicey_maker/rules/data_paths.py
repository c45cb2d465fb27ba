"""Blender's data paths, such as `modifiers["Cut"].object`, as steps that work on any Python value."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

_STEP = re.compile(r'\.?(\w+)|\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]', re.DOTALL)


class Step(NamedTuple):
    """An attribute, or else an item by its key or its index."""

    name: Any
    is_attribute: bool = False


def keyed(name: str) -> str:
    return f"[{json.dumps(name, ensure_ascii=False)}]"


def parse(path: str) -> list[Step]:
    return [
        Step(attribute, True) if attribute else Step(int(index) if index else json.loads(key, strict=False))
        for attribute, index, key in _STEP.findall(path)
    ]


def text(steps: Iterable[Step]) -> str:
    pieces = (
        f".{name}" if is_attribute else keyed(name) if isinstance(name, str) else f"[{name}]"
        for name, is_attribute in steps
    )
    return "".join(pieces).removeprefix(".")


def follow(start: Any, steps: Iterable[Step]) -> Any:
    """Raises LookupError where the path leads nowhere."""
    try:
        for name, is_attribute in steps:
            start = getattr(start, name) if is_attribute else start[name]
    except (AttributeError, TypeError) as error:
        raise LookupError(name) from error
    return start


def assign(start: Any, steps: list[Step], value: Any) -> None:
    *before, (name, is_attribute) = steps
    owner = follow(start, before)
    if is_attribute:
        setattr(owner, name, value)
    else:
        owner[name] = value
        # Blender hands out a list in a custom property as a copy, and takes none back that has None in it.
        if isinstance(owner, list):
            assign(start, before, [{} if item is None else item for item in owner])
