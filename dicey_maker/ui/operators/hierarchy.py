"""What the rows of the hierarchy do, and its name filter."""

import time
from dataclasses import dataclass

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Collection, Context, Event, Object, Operator

from ...rules import picking, tree_rows
from ...rules.picking import Choice, Keys
from ...rules.refusal import Refusal
from ...rules.wording import counted
from ...scene.edits import group_edit, hiding, selection, tagging
from ...scene.things import instances
from .. import layouts, polls, tree
from ..reporting import Result, reports, reports_event


@dataclass
class _LastPlainClick:
    key: int | str | None = None
    time: float = 0


_anchor = _LastPlainClick()
# The key of what the rename field is open for.
_renaming: list[int | str] = []


class _OnRow:
    index: IntProperty(min=0, options={"HIDDEN"})

    def item(self, context: Context) -> tree.Item:
        if self.index >= len(rows := tree.rows(context)):
            raise Refusal("The hierarchy has no such row.")
        return rows[self.index].item


class DICEY_OT_tree_click(_OnRow, Operator):
    """Select. Ctrl toggles, Shift takes a range, and a double click renames"""

    bl_idname = "dicey.tree_click"
    bl_label = "Select in Hierarchy"
    bl_options = {"INTERNAL", "UNDO"}
    poll = polls.needs(polls.object_mode)

    ctrl: BoolProperty(options={"SKIP_SAVE"})
    shift: BoolProperty(options={"SKIP_SAVE"})

    @reports_event
    def invoke(self, context: Context, event: Event) -> Result:
        self.ctrl, self.shift, item = event.ctrl or event.oskey, event.shift, self.item(context)
        is_quick = time.monotonic() - _anchor.time < context.preferences.inputs.mouse_double_click_time / 1000
        is_double = is_quick and _anchor.key == tree.key(item) and not (self.ctrl or self.shift)
        if is_double and not isinstance(item, str):
            _open_rename_field(item)
            return {"CANCELLED"}
        return self.execute(context)

    @reports
    def execute(self, context: Context) -> None:
        item = self.item(context)
        if item == tree.TAG_GROUPS:
            tree.toggle(item)
        choice = self._choice(context, item)
        context.window_manager.dicey.folder = item.name if isinstance(item, Collection) else ""
        if not isinstance(item, Object) or not (self.ctrl or self.shift):
            _anchor.key, _anchor.time = tree.key(item), time.monotonic()
        selection.replace(context.view_layer, *choice)

    def _choice(self, context: Context, item: tree.Item) -> Choice[Object]:
        selected = selection.selected(context.view_layer)
        if item == tree.TAG_GROUPS:
            return Choice(selected)
        if not isinstance(item, Object):
            return Choice(tagging.matching(context.scene, item) if isinstance(item, str) else [])
        if self.ctrl:
            return picking.click(selected, item, Keys(ctrl=True), picking.STYLES["TABLE"])
        items = [row.item for row in tree.rows(context)] if self.shift else []
        anchor = next((index for index, other in enumerate(items) if tree.key(other) == _anchor.key), None)
        if anchor is None:
            return Choice([item], item)
        return Choice(tree_rows.between(items, anchor, self.index, set(context.scene.objects)))


class DICEY_OT_tree_expand(_OnRow, Operator):
    """Show or hide what is inside"""

    bl_idname = "dicey.tree_expand"
    bl_label = "Expand"
    bl_options = {"INTERNAL"}

    @reports
    def execute(self, context: Context) -> None:
        tree.toggle(self.item(context))
        layouts.redraw()


