"""The objects that behaviors refer to. Each is a pointer among the custom properties, so it follows a copy."""

from bpy.types import Object

from ...rules.behaviors import Behavior
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from . import stored

_LONGEST_KEY = 63


def targets(obj: Object) -> dict[str, Object]:
    return {
        key: value
        for key, value in obj.items()
        if key.startswith(stored.REFERENCE) and isinstance(value, Object)
    }


def _key(behavior: Behavior, parameter: str) -> str:
    return f"{stored.REFERENCE}{behavior['type']}.{parameter}"


def with_targets(obj: Object, behaviors: list[Behavior]) -> list[Behavior]:
    if all(None not in each.values() for each in behaviors):
        return behaviors
    found = targets(obj)
    return [{k: found.get(_key(each, k)) if v is None else v for k, v in each.items()} for each in behaviors]


def pointers(obj: Object, behaviors: list[Behavior]) -> dict[str, Object]:
    """What to store for these behaviors."""
    found = {_key(each, k): v for each in behaviors for k, v in each.items() if isinstance(v, Object)}
    if found and obj.override_library and found != targets(obj):
        raise Refusal(
            f"Blender would forget a reference on the override {quoted(obj.name)}. Set it in the library."
        )
    if long := next((key for key in found if len(key.encode()) > _LONGEST_KEY), None):
        raise Refusal(
            f"{quoted(long.removeprefix(stored.REFERENCE))} is too long for a reference. Shorten a name."
        )
    return found


def store(obj: Object, found: dict[str, Object]) -> None:
    for key in targets(obj).keys() - found.keys():
        del obj[key]
    for key, target in found.items():
        obj[key] = target
