"""dt_behaviors: a list in the file, and its JSON text in Blender."""

from bpy.types import Object

from ..rules import behavior_types, behaviors
from ..rules.behavior_types import Types
from ..rules.behaviors import Behavior
from ..rules.findings import NOT_EXPORTED, Cause, Findings
from ..rules.wording import quoted
from ..scene.storage import linked, stored
from .extra import Extra, Report
from .reference import Reference

BREAKS_TYPE, _EMPTY = Cause("breaks-type"), Cause("dangling-reference")


def write(value: object, report: Report) -> list[Behavior]:
    sound, problems = behaviors.read_stored(value)
    for problem in problems:
        report(problem, NOT_EXPORTED)
    return sound


def completed(obj: Object, sound: list[Behavior], types: Types, findings: Findings) -> list[Behavior]:
    """With their references, and as their types have them now."""
    result = []
    for behavior in (behavior_types.updated(each, types) for each in linked.with_targets(obj, sound)):
        for problem in behavior_types.problems(behavior, types):
            findings.add(obj, problem, BREAKS_TYPE)
        for key, value in behavior.items():
            if value is None:
                findings.add(obj, f"{quoted(key)} of {quoted(behavior['type'])} refers to nothing.", _EMPTY)
        result.append(
            {key: Reference(each) if isinstance(each, Object) else each for key, each in behavior.items()}
        )
    return result


EXTRA = Extra(stored.BEHAVIORS, write, behaviors.stored_text)
