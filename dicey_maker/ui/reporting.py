"""Turns what an action says, or refuses, into an operator's report."""

from collections.abc import Callable, Sequence
from typing import Any

from bpy.types import Context, Event, Operator

from ..rules.refusal import Refusal
from ..rules.wording import counted
from ..scene import changes

Result = set[str]

UNDOABLE = {"REGISTER", "UNDO"}
_MOST_NOTES = 20


def attempt(operator: Operator, action: Callable[[], Result | str | None]) -> Result:
    """Run an action that gives a message, nothing, or an operator's own result."""
    try:
        answer = action()
    except Refusal as refusal:
        operator.report({"ERROR"}, str(refusal))
        return {"CANCELLED"}
    if isinstance(answer, set):
        return answer
    if answer:
        operator.report({"INFO"}, answer)
    if "UNDO" in getattr(operator, "bl_options", ()):
        changes.announce()
    return {"FINISHED"}


def reports(execute: Callable[[Any, Context], Result | str | None]) -> Callable[[Any, Context], Result]:
    """For `execute`. Blender counts a method's arguments, so `invoke` and `modal` have their own."""

    def method(self: Operator, context: Context) -> Result:
        return attempt(self, lambda: execute(self, context))

    return method


def reports_event(
    handle: Callable[[Any, Context, Event], Result | str | None],
) -> Callable[[Any, Context, Event], Result]:
    def method(self: Operator, context: Context, event: Event) -> Result:
        return attempt(self, lambda: handle(self, context, event))

    return method


def with_notes(operator: Operator, summary: str, notes: Sequence[str]) -> str | None:
    """Report the notes as warnings. The status bar shows only the last report, so that one sums up."""
    if not notes:
        return summary
    for note in notes[:_MOST_NOTES]:
        operator.report({"WARNING"}, note)
    operator.report({"WARNING"}, f"{summary}, with {counted(len(notes), 'note')}. Click here to read")
    return None
