"""Behaviors: named parameter sets for the game. They are stored as they are written, in glTF's axes."""

import json
from typing import Any, TypeGuard

from .matrices import LARGEST
from .refusal import Refusal
from .wording import quoted

Behavior = dict[str, Any]

BUILT_IN: dict[str, dict[str, float | list[float]]] = {
    "rotator": {"speed": [0.0, 1.0, 0.0]},
    "hover": {"hoverMultiplier": 1.5},
    "bobbing": {"amplitude": 0.5, "frequency": 2.0},
    "pulse": {"min": 0.8, "max": 1.2, "minDuration": 2.0, "maxDuration": 5.0},
    "look_at": {"targetPoint": [0.0, 0.0, 0.0]},
    "flicker": {
        "minStableTime": 2.0,
        "maxStableTime": 6.0,
        "minFlickerTime": 0.2,
        "maxFlickerTime": 1.5,
        "minMultiplier": 0.0,
        "smoothness": 0.0,
        "frequency": 15.0,
    },
}


def is_number(value: object) -> TypeGuard[float]:
    """Whether a value from a file or a custom property is a number that Blender can hold."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < LARGEST


def is_vector(value: object) -> TypeGuard[list[float]]:
    return isinstance(value, list) and len(value) == 3 and all(map(is_number, value))


def parameter_type(value: object) -> str | None:
    """NUMBER, SWITCH, TEXT, VECTOR or REFERENCE; None for what a parameter cannot be."""
    if (
        value is None
        or getattr(value, "id_type", "") == "OBJECT"
        or (isinstance(value, dict) and value.get("type") == "Object")
    ):
        return "REFERENCE"
    if isinstance(value, bool | str):
        return "SWITCH" if isinstance(value, bool) else "TEXT"
    return "NUMBER" if is_number(value) else "VECTOR" if is_vector(value) else None


def make(name: str, parameters: dict[str, Any] | None = None) -> Behavior:
    """A behavior with its defaults filled in."""
    if "type" in (parameters or {}):
        raise Refusal('"type" holds the behavior\'s name. Give the parameter another.')
    return checked({"type": name.strip(), **BUILT_IN.get(name.strip(), {}), **(parameters or {})})


def checked(value: object) -> Behavior:
    if not isinstance(value, dict) or not isinstance(name := value.get("type"), str) or not name:
        raise Refusal('A behavior needs a name as its "type".')
    for key, parameter in value.items():
        found, default = parameter_type(parameter), BUILT_IN.get(name, {}).get(key)
        wanted = default is not None and parameter_type(default)
        if not key:
            raise Refusal(f"A parameter of the behavior {quoted(name)} has no name.")
        if found is None or (wanted and found != wanted):
            expected = (wanted or "number, switch, text or vector, or an object").lower()
            raise Refusal(f"{quoted(key)} of the behavior {quoted(name)} must be a finite {expected}.")
    return value


def read_stored(value: object) -> tuple[list[Behavior], list[str]]:
    """The sound behaviors in JSON text or a list, and what is wrong with the rest."""
    if isinstance(value, str):
        try:
            value = json.loads(value or "[]")
        except (ValueError, RecursionError):
            return [], ["dt_behaviors is not JSON."]
    if not isinstance(value, list):
        return [], [] if value is None else ["dt_behaviors is not a list."]
    sound, problems = [], []
    for entry in value:
        try:
            sound.append(checked(entry))
        except Refusal as refusal:
            problems.append(str(refusal))
    return sound, problems


def stored_text(behaviors: list[Behavior]) -> str:
    """A text cannot hold an object, so each reference is null in it."""
    plain = [
        {k: None if parameter_type(v) == "REFERENCE" else v for k, v in each.items()} for each in behaviors
    ]
    return json.dumps(plain, ensure_ascii=False) if plain else ""
