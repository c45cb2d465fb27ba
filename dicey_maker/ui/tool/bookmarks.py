"""Nine view bookmarks, saved with the scene."""

import time

import bpy
from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event, Operator, RegionView3D
from mathutils import Quaternion, Vector

from ...rules.refusal import Refusal
from ...scene.storage.settings import settings_of
from .. import polls
from ..reporting import Result, reports, reports_event

SLOTS = range(1, 10)

_FIELDS = ("view_location", "view_rotation", "view_distance", "view_perspective")


class _OnSlot:
    poll = polls.needs(polls.viewport)

    slot: IntProperty(
        name="Bookmark", description="The bookmark's number", min=SLOTS[0], max=SLOTS[-1], default=1
    )

    emulated: BoolProperty(
        name="Only with Emulate Numpad", description="Leave a real numpad to Blender", options={"SKIP_SAVE"}
    )

    def is_blenders_key(self, context: Context) -> bool:
        return self.emulated and not context.preferences.inputs.use_emulate_numpad

    @staticmethod
    def view(context: Context) -> RegionView3D:
        """In quad view this is the free one. The other three cannot turn."""
        return context.space_data.region_3d


class DICEY_OT_bookmark_save(_OnSlot, Operator):
    """Keep this view under a number"""

    bl_idname = "dicey.bookmark_save"
    bl_label = "Save View Bookmark"
    bl_options = {"UNDO"}

    def invoke(self, context: Context, _event: Event) -> Result:
        return {"PASS_THROUGH"} if self.is_blenders_key(context) else self.execute(context)

    @reports
    def execute(self, context: Context) -> str:
        bookmarks = settings_of(context.scene).bookmarks
        bookmark = bookmarks.get(str(self.slot)) or bookmarks.add()
        bookmark.name = str(self.slot)
        for name in _FIELDS:
            setattr(bookmark, name, getattr(self.view(context), name))
        context.area.tag_redraw()
        return f"Saved view {self.slot}"


class DICEY_OT_bookmark_go(_OnSlot, Operator):
    """Glide to this view. Ctrl+click saves the present view here"""

    bl_idname = "dicey.bookmark_go"
    bl_label = "Go to View Bookmark"

    @reports_event
    def invoke(self, context: Context, event: Event) -> Result:
        if self.is_blenders_key(context):
            return {"PASS_THROUGH"}
        if event.ctrl or event.oskey:
            return bpy.ops.dicey.bookmark_save("EXEC_DEFAULT", True, slot=self.slot)
        self._aim(context)
        self._started, self._seconds = time.monotonic(), context.preferences.view.smooth_view / 1000
        self._timer = context.window_manager.event_timer_add(1 / 60, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        # Any key or click ends the glide at once, before it can change the area or the scene under us.
        share = 1 if event.value == "PRESS" else (time.monotonic() - self._started) / (self._seconds or 1e-9)
        self._show(context, min(share, 1))
        if share < 1:
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"FINISHED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)

    @reports
    def execute(self, context: Context) -> None:
        self._aim(context)
        self._show(context, 1)

    def _aim(self, context: Context) -> None:
        if not (bookmark := settings_of(context.scene).bookmarks.get(str(self.slot))):
            raise Refusal(f"View {self.slot} is empty. Save one with Ctrl+{self.slot}.")
        view = self.view(context)
        self._ends = [
            (Vector(end.view_location), Quaternion(end.view_rotation), end.view_distance)
            for end in (view, bookmark)
        ]
        view.view_perspective = bookmark.view_perspective

    def _show(self, context: Context, share: float) -> None:
        view, (start, end) = self.view(context), self._ends
        eased = share * share * (3 - 2 * share)
        view.view_location, view.view_rotation = start[0].lerp(end[0], eased), start[1].slerp(end[1], eased)
        view.view_distance = start[2] + (end[2] - start[2]) * eased


CLASSES = (DICEY_OT_bookmark_save, DICEY_OT_bookmark_go)
