"""Gives entities behaviours, and takes them away."""

from collections.abc import Callable, Sequence

from bpy.types import Object

from ..rules import behaviours
from ..rules.behaviours import Behaviour
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from . import stored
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


def add(objects: Sequence[Object], behaviour: Behaviour) -> Outcome:
    """Each entity gets its own copy, in the place of any that it has of the same type."""

    def with_it(own: list[Behaviour]) -> list[Behaviour]:
        replaced = [behaviour if other["type"] == behaviour["type"] else other for other in own]
        return replaced if behaviour in replaced else [*own, behaviour]

    return _edit(objects, with_it)


def remove(objects: Sequence[Object], name: str) -> Outcome:
    return _edit(objects, lambda own: [behaviour for behaviour in own if behaviour["type"] != name])
