"""The artist's own types of behavior: their fields, with defaults and ranges."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .behaviors import BUILT_IN, Behavior, is_number, parameter_type
from .refusal import Refusal
from .wording import listed, quoted

# Each kind's label, the type of parameter that it is stored as, and its default.
KINDS: dict[str, tuple[str, str, Any]] = {
    "INTEGER": ("Whole Number", "NUMBER", 0),
    "NUMBER": ("Number", "NUMBER", 0.0),
    "SWITCH": ("Switch", "SWITCH", False),
    "TEXT": ("Text", "TEXT", ""),
    "VECTOR": ("Vector", "VECTOR", [0.0, 0.0, 0.0]),
    "COLOR": ("Color", "VECTOR", [1.0, 1.0, 1.0]),
    "CHOICE": ("Choice", "TEXT", ""),
    "REFERENCE": ("Object", "REFERENCE", None),
}


class Field(NamedTuple):
    """Without a `default`, it has its kind's, or its first choice. `formerly` are the names that it has had."""

    kind: str
    default: Any = None
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    formerly: tuple[str, ...] = ()

    @property
    def start(self) -> Any:
        return (
            self.default
            if self.default is not None
            else self.limited((*self.choices, KINDS[self.kind][2])[0])
        )

    def limited(self, value: Any) -> Any:
        if is_number(value):
            value = value if self.minimum is None else max(value, self.minimum)
            value = value if self.maximum is None else min(value, self.maximum)
        return value

    def wanted_instead_of(self, value: Any) -> str | None:
        """What it must be, if the value is not that."""
        label, stored_as, _ = KINDS[self.kind]
        if parameter_type(value) != stored_as or (self.kind == "INTEGER" and value % 1):
            return f"{'an' if self.kind == 'REFERENCE' else 'a'} {label.lower()}"
        if self.kind == "CHOICE" and value not in self.choices:
            return f"one of {listed(self.choices)}"
        limited = self.limited(value)
        return None if limited == value else f"at {'least' if limited > value else 'most'} {limited:g}"


class Type(NamedTuple):
    fields: dict[str, Field]
    formerly: tuple[str, ...] = ()


Types = dict[str, Type]


def check(name: str, own: Type) -> None:
    if not name.strip() or name in BUILT_IN:
        raise Refusal(f"{quoted(name)} is empty or built in. Give the type another name.")
    for key, field in own.fields.items():
        where = f"{quoted(key)} of {quoted(name)}"
        if key in ("", "type") or field.kind not in KINDS:
            raise Refusal(f'{where} needs a name other than "type", and a kind among {", ".join(KINDS)}.')
        limits = [each for each in (field.minimum, field.maximum) if each is not None]
        if not all(map(is_number, limits)) or limits != sorted(limits):
            raise Refusal(f"The range of {where} must be numbers, the smaller first.")
        if field.kind == "CHOICE" and not field.choices:
            raise Refusal(f"{where} has no choices.")
        if wanted := field.wanted_instead_of(field.start):
            raise Refusal(f"The default of {where} must be {wanted}.")


def in_use(behaviors: Iterable[Behavior]) -> Types:
    """Types for behaviors that have none, with the first values as their defaults."""
    found: Types = {}
    for behavior in behaviors:
        fields = found.setdefault(behavior["type"], Type({})).fields
        for key, value in behavior.items():
            if key != "type" and (kind := parameter_type(value)):
                fields.setdefault(key, Field(kind, None if kind == "REFERENCE" else value))
    return found


def updated(behavior: Behavior, types: Types) -> Behavior:
    """Under the names that its type and its fields have now, and with each field that it lacks."""
    name = behavior["type"]
    if name not in types:
        name = next((new for new, own in types.items() if name in own.formerly), name)
    if not (own := types.get(name)):
        return behavior
    renamed = {
        old: key for key, field in own.fields.items() for old in field.formerly if old not in own.fields
    }
    values = {
        renamed.get(key, key): value for key, value in behavior.items() if renamed.get(key) not in behavior
    }
    return {"type": name} | {key: field.start for key, field in own.fields.items()} | values | {"type": name}


def problems(behavior: Behavior, types: Types) -> Iterator[str]:
    for key, field in types.get(behavior["type"], Type({})).fields.items():
        if key in behavior and (wanted := field.wanted_instead_of(behavior[key])):
            yield f"{quoted(key)} of the behavior {quoted(behavior['type'])} must be {wanted}."
