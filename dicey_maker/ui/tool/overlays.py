"""Draws the overlays. What they show is worked out once after each change, not on each redraw."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import compress

import bpy
import numpy as np
from bpy.types import Context, Object, Region, SpaceView3D

from ...rules.matrices import Floats
from ...scene.storage import linked, stored
from ...scene.storage.settings import settings_of
from .. import layouts, overview, preferences
from . import drawing, game_strokes, strokes, tints, viewports
from .drawing import Solid, Stroke


@dataclass
class Gesture:
    """What a running operator wants drawn: in the world, and in the pixels of one region."""

    in_world: list[Stroke] = field(default_factory=list)
    in_pixels: list[Stroke] = field(default_factory=list)
    solids: list[tuple[Solid, Floats]] = field(default_factory=list)
    region: Region | None = None

    def clear(self) -> None:
        self.in_world, self.in_pixels, self.solids, self.region = [], [], [], None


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
    if context.window_manager.dicey.show_shapes:
        shown = view.derived("shown", None, lambda: context.visible_objects[:])
        result = result + view.derived(
            "shapes", view.moves, lambda: game_strokes.of_shapes(shown, context.evaluated_depsgraph_get())
        )
    referring = view.derived("referring", None, lambda: _referring(context.view_layer.objects[:]))
    if referring:
        result = [
            *result,
            view.derived("references", view.moves, lambda: game_strokes.of_references(referring)),
        ]
    if not with_selection:
        return result
    inputs = (view.moves, primary, member)
    return result + view.derived(
        "bounds", inputs, lambda: strokes.of_selection(view.selected, view.primary, primary, member)
    )


def tinted(context: Context) -> list[tuple[Solid, Floats]]:
    colors = tuple((row.name, row.color[:]) for row in settings_of(context.scene).tag_colors)
    if not (colors and context.window_manager.dicey.show_tag_colors):
        return []
    view = overview.of(context)
    solids = view.derived(
        "tints", (view.moves, colors), lambda: tints.of(context.visible_objects, view.tags_of, dict(colors))
    )
    return [(solid, np.eye(4)) for solid in solids]


def _referring(objects: list[Object]) -> list[Object]:
    texts = stored.read_all(objects, stored.BEHAVIORS)
    return [obj for obj in compress(objects, texts) if linked.targets(obj) and obj.visible_get()]


def _draw_world() -> None:
    context = bpy.context
    shown = (
        current(context, viewports.tool_is_active(context))
        if context.space_data.overlay.show_overlays
        else []
    )
    drawing.draw_solids(
        (tinted(context) if context.space_data.overlay.show_overlays else []) + gesture.solids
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
