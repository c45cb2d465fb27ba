"""The eyedropper of a reference."""

from bpy.props import IntProperty
from bpy.types import Context, Event, Operator

from ...rules.wording import quoted
from .. import fields, polls
from ..reporting import Result
from . import strokes
from .drawing import Stroke
from .gestures import RUNNING, Gesturing
from .overlays import gesture
from .pick_parent import LEGAL
from .viewports import NAVIGATION, Viewport


class DICEY_OT_pick_reference(Gesturing, Operator):
    """Click the object that this refers to, for every selected object that has the behavior"""

    bl_idname = "dicey.pick_reference"
    bl_label = "Pick Reference"
    bl_options = {"UNDO", "INTERNAL"}
    poll = polls.needs(*polls.ON_SELECTION, polls.viewport)

    index: IntProperty(description="The row in the panel", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> Result:
        self._row, result = fields.rows(context)[self.index], self.begin(context)
        context.window.cursor_modal_set("EYEDROPPER")
        self.say(f"Click the object for {quoted(self._row.name)}")
        return result

    def follow(self, context: Context, event: Event) -> Result | str:
        if event.type in NAVIGATION:
            return {"PASS_THROUGH"}
        if event.type not in ("MOUSEMOVE", "LEFTMOUSE") or not (viewport := Viewport.under(context, event)):
            return RUNNING
        target = viewport.pick(viewport.pixel(event))
        gesture.in_world = [Stroke(strokes.of_bounds([target]), LEGAL, 3)] if target else []
        self.say(f"{quoted(self._row.name)}: {target.name if target else 'click an object'}")
        if not (target and event.type == "LEFTMOUSE" and event.value == "PRESS"):
            return RUNNING
        fields.assign(context, self._row, target)
        return f"{quoted(self._row.name)} refers to {quoted(target.name)}"


CLASSES = (DICEY_OT_pick_reference,)
