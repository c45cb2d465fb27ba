"""The tool's place in the toolbar, its header, and its keys in the status bar."""

from contextlib import ExitStack
from pathlib import Path

import bpy
from bpy.types import Context, Header, UILayout, WorkSpaceTool

from ...scene.storage.settings import settings_of
from .. import live_timer
from ..layouts import button
from ..panels.export import STATUS_ICONS
from . import bookmarks, keys, viewports

_STOCK_TOOL = "builtin.select_box"
_KEY_HINTS = (
    ("dicey.tool_mode", "Mode"),
    ("dicey.toggle_snap", "Snap"),
    ("dicey.grid_step", "Grid"),
    ("dicey.nudge", "Nudge"),
    ("dicey.snap_to_floor", "Floor"),
    ("dicey.duplicate", "Duplicate"),
    ("dicey.group", "Group"),
    ("dicey.filter_names", "Find"),
    ("dicey.bookmark_go", "Views"),
)


class DiceyTool(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = keys.TOOL
    bl_label = "Dicey"
    bl_description = "Select, move and nudge game objects, with your hands on the keyboard"
    bl_icon = str(Path(__file__).with_name("die"))
    bl_widget = "DICEY_GGT_transform"

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, _tool: object) -> None:
        session = context.window_manager.dicey
        layout.use_property_split = False
        layout.row().prop(session, "mode", expand=True, icon_only=True)
        row = layout.row(align=True)
        row.prop(session, "snap", text="", icon="SNAP_ON" if session.snap else "SNAP_OFF")
        row.prop(session, "grid", text="")
        button(layout, "dicey.snap_to_floor", "Floor", "TRIA_DOWN_BAR")
        row = layout.row(align=True)
        row.ui_units_x = len(bookmarks.SLOTS) * 1.1
        for slot in bookmarks.SLOTS:
            button(
                row,
                "dicey.bookmark_go",
                str(slot),
                depress=str(slot) in settings_of(context.scene).bookmarks,
                slot=slot,
            )
        if live := live_timer.current():
            row = layout.row()
            row.alert = live.status.is_trouble
            row.label(text=live.status.message, icon=STATUS_ICONS[live.status.state], translate=False)


def _draw_key_hints(header: Header, context: Context) -> None:
    """From the artist's own keymap, so that the hints stay true."""
    keymap = context.window_manager.keyconfigs.user.keymaps.get(keys.KEYMAP)
    if not keymap or not viewports.tool_is_active(context) or context.window.modal_operators:
        return
    bound: dict[str, list[str]] = {}
    for item in sorted(keymap.keymap_items, key=lambda item: abs(item.id)):
        if item.active and not (item.shift or item.alt or item.oskey):
            bound.setdefault(item.idname, []).append(item.to_string(compact=True))
    hints = []
    for operator, label in _KEY_HINTS:
        if names := bound.get(operator):
            hints.append(f"{f'{names[0]}-{names[-1]}' if label == 'Views' else ' '.join(names[:4])}: {label}")
    header.layout.label(text="    ".join(hints), translate=False)


def _leave_tool() -> None:
    """A workspace would otherwise keep the name and the gizmo of a tool that is gone."""
    # While a failed registration is being undone, Blender gives no access to the file.
    if not hasattr(bpy.data, "workspaces"):
        return
    for window in bpy.context.window_manager.windows:
        for area in [area for area in window.screen.areas if area.type == "VIEW_3D"]:
            with bpy.context.temp_override(window=window, area=area):
                if viewports.tool_is_active(bpy.context):
                    bpy.ops.wm.tool_set_by_id(name=_STOCK_TOOL)
    for workspace in bpy.data.workspaces:
        tool = workspace.tools.from_space_view3d_mode("OBJECT", create=False)
        if tool and tool.idname == keys.TOOL:
            tool.idname = _STOCK_TOOL


def _drop_keys() -> None:
    """Blender would keep its working copy of the keymap. The artist's own changes are stored apart, and stay."""
    keymaps = bpy.context.window_manager.keyconfigs.user.keymaps
    if keymap := keymaps.get(keys.KEYMAP):
        keymaps.remove(keymap)


def register(undo: ExitStack) -> None:
    # register_tool takes the class's keymap for itself, so each registration needs a class of its own.
    tool = type(DiceyTool.__name__, (DiceyTool,), {"bl_keymap": tuple(keys.items())})
    bpy.utils.register_tool(tool, after={"builtin.transform"}, separator=True)
    undo.callback(_drop_keys)
    undo.callback(bpy.utils.unregister_tool, tool)
    undo.callback(_leave_tool)
    bpy.types.STATUSBAR_HT_header.prepend(_draw_key_hints)
    undo.callback(bpy.types.STATUSBAR_HT_header.remove, _draw_key_hints)
