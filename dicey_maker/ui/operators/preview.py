"""Starting and stopping the preview."""

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Operator

from .. import layouts, live_timer, polls, preview_timer
from ..reporting import reports


class DICEY_OT_preview(Operator):
    """Open the scene in your browser as a game gets it. It follows your edits, and only this computer sees it"""

    bl_idname = "dicey.preview"
    bl_label = "Preview in Browser"

    open_browser: BoolProperty(name="Open Browser", default=True, options={"SKIP_SAVE", "HIDDEN"})

    @reports
    def execute(self, _context: Context) -> str:
        address = preview_timer.start(live_timer.is_exporting).site.server.address
        if self.open_browser:
            bpy.ops.wm.url_open(url=address)
        layouts.redraw()
        return f"The preview is at {address}"


class DICEY_OT_preview_stop(Operator):
    """Stop serving the preview"""

    bl_idname = "dicey.preview_stop"
    bl_label = "Stop Preview"
    poll = polls.needs(lambda _: None if preview_timer.current() else "No preview is running")

    @reports
    def execute(self, _context: Context) -> str:
        preview_timer.stop()
        layouts.redraw()
        return "Stopped the preview"


CLASSES = (DICEY_OT_preview, DICEY_OT_preview_stop)
