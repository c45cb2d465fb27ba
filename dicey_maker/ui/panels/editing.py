"""The Selection, Group Edit and Trash panels."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from bpy.types import ID, Context, Panel, PropertyGroup, UILayout

from ...rules import tags
from ...rules.wording import counted, listed
from ...scene.storage.settings import settings_of
from .. import choices, overview
from ..layouts import InSidebar, button
from ..operators import group_edit

_MOST_DELETIONS = 10


class DICEY_PT_selection(InSidebar, Panel):
    bl_label = ""
    job = "EDIT"

    def draw_header(self, context: Context) -> None:
        self.layout.label(text=f"Selection ({len(overview.of(context).selected):,})")

    def draw(self, context: Context) -> None:
        layout, session = self.layout, context.window_manager.dicey
        for name, label in (("scale_gizmo", "Scale Gizmo"), ("pivot", "Pivot")):
            row = layout.split(factor=0.4)
            row.label(text=label)
            row.prop(session, name, text="")
        _draw_actions(layout)


def _draw_actions(layout: UILayout) -> None:
    column = layout.column(align=True)
    button(column, "dicey.parent_to_primary", icon="LINKED")
    _pair(column, ("pick_parent", "Pick Parent"), ("detach", "Detach All"))
    _pair(column, ("group", "Group"), ("ungroup", "Ungroup"))
    column = layout.column(align=True)
    row = column.row(align=True)
    button(row, "dicey.duplicate")
    button(row, "dicey.duplicate", "Linked", linked=True)
    _pair(column, ("copy", "Copy"), ("paste", "Paste"))
    _pair(column, ("snap_to_floor", "To Floor"), ("drop_to_surface", "To Surface"))
    button(column, "dicey.delete", "Delete", "TRASH")


def _pair(layout: UILayout, *buttons: tuple[str, str]) -> None:
    row = layout.row(align=True)
    for name, label in buttons:
        button(row, f"dicey.{name}", label)


class DICEY_PT_group_edit(InSidebar, Panel):
    bl_label = "Group Edit"
    job = "EDIT"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, session = self.layout, context.window_manager.dicey
        layout.prop(session, "scope", text="")
        layout.label(text=_scope_line(context), translate=False)

        def actions(
            parent: UILayout,
            operator: str,
            argument: str,
            options: Sequence[Sequence[Any]],
            **more: Any,
        ) -> None:
            row = parent.row(align=True)
            for value, label, *_ in options:
                button(
                    row, f"dicey.group_{operator}", label, scope=session.scope, **{argument: value}, **more
                )

        column = layout.column(align=True)
        actions(column, "hide", "hidden", [(False, "Show"), (True, "Hide")])
        actions(column, "lock", "locked", [(True, "Lock"), (False, "Unlock")])
        column = layout.column(align=True)
        column.prop(session, "factor")
        actions(column, "scale", "mode", choices.SCALE_MODES, factor=session.factor)
        column = layout.column(align=True)
        _with_axes(column, session, "rotate_axis").prop(session, "angle")
        turns = [(False, "Rotate"), (True, "Each in Place")]
        actions(column, "rotate", "in_place", turns, angle=session.angle, axis=session.rotate_axis)
        column = layout.column(align=True)
        _with_axes(column, session, "align_axis").label(text="Align")
        actions(column, "align", "edge", choices.EDGES, axis=session.align_axis)
        actions(column, "distribute", "axis", [(session.align_axis, "Distribute")])
        column = layout.column(align=True)
        actions(column, "arrange", "pattern", choices.PATTERNS, face_center=session.face_center)
        column.prop(session, "face_center")


def _with_axes(layout: UILayout, session: PropertyGroup, name: str) -> UILayout:
    """A row that ends in X, Y and Z. Gives the room before them."""
    row = layout.row(align=True)
    start, axes = row.row(align=True), row.row(align=True)
    axes.ui_units_x = 4
    axes.prop(session, name, expand=True)
    return start


def _scope_line(context: Context) -> str:
    def line() -> str:
        session = context.window_manager.dicey
        count = counted(len(group_edit.members(context, session.scope)), "object")
        if session.scope == "TAGGED":
            return f"{count} tagged " + " ".join(
                f"#{tag}" for tag in tags.parse_filter(settings_of(context.scene).tag_filter)
            )
        holder: ID = session.picked_folder(context) or view.primary
        return f"{count} selected" if session.scope == "SELECTION" else f"{count} under {holder.name}"

    view = overview.of(context)
    refusal = group_edit.panel_refusal(context)
    return f"{refusal}." if refusal else view.derived("scope line", group_edit.panel_inputs(context), line)


class DICEY_PT_trash(InSidebar, Panel):
    bl_label = ""
    job = "EDIT"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return super().poll(context) and bool(context.scene.dicey_trash)

    def draw_header(self, context: Context) -> None:
        self.layout.label(text=f"Trash ({len(context.scene.dicey_trash):,})")

    def draw(self, context: Context) -> None:
        def deletions() -> list[tuple[int, list[str]]]:
            entries = groupby(context.scene.dicey_trash, lambda entry: entry.batch)
            return [(batch, [entry.name for entry in members]) for batch, members in entries][::-1]

        column = self.layout.column(align=True)
        for batch, names in overview.of(context).derived("trash", None, deletions)[:_MOST_DELETIONS]:
            row = column.row()
            row.label(text=listed(names, 1), translate=False)
            button(row, "dicey.trash_restore", "", "LOOP_BACK", batch=batch)
        _pair(self.layout, ("trash_restore", "Restore All"), ("trash_empty", "Empty Trash"))


CLASSES = (DICEY_PT_selection, DICEY_PT_group_edit, DICEY_PT_trash)
