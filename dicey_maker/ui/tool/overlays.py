"""Draws the overlays. What they show is worked out once after each change, not on each redraw."""

from contextlib import ExitStack
from dataclasses import dataclass, field

import bpy
from bpy.types import Context, Region, SpaceView3D

from .. import layouts, overview, preferences
from . import drawing, strokes, viewports
from .drawing import Stroke


@dataclass
class Gesture:
    """What a running operator wants drawn: in the world, and in the pixels of one region."""

    in_world: list[Stroke] = field(default_factory=list)
    in_pixels: list[Stroke] = field(default_factory=list)
    region: Region | None = None

    def clear(self) -> None:
        self.in_world, self.in_pixels, self.region = [], [], None


gesture = Gesture()


def current(context: Context, with_selection: bool) -> list[Stroke]:
    view, chosen = overview.of(context), preferences.current()
    zone, primary, member = chosen.zone_colour[:], chosen.primary_colour[:], chosen.member_colour[:]
    marked = view.derived(
        "marked",
        None,
        lambda: [o for o in context.view_layer.objects if strokes.has_marks(o) and o.visible_get()],
    )
    result = view.derived("marks", (view.moves, zone), lambda: list(strokes.of_marks(marked, zone)))
    if not with_selection:
        return result
    inputs = (view.moves, primary, member)
    return result + view.derived(
        "bounds", inputs, lambda: strokes.of_selection(view.selected, view.primary, primary, member)
    )


def _draw_world() -> None:
    context = bpy.context
    shown = (
        current(context, viewports.tool_is_active(context))
        if context.space_data.overlay.show_overlays
        else []
    )
    drawing.draw(shown + gesture.in_world, layouts.pixel_scale())


def _draw_pixels() -> None:
    if bpy.context.region == gesture.region:
        drawing.draw(gesture.in_pixels, layouts.pixel_scale())


def register(undo: ExitStack) -> None:
    undo.callback(gesture.clear)
    for callback, stage in ((_draw_world, "POST_VIEW"), (_draw_pixels, "POST_PIXEL")):
        undo.callback(
            SpaceView3D.draw_handler_remove,
            SpaceView3D.draw_handler_add(callback, (), "WINDOW", stage),
            "WINDOW",
        )
