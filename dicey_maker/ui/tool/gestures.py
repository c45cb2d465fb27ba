"""What the tool's modal operators share: they start, follow events, and always clean up."""

from bpy.types import Context, Event, Operator

from .. import layouts
from ..reporting import Result, attempt
from .overlays import gesture

RUNNING = {"RUNNING_MODAL"}


class Gesturing:
    """Mixed into an operator that defines `follow(context, event)`, and `back_out()` if Esc has work to do."""

    def begin(self: Operator, context: Context) -> Result:
        self._area = context.area
        context.window_manager.modal_handler_add(self)
        return RUNNING

    def back_out(self) -> None:
        return

    def modal(self: Operator, context: Context, event: Event) -> Result:
        result = {"CANCELLED"}
        try:
            if event.type not in ("ESC", "RIGHTMOUSE") or event.value != "PRESS":
                result = attempt(self, lambda: self.follow(context, event))
        finally:
            if "CANCELLED" in result:
                self.back_out()
            if result & {"CANCELLED", "FINISHED"}:
                self.cancel(context)
        return result

    def cancel(self: Operator, context: Context) -> None:
        gesture.clear()
        self._area.header_text_set(None)
        context.window.cursor_modal_restore()
        layouts.redraw()

    def say(self: Operator, text: str) -> None:
        self._area.header_text_set(text)
        layouts.redraw()
