"""Clicking and boxing."""

import numpy as np
from bpy.props import BoolProperty, IntVectorProperty
from bpy.types import Context, Event, Object, Operator

from ...rules import picking, wires
from ...rules.picking import Keys
from ...scene.edits import selection
from ...scene.things import instances
from ...scene.transforms import probing
from .. import layouts, polls, preferences
from ..reporting import Result, reports
from .drawing import Stroke, faded
from .gestures import RUNNING, Gesturing
from .overlays import gesture
from .viewports import Viewport


class DICEY_OT_select(Gesturing, Operator):
    """Click to select, or drag a box"""

    bl_idname = "dicey.select"
    bl_label = "Select"
    bl_options = {"INTERNAL", "UNDO"}
    poll = polls.needs(polls.object_mode, polls.viewport)

    ctrl: BoolProperty(
        name="As with Ctrl", description="Toggle on a click; add or toggle with a box", options={"SKIP_SAVE"}
    )
    shift: BoolProperty(
        name="As with Shift",
        description="Add, or in the Maker style toggle on a click",
        options={"SKIP_SAVE"},
    )
    start: IntVectorProperty(size=2, options={"HIDDEN", "SKIP_SAVE"})
    end: IntVectorProperty(size=2, options={"HIDDEN", "SKIP_SAVE"})
    is_box: BoolProperty(options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        self.start = self.end = (event.mouse_region_x, event.mouse_region_y)
        self._button = event.type
        return self.begin(context)

    def follow(self, context: Context, event: Event) -> Result:
        self.end = (event.mouse_x - context.region.x, event.mouse_y - context.region.y)
        self.is_box = self.is_box or not picking.is_click(self.start, self.end, layouts.pixel_scale())
        if event.type == self._button and event.value == "RELEASE":
            return self.execute(context)
        if self.is_box:
            (x0, y0), (x1, y1), color = self.start, self.end, preferences.current().primary_colour[:]
            corners = np.array([(x0, y0, 0), (x1, y0, 0), (x1, y1, 0), (x0, y1, 0)], float)
            gesture.in_pixels = [
                Stroke(corners[[0, 1, 2, 0, 2, 3]], faded(color, 0.04), 0),
                Stroke(wires.loop(corners), color, 1),
            ]
            gesture.region = context.region
            context.region.tag_redraw()
        return RUNNING

    @reports
    def execute(self, context: Context) -> Result | None:
        viewport, view_layer = Viewport.of(context), context.view_layer
        assert viewport
        before, keys = selection.selected(view_layer), Keys(self.ctrl, self.shift)
        style = picking.STYLES[preferences.current().style]
        if self.is_box:
            caught = probing.in_box(
                viewport.view, self.start[:], self.end[:], viewport.pickable(), style.box_tests
            )
            choice = picking.box(before, instances.wholes(caught, viewport.pickable()), keys, style)
        else:
            hit = viewport.pick(self.start[:])
            choice = picking.click(
                before, hit and _meant(hit, selection.primary(view_layer), keys), keys, style
            )
        if set(choice.members) == set(before):
            # No change, so no undo step.
            return {"CANCELLED"}
        selection.replace(view_layer, *choice)
        return None


def _meant(hit: Object, primary: Object | None, keys: Keys) -> Object:
    """A click on a prefab takes the whole instance. Once the artist is in it, a click takes the part."""
    whole = instances.whole(hit)
    is_inside = primary and instances.whole(primary) == whole and not (primary == whole and any(keys))
    return hit if is_inside or hit.select_get() or whole.hide_select or not whole.visible_get() else whole


CLASSES = (DICEY_OT_select,)
