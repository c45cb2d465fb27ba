"""Gives entities behaviors, takes them away, and changes their types."""

from collections.abc import Callable, Collection, Mapping, Sequence

import bpy
from bpy.types import Object

from ...rules import behavior_types, behaviors
from ...rules.behavior_types import Field, Type, Types
from ...rules.behaviors import Behavior
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..storage import linked, stored, type_file
from .outcome import Outcome


def of(obj: Object, types: Types | None = None) -> list[Behavior]:
    """A reference is its object, or None."""
    found = linked.with_targets(obj, behaviors.read_stored(stored.read(obj, stored.BEHAVIORS))[0])
    types = type_file.read() if types is None and found else types
    return [behavior_types.updated(each, types) for each in found]


def distinct(objects: Sequence[Object], types: Types) -> list[Behavior]:
    """Their behaviors. Of objects that are stored alike, one is read."""
    texts = zip(objects, map(repr, stored.read_all(objects, stored.BEHAVIORS)))
    unlike = {(text, *linked.targets(obj).items()) if "null" in text else text: obj for obj, text in texts}
    return [each for obj in unlike.values() for each in of(obj, types)]


def offered() -> Types:
    """The built-in types, the project's, and those that this file uses."""
    defined, built_in = type_file.read(), [behaviors.make(name) for name in behaviors.BUILT_IN]
    return behavior_types.in_use([*built_in, *distinct(bpy.data.objects[:], defined)]) | defined


def _edit(objects: Sequence[Object], change: Callable[[list[Behavior]], list[Behavior]]) -> Outcome:
    (local, skipped), types, edits = stored.editable(objects), type_file.read(), []
    for obj, value in zip(local, stored.read_all(local, stored.BEHAVIORS)):
        before, problems = behaviors.read_stored(value)
        if problems:
            raise Refusal(f"{quoted(obj.name)}: {problems[0]} Mend or remove that custom property.")
        before = linked.with_targets(obj, before)
        if (after := change([behavior_types.updated(each, types) for each in before])) != before:
            edits.append((obj, behaviors.stored_text(after), linked.pointers(obj, after)))
    stored.write_all([edit[:2] for edit in edits], stored.BEHAVIORS)
    for obj, _, pointers in edits:
        linked.store(obj, pointers)
    return Outcome(len(edits), skipped)


def mixed(found: Sequence[Behavior], name: str) -> set[str]:
    """The parameters in which the behaviors of this name differ."""
    own = [each for each in found if each["type"] == name]
    return {key for each in own for key in each.keys() | own[0].keys() if each.get(key) != own[0].get(key)}


def add(
    objects: Sequence[Object], behavior: Behavior, changed: Collection[str], to_all: bool = True
) -> Outcome:
    """An entity that has this type takes only the `changed` parameters, and loses those among them that the
    behavior lacks. With `to_all`, any other gets a copy."""
    types = type_file.read()
    behavior = behavior_types.updated(behavior, types)
    if problem := next(behavior_types.problems(behavior, types), None):
        raise Refusal(problem)

    def edited(own: Behavior) -> Behavior:
        merged = own | {key: behavior[key] for key in changed if key in behavior}
        return {key: value for key, value in merged.items() if key in behavior or key not in changed}

    def with_it(own: list[Behavior]) -> list[Behavior]:
        if to_all and all(other["type"] != behavior["type"] for other in own):
            return [*own, behavior]
        return [edited(other) if other["type"] == behavior["type"] else other for other in own]

    return _edit(objects, with_it)


def remove(objects: Sequence[Object], name: str) -> Outcome:
    return _edit(objects, lambda own: [behavior for behavior in own if behavior["type"] != name])


def define(
    name: str, fields: Mapping[str, Field], replacing: str = "", renamed: Mapping[str, str] = {}
) -> None:
    """`renamed` has the old name of fields. The file keeps the old names, so that values in any .blend follow."""
    known, replacing = offered(), replacing or name
    if name != replacing and name in known:
        raise Refusal(f"There is a type named {quoted(name)} already.")
    before = known.get(replacing, Type({}))

    def with_past(key: str, field: Field) -> Field:
        old = renamed.get(key, key)
        past = (*before.fields.get(old, field).formerly, old)
        return field._replace(formerly=tuple(each for each in past if each != key))

    formerly = tuple(each for each in (*before.formerly, replacing) if each != name)
    type_file.write(
        name, Type({key: with_past(key, field) for key, field in fields.items()}, formerly), replacing
    )


def rename(name: str, new: str, field: str = "") -> None:
    """The type, or one of its fields."""
    if not (own := offered().get(name)) or (field and field not in own.fields):
        raise Refusal(f"No type of behavior is named {quoted(name)}, or it has no such field.")
    if field and new in own.fields:
        raise Refusal(f"{quoted(name)} has a field named {quoted(new)} already.")
    fields = {new if key == field else key: each for key, each in own.fields.items()}
    define(name if field else new, fields, name, {new: field} if field else {})
