"""The objects that behaviours refer to. Each is a pointer among the custom properties, so it follows a copy."""

from bpy.types import Object

from ...rules.behaviours import Behaviour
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


def _key(behaviour: Behaviour, parameter: str) -> str:
    return f"{stored.REFERENCE}{behaviour['type']}.{parameter}"


def with_targets(obj: Object, behaviours: list[Behaviour]) -> list[Behaviour]:
    if all(None not in each.values() for each in behaviours):
        return behaviours
    found = targets(obj)
    return [{k: found.get(_key(each, k)) if v is None else v for k, v in each.items()} for each in behaviours]


def pointers(obj: Object, behaviours: list[Behaviour]) -> dict[str, Object]:
    """What to store for these behaviours."""
    found = {_key(each, k): v for each in behaviours for k, v in each.items() if isinstance(v, Object)}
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
