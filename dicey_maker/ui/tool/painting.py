"""Placing prefabs with the pointer."""

import math
from functools import cache
from pathlib import PurePosixPath

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...rules import nudges
from ...rules.wording import counted, listed
from ...scene.storage import changes, project
from ...scene.storage.settings import settings_of
from .. import picks, polls
from ..reporting import Result, reports_event, with_notes
from .brush import Brush
from .drawing import Solid
from .gestures import RUNNING, Gesturing
from .overlays import gesture
from .viewports import NAVIGATION, Viewport

_GHOST = (0.35, 0.8, 1, 0.8)
# A drag is looked at once in so many pixels, and begins after as many.
_PIXELS = 6
_HARMLESS = (
    "MOUSEMOVE",
    "INBETWEEN_MOUSEMOVE",
    "TIMER",
    "TIMER_REPORT",
    "LEFT_SHIFT",
    "RIGHT_SHIFT",
    *NAVIGATION,
)
_HINTS = "Click: place   Drag: {}   R: turn   Shift+R: turn a little   Tab: on the {}   Esc: end"


class DICEY_OT_prefab_paint(Gesturing, Operator):
    """Place this prefab with the pointer. With Shift, it is mixed with those that you are placing"""

    bl_idname = "dicey.prefab_paint"
    bl_label = "Place with the Pointer"
    bl_options = {"INTERNAL"}
    poll = polls.needs(polls.object_mode, polls.project_folder, polls.viewport)

    name: StringProperty(options={"SKIP_SAVE"})
    extend: BoolProperty(options={"SKIP_SAVE"})
    # The asset shelf sets these.
    asset_library_type: EnumProperty(
        items=[
            (name, name, "", number)
            for name, number in (("ALL", 2), ("LOCAL", 1), ("ESSENTIALS", 3), ("CUSTOM", 100))
        ]
    )
    asset_library_identifier: StringProperty()
    relative_asset_identifier: StringProperty(options={"SKIP_SAVE"})

    @reports_event
    def invoke(self, context: Context, event: Event) -> Result:
        folder = project.folder(settings_of(context.scene).project_dir)
        name = (
            self.name
            or PurePosixPath(self.relative_asset_identifier.replace("\\", "/").partition(".blend/")[0]).name
        )
        is_running = any(each.bl_idname == self.bl_idname for each in context.window.modal_operators)
        picks.pick(project.prefab(folder, name).name, is_running and (self.extend or event.shift))
        if is_running:
            return {"FINISHED"}
        self._brush, self._last = Brush(folder), None
        self._ghost = cache(lambda name: Solid(self._brush.outline_of(name).corners, _GHOST))
        result = self.begin(context)
        self._show(context)
        return result

    def modal(self, context: Context, event: Event) -> Result:
        # Elsewhere, the right button opens menus.
        if event.type == "RIGHTMOUSE" and not Viewport.under(context, event):
            self._brush.forget_scene()
            return {"PASS_THROUGH"}
        return Gesturing.modal(self, context, event)

    def follow(self, context: Context, event: Event) -> Result:
        if context.mode != "OBJECT" or not picks.current or self._area not in context.screen.areas[:]:
            return {"CANCELLED"}
        viewport, pressed = Viewport.under(context, event), event.type if event.value == "PRESS" else ""
        if self._last is not None:
            self._go_on(event, viewport)
        elif viewport and (
            (pressed in ("LEFTMOUSE", "R", "TAB") and not event.alt) or event.type == "MOUSEMOVE"
        ):
            self._act(context, pressed, event.shift)
            self._brush.hover(viewport.ray(viewport.pixel(event)))
            if pressed == "LEFTMOUSE" and self._brush.dabs:
                self._brush.begin()
                self._last = np.array(viewport.pixel(event), float)
        else:
            if pressed and event.type not in _HARMLESS:
                self._brush.forget_scene()
            if event.type == "MOUSEMOVE" and self._brush.dabs:
                self._brush.hover(None)
                self._show(context)
            return {"PASS_THROUGH"}
        self._show(context)
        return RUNNING

    def _act(self, context: Context, pressed: str, is_fine: bool) -> None:
        session = context.window_manager.dicey
        if pressed == "R":
            self._brush.turn += nudges.ANGLE_STEP if is_fine else math.tau / len(session.snapping.neighbors)
        elif pressed == "TAB":
            session.place_on = "GRID" if session.place_on == "SURFACE" else "SURFACE"

    def _go_on(self, event: Event, viewport: Viewport | None) -> None:
        """During a stroke."""
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self._last, (roots, notes) = None, self._brush.apply()
            if roots:
                with_notes(self, summary := f"Place {counted(len(roots), 'Prefab')}", notes)
                changes.announce()
                bpy.ops.ed.undo_push(message=summary)
        elif viewport and (count := int(math.dist(pixel := viewport.pixel(event), self._last) / _PIXELS)):
            self._brush.drag(
                [viewport.ray(tuple(each)) for each in np.linspace(self._last, pixel, count + 1)[1:]]
            )
            self._last = np.array(pixel, float)

    def _show(self, context: Context) -> None:
        gesture.solids = [(self._ghost(name), pose.matrix) for name, pose in self._brush.dabs]
        words = (
            ("a row", "surface") if context.window_manager.dicey.place_on == "GRID" else ("scatter", "grid")
        )
        self.say(f"{listed(picks.current)}   {_HINTS.format(*words)}")

    def back_out(self) -> None:
        picks.current.clear()


CLASSES = (DICEY_OT_prefab_paint,)
