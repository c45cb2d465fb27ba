"""Drawing a stage zone, point by point."""

import numpy as np
from bpy.types import Context, Event, Object, Operator

from ...rules import drags, matrices, picking, stages
from ...rules.matrices import Floats
from ...scene.edits import selection
from ...scene.things import palette, zones
from .. import layouts, polls, preferences
from ..reporting import Result, reports_event
from . import strokes
from .gestures import RUNNING, Gesturing
from .overlays import gesture
from .viewports import NAVIGATION, Viewport


def _stage(context: Context) -> Object | None:
    """The primary, or the stage of the zone that was just drawn."""
    primary = selection.primary(context.view_layer)
    return next(filter(zones.is_stage, (primary, primary and primary.parent)), None)


class DICEY_OT_draw_zone(Gesturing, Operator):
    """Click points on the selected stage to outline a zone. Enter, or a click on the first point, closes it"""

    bl_idname = "dicey.draw_zone"
    bl_label = "Draw Stage Zone"
    bl_options = {"UNDO"}
    poll = polls.needs(
        polls.object_mode, polls.viewport, lambda context: None if _stage(context) else "Select a stage first"
    )

    @reports_event
    def invoke(self, context: Context, _event: Event) -> Result:
        stage: Object = _stage(context)
        self._stage, self._size, self._world = stage, zones.stage_size(stage), np.array(stage.matrix_world)
        self._uvs: list[Floats] = []
        context.window.cursor_modal_set("CROSSHAIR")
        result = self.begin(context)
        self._show(None)
        return result

    def follow(self, context: Context, event: Event) -> Result | str:
        if event.type in NAVIGATION:
            return {"PASS_THROUGH"}
        viewport = Viewport.under(context, event)
        uv = self._under_pointer(viewport, event) if viewport else None
        pressed = event.type if event.value == "PRESS" else ""
        closes = pressed in ("RET", "NUMPAD_ENTER") or (
            pressed == "LEFTMOUSE" and self._is_on_first(viewport, event)
        )
        if closes and len(self._uvs) >= stages.MIN_ZONE_POINTS:
            return f"Added {palette.add_zone(self._stage, np.array(self._uvs)).name}"
        if pressed == "LEFTMOUSE" and uv is not None and not closes:
            self._uvs.append(uv)
        elif pressed == "BACK_SPACE":
            del self._uvs[-1:]
        self._show(uv)
        return RUNNING

    def _in_world(self, uvs: list[Floats]) -> Floats:
        return matrices.transformed(self._world, self._size.from_uv(np.reshape(uvs, (-1, 2))))

    def _under_pointer(self, viewport: Viewport, event: Event) -> Floats | None:
        """The nearest point that is on the stage."""
        normal = np.cross(self._world[:3, 0], self._world[:3, 2])
        hit = drags.on_plane(*viewport.ray(viewport.pixel(event)), self._world[:3, 3], normal)
        if hit is None:
            return None
        return self._size.to_uv(matrices.transformed(matrices.inverses(self._world[None])[0], hit[None]))[
            0
        ].clip(0, 1)

    def _is_on_first(self, viewport: Viewport | None, event: Event) -> bool:
        first, half = self._in_world(self._uvs[:1]), layouts.pixel_scale() / 2
        return (
            viewport is not None
            and picking.nearest_icon(viewport.view, first, viewport.pixel(event), half) is not None
        )

    def _show(self, uv: Floats | None) -> None:
        points = self._in_world(self._uvs if uv is None else [*self._uvs, uv])
        gesture.in_world = (
            strokes.of_outline(points, preferences.current().zone_colour[:]) if len(points) > 1 else []
        )
        missing = stages.MIN_ZONE_POINTS - len(self._uvs)
        closing = f"{missing} more needed" if missing > 0 else "Enter: close"
        self.say(f"Click to add a point   {closing}   Backspace: remove the last   Esc: cancel")


CLASSES = (DICEY_OT_draw_zone,)
