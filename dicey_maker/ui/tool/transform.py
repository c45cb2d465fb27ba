"""Dragging the gizmo, and nudging with the keys."""

import time

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...rules import arrangement, grids, nudges
from ...rules.drags import Drag
from ...rules.nudges import Nudge
from ...scene.edits import group_edit, selection
from ...scene.transforms.movable import Movable
from .. import choices, polls
from ..reporting import Result, reports, reports_event
from . import gizmo
from .drawing import Stroke
from .gestures import RUNNING, Gesturing
from .overlays import gesture
from .viewports import Viewport

# Nudges further apart than this are separate undo steps.
RUN_SECONDS = 1.0

_GUIDE_REACH = 1000


class DICEY_OT_transform(Gesturing, Operator):
    """Drag to move, rotate or scale the selection. Hold Ctrl to invert snapping; Esc cancels"""

    bl_idname = "dicey.transform"
    bl_label = "Transform"
    bl_options = {"INTERNAL", "UNDO", "BLOCKING"}
    poll = polls.needs(*polls.ON_SELECTION, polls.viewport)

    axes: StringProperty(default="XYZ")

    @reports_event
    def invoke(self, context: Context, event: Event) -> Result:
        session, viewport = context.window_manager.dicey, Viewport.of(context)
        assert viewport
        self._viewport, self._movable = viewport, Movable(selection.selected(context.view_layer))
        pivot = self._movable.pivot(session.pivot_object(context))
        self._drag = Drag(session.mode, self.axes, pivot, viewport.pointer(event, pivot))
        self._readout = ""
        ends = np.array([[-_GUIDE_REACH], [_GUIDE_REACH]])
        guides = self.axes if len(self.axes) < 3 else ""
        gesture.in_world = [
            Stroke(pivot + ends * arrangement.unit(axis), (*gizmo.axis_color(axis), 0.8)) for axis in guides
        ]
        return self.begin(context)

    def follow(self, context: Context, event: Event) -> Result | None:
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            return None if self._movable.has_changed else {"CANCELLED"}
        session, movable = context.window_manager.dicey, self._movable
        grid = session.snapping if session.snap != (event.ctrl or event.oskey) else None
        pointer = self._viewport.pointer(event, self._drag.pivot)
        step = self._drag.motion(pointer, movable.origins, grid, movable.scale_mode(session.scale_gizmo))
        # With snapping, most moves of the pointer change nothing.
        if step and step[1] != self._readout:
            motion, self._readout = step
            movable.apply(motion)
            self.say(self._readout)
        return RUNNING

    def back_out(self) -> None:
        self._movable.restore()


class DICEY_OT_nudge(Operator):
    """Move, turn or scale the selection one step, as seen from the view"""

    bl_idname = "dicey.nudge"
    bl_label = "Nudge"
    bl_options = {"UNDO_GROUPED"}
    bl_undo_group = "Nudge"
    poll = polls.needs(*polls.ON_SELECTION)

    key: EnumProperty(
        name="Direction",
        items=[
            (key, key.replace("_", " ").title(), "As that key does")
            for key in ("LEFT", "RIGHT", "UP", "DOWN", "PAGE_UP", "PAGE_DOWN")
        ],
    )
    shift: BoolProperty(
        name="As with Shift",
        description="Height, a larger fine step, or with Alt, scale",
        options={"SKIP_SAVE"},
    )
    alt: BoolProperty(name="As with Alt", description="Rotate, whatever the mode", options={"SKIP_SAVE"})

    last_time = 0.0

    def invoke(self, context: Context, _event: Event) -> Result:
        is_new_run = time.monotonic() - DICEY_OT_nudge.last_time > RUN_SECONDS
        if (result := self.execute(context)) == {"FINISHED"}:
            DICEY_OT_nudge.last_time = time.monotonic()
            if is_new_run:
                # Blender merges a grouped step into the one before it if that has its name, so give it a new one.
                bpy.ops.ed.undo_push(message=self.bl_undo_group)
        return result

    @reports
    def execute(self, context: Context) -> None:
        session, viewport = context.window_manager.dicey, Viewport.of(context)
        nudge = Nudge(self.key, session.mode, self.shift, self.alt, session.snap, session.snapping)
        rotation = viewport.rotation if viewport else np.eye(3)
        selected = selection.selected(context.view_layer)
        group_edit.nudge(selected, nudge, rotation, session.pivot_object(context), session.scale_gizmo)


class DICEY_OT_tool_mode(Operator):
    """Choose what the gizmo and the arrow keys do"""

    bl_idname = "dicey.tool_mode"
    bl_label = "Dicey Tool Mode"

    mode: EnumProperty(name="Mode", items=choices.TOOL_MODES)

    def execute(self, context: Context) -> Result:
        context.window_manager.dicey.mode = self.mode
        return {"FINISHED"}


class DICEY_OT_toggle_snap(Operator):
    """Switch snapping on or off"""

    bl_idname = "dicey.toggle_snap"
    bl_label = "Toggle Dicey Snapping"

    @reports
    def execute(self, context: Context) -> str:
        session = context.window_manager.dicey
        session.snap = not session.snap
        return "Snapping on" if session.snap else "Snapping off"


class DICEY_OT_grid_step(Operator):
    """Make the grid step finer or coarser"""

    bl_idname = "dicey.grid_step"
    bl_label = "Change Grid Step"

    coarser: BoolProperty(name="Coarser", description="Coarser rather than finer")

    @reports
    def execute(self, context: Context) -> str:
        session = context.window_manager.dicey
        session.grid = nudges.next_grid_step(session.grid_steps, session.grid, self.coarser)
        return f"Grid step {session.grid_step:g} m"


class DICEY_OT_grid_fit(Operator):
    """Take the size and the shape of the cells from the primary object, such as a kit's floor tile"""

    bl_idname = "dicey.grid_fit"
    bl_label = "Fit Grid to Tile"
    bl_options = {"UNDO"}
    poll = polls.needs(*polls.ON_SELECTION)

    @reports
    def execute(self, context: Context) -> str:
        context.window_manager.dicey.take_grid(
            grid := group_edit.grid_for([selection.primary(context.view_layer)])
        )
        return f"Grid of {grids.SHAPES[grid.shape][0].lower()}, {grid.step:g} m apart"


CLASSES = (
    DICEY_OT_grid_fit,
    DICEY_OT_transform,
    DICEY_OT_nudge,
    DICEY_OT_tool_mode,
    DICEY_OT_toggle_snap,
    DICEY_OT_grid_step,
)
