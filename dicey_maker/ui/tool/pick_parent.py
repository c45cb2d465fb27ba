"""Pick Parent: carries the selection to the object that the artist clicks."""

import bpy
from bpy.types import Context, Event, Object, Operator

from ...rules.refusal import Refusal
from ...rules.wording import counted, quoted
from ...scene.edits import parenting, selection
from ...scene.storage import stored
from .. import polls
from ..reporting import Result, hand_over
from . import strokes
from .drawing import Stroke
from .gestures import RUNNING, Gesturing
from .overlays import gesture
from .viewports import NAVIGATION, Viewport

LEGAL, REFUSED = (0.3, 1, 0.4, 1), (1, 0.2, 0.2, 1)


class DICEY_OT_pick_parent(Gesturing, Operator):
    """Click an object to make it the parent of the selection, or empty space to detach"""

    bl_idname = "dicey.pick_parent"
    bl_label = "Pick Parent"
    bl_options = {"UNDO"}
    poll = polls.needs(*polls.ON_SELECTION, polls.viewport)

    def invoke(self, context: Context, _event: Event) -> Result:
        self._carried = selection.selected(context.view_layer)
        result = self.begin(context)
        self._mark(context, None)
        return result

    def follow(self, context: Context, event: Event) -> Result | str:
        if event.type in NAVIGATION:
            return {"PASS_THROUGH"}
        if event.type not in ("MOUSEMOVE", "LEFTMOUSE") or not (viewport := Viewport.under(context, event)):
            return RUNNING
        if (target := viewport.pick(viewport.pixel(event))) != self._target:
            self._mark(context, target)
        if event.type != "LEFTMOUSE" or event.value != "PRESS" or self._refusal:
            return RUNNING
        if target:
            return parenting.parent_to(self._carried, target).message("Parented {}")
        return hand_over(bpy.ops.dicey.detach, "INVOKE_DEFAULT")

    def _mark(self, context: Context, target: Object | None) -> None:
        self._target, self._refusal = target, ""
        try:
            if target and target in self._carried:
                raise Refusal(f"{quoted(target.name)} is being carried, so it cannot be the parent.")
            if target:
                parenting.carried(self._carried, target)
            else:
                stored.editable(self._carried)
        except Refusal as refusal:
            self._refusal = str(refusal)
        gesture.in_world = (
            [Stroke(strokes.of_bounds([target]), REFUSED if self._refusal else LEGAL, 3)] if target else []
        )
        context.window.cursor_modal_set("STOP" if self._refusal else "EYEDROPPER")
        carried = counted(len(self._carried), "object")
        self.say(
            self._refusal
            or (
                f"Parent {carried} to {quoted(target.name)}"
                if target
                else f"Click a parent, or empty space to detach {carried}"
            )
        )


CLASSES = (DICEY_OT_pick_parent,)