class DICEY_OT_tree_switch(_OnRow, Operator):
    bl_idname = "dicey.tree_switch"
    bl_label = "Hide or Lock"
    bl_options = {"INTERNAL", "UNDO"}
    poll = polls.needs(polls.object_mode)

    switch: EnumProperty(items=[("EYE", "Eye", ""), ("LOCK", "Lock", "")])
    on: BoolProperty()

    @classmethod
    def description(cls, _context: Context, properties: Operator) -> str:
        if properties.switch == "EYE":
            return "Hide in the viewport. It is still exported" if properties.on else "Show in the viewport"
        return "Lock the transform" if properties.on else "Unlock the transform"

    @reports
    def execute(self, context: Context) -> None:
        if objects := tree.members(self.item(context)):
            (hiding.set_hidden if self.switch == "EYE" else group_edit.set_locked)(objects, self.on)


def _open_rename_field(item: Object | Collection) -> None:
    _renaming[:] = [tree.key(item)]
    bpy.ops.wm.call_panel(name="DICEY_PT_rename", keep_open=False)


def being_renamed() -> Object | Collection | None:
    return next(
        (item for item in (*bpy.data.collections, *bpy.data.objects) if tree.key(item) in _renaming), None
    )


def _to_rename(context: Context) -> Object | Collection | None:
    return selection.primary(context.view_layer) or context.window_manager.dicey.picked_folder(context)


class DICEY_OT_rename(Operator):
    """Rename the primary object, or the picked folder"""

    bl_idname = "dicey.rename"
    bl_label = "Rename"
    poll = polls.needs(lambda context: None if _to_rename(context) else "Select an object first")

    def invoke(self, context: Context, _event: Event) -> Result:
        _open_rename_field(_to_rename(context))
        return {"FINISHED"}


class DICEY_OT_filter_names(Operator):
    """Type to find objects by name. Enter selects the matches, and Esc clears the filter"""

    bl_idname = "dicey.filter_names"
    bl_label = "Find by Name"
    bl_options = {"UNDO"}
    poll = polls.needs(polls.object_mode, polls.viewport)

    def invoke(self, context: Context, _event: Event) -> Result:
        self._area = context.area
        self._type(context, "")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _type(self, context: Context, text: str) -> None:
        context.window_manager.dicey.name_filter = text
        found = counted(len(tree.rows(context)), "object") if text.strip() else "type a name"
        self._area.header_text_set(f"Find: {text}|   ({found})   Enter: select   Esc: clear")

    def modal(self, context: Context, event: Event) -> Result:
        text = context.window_manager.dicey.name_filter
        if event.value != "PRESS":
            return {"PASS_THROUGH"} if "MOUSE" in event.type else {"RUNNING_MODAL"}
        if event.type in ("RET", "NUMPAD_ENTER", "ESC", "LEFTMOUSE"):
            self.cancel(context)
            if event.type == "ESC":
                context.window_manager.dicey.name_filter = ""
            if event.type in ("ESC", "LEFTMOUSE") or not text.strip():
                return {"CANCELLED", "PASS_THROUGH"} if event.type == "LEFTMOUSE" else {"CANCELLED"}
            return bpy.ops.dicey.select_named()
        self._type(context, text[:-1] if event.type == "BACK_SPACE" else text + event.unicode)
        return {"RUNNING_MODAL"}

    def cancel(self, _context: Context) -> None:
        self._area.header_text_set(None)


class DICEY_OT_select_named(Operator):
    """Select the objects that match the name filter"""

    bl_idname = "dicey.select_named"
    bl_label = "Select Name Matches"
    bl_options = {"UNDO"}
    poll = polls.needs(
        polls.object_mode,
        lambda context: None if context.window_manager.dicey.name_filter.strip() else "Type a name first",
    )

    @reports
    def execute(self, context: Context) -> str:
        count = selection.replace(
            context.view_layer, instances.without_parts([row.item for row in tree.rows(context)])
        )
        return f"Selected {counted(count, 'object')}"


CLASSES = (
    DICEY_OT_tree_click,
    DICEY_OT_tree_expand,
    DICEY_OT_tree_switch,
    DICEY_OT_rename,
    DICEY_OT_filter_names,
    DICEY_OT_select_named,
)
