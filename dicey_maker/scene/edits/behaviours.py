"""Gives entities behaviours, and takes them away."""

from collections.abc import Callable, Collection, Sequence

from bpy.types import Object

from ...rules import behaviours
from ...rules.behaviours import Behaviour
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..storage import stored
from .outcome import Outcome


def of(obj: Object) -> list[Behaviour]:
    return behaviours.read_stored(stored.read(obj, stored.BEHAVIORS))[0]


def _edit(objects: Sequence[Object], change: Callable[[list[Behaviour]], list[Behaviour]]) -> Outcome:
    local, skipped = stored.editable(objects)
    edits = []
    for obj, value in zip(local, stored.read_all(local, stored.BEHAVIORS)):
        before, problems = behaviours.read_stored(value)
        if problems:
            raise Refusal(f"{quoted(obj.name)}: {problems[0]} Mend or remove that custom property.")
        if (after := change(before)) != before:
            edits.append((obj, behaviours.stored_text(after)))
    stored.write_all(edits, stored.BEHAVIORS)
    return Outcome(len(edits), skipped)


def mixed(objects: Sequence[Object], name: str) -> set[str]:
    """The parameters in which those of the objects that have this behaviour differ."""
    texts = {value for value in stored.read_all(objects, stored.BEHAVIORS) if isinstance(value, str)}
    found = [each for text in texts for each in behaviours.read_stored(text)[0] if each["type"] == name]
    return {key for each in found for key in each if any(other.get(key) != each[key] for other in found)}


def add(objects: Sequence[Object], behaviour: Behaviour, changed: Collection[str]) -> Outcome:
    """An entity without this type gets a copy. One that has it takes only the `changed` parameters, and
    loses those among them that the behaviour lacks."""

    def edited(own: Behaviour) -> Behaviour:
        merged = own | {key: behaviour[key] for key in changed if key in behaviour}
        return {key: value for key, value in merged.items() if key in behaviour or key not in changed}

    def with_it(own: list[Behaviour]) -> list[Behaviour]:
        if all(other["type"] != behaviour["type"] for other in own):
            return [*own, behaviour]
        return [edited(other) if other["type"] == behaviour["type"] else other for other in own]

    return _edit(objects, with_it)


def remove(objects: Sequence[Object], name: str) -> Outcome:
    return _edit(objects, lambda own: [behaviour for behaviour in own if behaviour["type"] != name])
