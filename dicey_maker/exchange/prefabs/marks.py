"""The mark on each object that a prefab brought, which tells an update what the artist has done since."""

import json
import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from bpy.types import Object

from ...gltf.parts import Json
from ...rules import names
from ...scene import stored
from .. import extras


@dataclass(frozen=True)
class Mark:
    """Objects that came together share a `load`. `name` and `properties` are those in the prefab."""

    load: str = ""
    name: str = ""
    properties: Json = field(default_factory=dict)


def properties(obj: Object) -> dict[str, Any]:
    found = {key: stored.plain(value) for key, value in extras.properties([obj])[0]}
    return {key: value for key, value in found.items() if key not in (stored.PREFAB_PART, stored.PREFAB)}


def comparable(value: Any) -> Any:
    """A property's value as a mark holds it."""
    return json.loads(json.dumps(value, default=lambda block: getattr(block, "name", None)))


def part_names(objects: Sequence[Object]) -> dict[Object, str]:
    """Names that stay the same whatever numbers Blender has added to keep the objects apart."""
    seen, result = Counter[str](), {}
    for obj in sorted(objects, key=lambda obj: obj.name):
        seen[stem := names.stem(obj.name)] += 1
        result[obj] = f"{stem} {seen[stem]}"
    return result


def put(objects: Sequence[Object]) -> None:
    load = secrets.token_hex(4)
    for obj, name in part_names(objects).items():
        write(obj, Mark(load, name, comparable(properties(obj))))


def write(obj: Object, mark: Mark) -> None:
    obj[stored.PREFAB_PART] = json.dumps(asdict(mark))


def read(obj: Object) -> Mark:
    """An object that came from no prefab, or through a glTF export, has an empty mark."""
    try:
        return Mark(**json.loads(obj.get(stored.PREFAB_PART)))
    except (TypeError, ValueError):
        return Mark()
