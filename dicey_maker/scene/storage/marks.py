"""The marks on each object that a prefab brought. An update tells by them what the artist has done since."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from bpy.types import Object

from ...rules import names
from . import stored

# A digest for each aspect of a part that is not at its default, and its tags and behaviors as they are.
State = dict[str, Any]


@dataclass(frozen=True)
class Mark:
    """An object has one for each instance that it is part of, the innermost first.

    The parts of an instance share a `load`, and `name` is the part's name in the prefab.
    """

    load: str = ""
    name: str = ""
    # On the root: each part's state in the prefab, the digest of its .gltf, and the Blender that read it.
    base: dict[str, State] | None = None
    version: str = ""
    blender: str = ""
    # In a prefab's own file: the object that the part was saved from, and whether it is placed with its eye closed.
    source: str = ""
    is_hidden: bool = False
    # Version 1 of the stored data has one mark, with the part's custom properties and no base.
    properties: dict[str, Any] | None = None


def part_names(objects: Sequence[Object], taken: Iterable[str] = ()) -> dict[Object, str]:
    """Names that stay the same whatever numbers Blender has added to keep the objects apart."""
    seen, result, used = Counter[str](), {}, set(taken)
    for obj in sorted(objects, key=lambda obj: obj.name):
        while obj not in result:
            seen[stem := names.stem(obj.name)] += 1
            if (name := f"{stem} {seen[stem]}") not in used:
                result[obj] = name
    return result


def read(obj: Object) -> tuple[Mark, ...]:
    """An object that came from no prefab, or through a glTF export, has none."""
    text = obj.get(stored.PREFAB_PART)
    return _parsed(text) if isinstance(text, str) else ()


@lru_cache(256)
def _parsed(text: str) -> tuple[Mark, ...]:
    try:
        found = json.loads(text)
        return tuple(Mark(**fields) for fields in (found if isinstance(found, list) else [found]))
    except (TypeError, ValueError):
        return ()


def of_load(obj: Object, load: str) -> Mark | None:
    return next((mark for mark in read(obj) if mark.load == load), None)


def write(obj: Object, marks: Iterable[Mark]) -> None:
    listed = [
        {key: value for key, value in vars(mark).items() if value != getattr(Mark, key)} for mark in marks
    ]
    if listed:
        obj[stored.PREFAB_PART] = json.dumps(listed, separators=(",", ":"))
    else:
        obj.pop(stored.PREFAB_PART, None)
