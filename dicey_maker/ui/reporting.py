"""Turns what an action says, or refuses, into an operator's report."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Event, Menu, Operator

from ..rules.refusal import LossyRefusal, Refusal
from ..rules.steps import collector_paused
from ..rules.wording import counted, last_line
from ..scene.storage import changes
from . import layouts

Result = set[Any]

UNDOABLE = {"REGISTER", "UNDO"}
_MOST_NOTES = 20

# What the last action had to say beyond its result: its summary, then its notes.
latest_notes: list[str] = []


def attempt(operator: Operator, action: Callable[[], Result | str | None]) -> Result:
    """Run an action that gives a message, nothing, or an operator's own result."""
    try:
        with collector_paused():
            answer = action()
    except Refusal as refusal:
        if isinstance(refusal, LossyRefusal) and operator.options.is_invoke and not bpy.app.background:
            _offer_to_go_ahead(operator, str(refusal))
        else:
            operator.report({"ERROR"}, str(refusal))
        return {"CANCELLED"}
    if isinstance(answer, set):
        return answer
    if answer:
        operator.report({"INFO"}, answer)
        latest_notes.clear()
    if "UNDO" in getattr(operator, "bl_options", ()):
        changes.announce(is_certain=False)
    return {"FINISHED"}


def hand_over(operator: Callable[..., Result], *how: str | bool, **arguments: Any) -> Result:
    """Call another operator. Python gets its refusal as an exception, which would show as a traceback."""
    try:
        return operator(*how, **arguments)
    except RuntimeError as error:
        raise Refusal(last_line(error)) from error


def _offer_to_go_ahead(operator: Operator, loss: str) -> None:
    name = operator.bl_idname.lower().replace("_ot_", ".")
    arguments = operator.as_keywords() | {"force": True}

    def draw(menu: Menu, _context: Context) -> None:
        menu.layout.label(text=loss, translate=False)
        menu.layout.operator_context = "EXEC_DEFAULT"
        layouts.button(menu.layout, name, "Go Ahead Anyway", "FORWARD", **arguments)

    bpy.context.window_manager.popup_menu(draw, title=operator.bl_label, icon="ERROR")


class MayForce:
    """Mixed into an operator that can meet a `LossyRefusal`."""

    force: BoolProperty(
        name="Go Ahead Anyway",
        description="Without a parent, let objects lose their shear and keyed ones play in another place",
        options={"SKIP_SAVE", "HIDDEN"},
    )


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
        latest_notes.clear()
        return summary
    for note in notes[:_MOST_NOTES]:
        operator.report({"WARNING"}, note)
    operator.report({"WARNING"}, f"{summary}, with {counted(len(notes), 'note')} in the Dicey tab")
    latest_notes[:] = (summary, *notes)
    layouts.redraw()
    return None
