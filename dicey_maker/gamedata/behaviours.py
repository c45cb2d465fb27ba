"""dt_behaviors: a list in the file, and its JSON text in Blender."""

from bpy.types import Object

from ..rules import behaviour_types, behaviours
from ..rules.behaviour_types import Types
from ..rules.behaviours import Behaviour
from ..rules.findings import NOT_EXPORTED, Cause, Findings
from ..rules.wording import quoted
from ..scene.storage import linked, stored
from .extra import Extra, Report
from .reference import Reference

BREAKS_TYPE, _EMPTY = Cause("breaks-type"), Cause("dangling-reference")


def write(value: object, report: Report) -> list[Behaviour]:
    sound, problems = behaviours.read_stored(value)
    for problem in problems:
        report(problem, NOT_EXPORTED)
    return sound


def completed(obj: Object, sound: list[Behaviour], types: Types, findings: Findings) -> list[Behaviour]:
    """With their references, and as their types have them now."""
    result = []
    for behaviour in (behaviour_types.updated(each, types) for each in linked.with_targets(obj, sound)):
        for problem in behaviour_types.problems(behaviour, types):
            findings.add(obj, problem, BREAKS_TYPE)
        for key, value in behaviour.items():
            if value is None:
                findings.add(obj, f"{quoted(key)} of {quoted(behaviour['type'])} refers to nothing.", _EMPTY)
        result.append(
            {key: Reference(each) if isinstance(each, Object) else each for key, each in behaviour.items()}
        )
    return result


EXTRA = Extra(stored.BEHAVIORS, write, behaviours.stored_text)
