"""dt_behaviors: a list in the file, and its JSON text in Blender."""

from ..rules import behaviours
from ..rules.behaviours import Behaviour
from ..rules.findings import NOT_EXPORTED
from ..scene.storage import stored
from .extra import Extra, Report


def write(value: object, report: Report) -> list[Behaviour]:
    sound, problems = behaviours.read_stored(value)
    for problem in problems:
        report(problem, NOT_EXPORTED)
    return sound


EXTRA = Extra(stored.BEHAVIORS, write, behaviours.stored_text)
