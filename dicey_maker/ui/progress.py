"""Runs long work behind a progress bar that Esc cancels."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Context, Event, Header, Operator

from ..rules import steps
from ..rules.steps import Progress, Steps
from ..worker import client
from .reporting import Result, attempt

# Work that is done within this time shows no progress bar at all.
_AT_ONCE_SECONDS = 0.25
_SLICE_SECONDS = 0.1


class WithProgress:
    """Mixed into an operator. While it runs, it takes all input, so the scene holds still."""

    kept_on_cancel = "Nothing was changed"

    def run(
        self: Operator, context: Context, work: Steps[Any], done: Callable[[Any], str | None]
    ) -> Result | str | None:
        """From a script this returns when the work is done; from the interface it goes modal."""
        if not self.options.is_invoke or not context.window or bpy.app.background:
            return done(steps.finish(work))
        if not isinstance(progress := steps.advance(work, _AT_ONCE_SECONDS), Progress):
            return done(progress)
        self._work, self._done = work, done
        self._timer = context.window_manager.event_timer_add(0.02, window=context.window)
        _show(context, progress)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self: Operator, context: Context, event: Event) -> Result:
        if event.type not in ("TIMER", "ESC"):
            return {"RUNNING_MODAL"}
        result = {"CANCELLED"}
        try:
            if event.type == "ESC":
                client.cancel()
                self.report({"WARNING"}, f"Canceled. {self.kept_on_cancel}")
            else:
                result = attempt(self, lambda: self._advance(context))
        finally:
            if result != {"RUNNING_MODAL"}:
                self.cancel(context)
        return result

    def _advance(self: Operator, context: Context) -> Result | str | None:
        if not isinstance(progress := steps.advance(self._work, _SLICE_SECONDS), Progress):
            return self._done(progress)
        _show(context, progress)
        return {"RUNNING_MODAL"}

    def cancel(self: Operator, context: Context) -> None:
        # Blender also calls this when a file browser is closed, before any work has begun.
        if work := getattr(self, "_work", None):
            work.close()
            context.window_manager.event_timer_remove(self._timer)
            context.workspace.status_text_set(None)


def _show(context: Context, progress: Progress) -> None:
    def draw(header: Header, _context: Context) -> None:
        row = header.layout.row()
        row.ui_units_x = 16
        row.progress(text=progress.label, factor=progress.fraction)
        header.layout.label(text="Cancel", icon="EVENT_ESC")

    context.workspace.status_text_set(draw)
