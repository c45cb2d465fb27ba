"""The Tags panel, with the filter and the tag groups."""

from bpy.types import Context, Menu, Object, Panel, UILayout, UIList

from ...rules import tags
from ...scene.edits import tagging
from ...scene.storage import data_version
from ...scene.storage.settings import settings_of
from .. import layouts, lists, overview, tag_field
from ..layouts import InSidebar, button
from ..overview import Overview

# Past this many, pills would bury the panels below. Tag Groups lists them all.
_MOST_PILLS = 40


class DICEY_PT_tags(InSidebar, Panel):
    bl_label = "Tags"

    def draw(self, context: Context) -> None:
        layout, view, session = self.layout, overview.of(context), context.window_manager.dicey
        if data_version.is_from_later_release(context.scene):
            layouts.paragraph(
                layout, "This file is from a later Dicey Maker. Update the add-on.", "ERROR", alert=True
            )
        if not view.primary:
            layouts.paragraph(layout, "Select objects to tag them.")
            return
        if context.mode != "OBJECT":
            layouts.paragraph(layout, "Switch to Object Mode to edit tags.")
            return
        count = len(view.selected)
        row = layout.split(factor=0.72, align=True)
        field = row.row(align=True)
        field.alert = bool(tag_field.typing.refusal)
        field.prop(
            session,
            "tag_entry",
            text="",
            icon="ADD",
            placeholder=f"Tag all {count:,}…" if count > 1 else "Add a tag…",
        )
        row.operator_menu_enum("dicey.tag_from", "source", text="From")
        if tag_field.typing.refusal:
            layouts.paragraph(layout, tag_field.typing.refusal, "ERROR", alert=True)
        row = layout.split(factor=0.5)
        row.label(text=view.primary.name, icon="OBJECT_DATA", translate=False)
        row.menu("DICEY_MT_kinds", text=f"Kind: {tagging.kind(view.primary).title()}")
        _draw_chips(layout, view, view.primary)
        if count > 1:
            _draw_untag_all(layout, view)


class DICEY_MT_kinds(Menu):
    """What the selected objects are in the game"""

    bl_label = "Kind"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "EXEC_DEFAULT"
        for kind in tags.KINDS:
            button(self.layout, "dicey.set_kind", kind.title(), kind=kind)


def _draw_chips(layout: UILayout, view: Overview, primary: Object) -> None:
    own = tagging.tag_lists([primary])[0]
    for cell, tag in zip(
        layouts.pills(layout, own.valid + own.invalid, with_icons=True), own.valid + own.invalid
    ):
        cell.alert = tag in own.invalid
        button(cell, "dicey.tag_remove", tag, "X", translate=False, tags=tag)
    platform = [tag for tag in view.primary_tags if tag.startswith(tags.PLATFORM)]
    for cell, tag in zip(layouts.pills(layout, platform), platform):
        cell.active = False
        cell.label(text=tag, translate=False)


def _draw_untag_all(layout: UILayout, view: Overview) -> None:
    def most_held() -> list[str]:
        return sorted(view.author_tags, key=lambda tag: not view.in_selection[tag])[:_MOST_PILLS]

    if not (shown := view.derived("untag", None, most_held)):
        return
    header, layout = layout.panel("DICEY_untag_all")
    header.label(text="Untag All")
    if not layout:
        return
    labels = [f"{tag}  {view.in_selection[tag]:,}/{len(view.selected):,}" for tag in shown]
    for cell, tag, label in zip(layouts.pills(layout, labels), shown, labels):
        cell.active = bool(view.in_selection[tag])
        button(cell, "dicey.tag_remove", label, translate=False, tags=tag)


class DICEY_PT_tag_filter(InSidebar, Panel):
    bl_label = "Filter"
    bl_parent_id = "DICEY_PT_tags"

    def draw(self, context: Context) -> None:
        layout, view, stored = self.layout, overview.of(context), settings_of(context.scene)
        wanted = tags.parse_filter(stored.tag_filter)
        if not (shown := sorted({*wanted, *view.author_tags[:_MOST_PILLS]})):
            layouts.paragraph(layout, "Tags that you add show up here, to filter and select by.")
            return
        for cell, tag in zip(layouts.pills(layout, shown), shown):
            button(cell, "dicey.filter_toggle", tag, translate=False, depress=tag in wanted, tag=tag)
        if wanted:
            row = layout.split(factor=0.4)
            row.row().prop(stored, "tag_match", expand=True)
            count = view.matching_count(stored.tag_filter, stored.match_all)
            button(row, "dicey.select_tagged", f"Select {count:,}", "RESTRICT_SELECT_OFF")


def draw_tag_buttons(row: UILayout, tag: str, wanted: tags.Tags) -> None:
    """The buttons at the end of a tag group's row."""
    if tag.startswith(tags.PLATFORM):
        row.label(icon="BLANK1")
    else:
        button(row, "dicey.tag_rename", "", "GREASEPENCIL", emboss=False, old=tag)
    button(row, "dicey.filter_toggle", "", "FILTER", emboss=tag in wanted, depress=tag in wanted, tag=tag)


class DICEY_UL_tag_groups(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        _data: object,
        _item: object,
        _icon: int,
        _owner: object,
        _name: str,
        index: int,
    ) -> None:
        view = overview.of(context)
        tag, count = view.derived("groups", None, lambda: list(view.in_scene.items()))[index]
        row = layouts.ListRow(layout)
        row.name.active = not tag.startswith(tags.PLATFORM)
        row.name_button("dicey.select_tagged", f"{tag}  ({count:,})", tags=tag)
        draw_tag_buttons(row.end, tag, tags.parse_filter(settings_of(context.scene).tag_filter))

    def draw_filter(self, _context: Context, layout: UILayout) -> None:
        layout.label(text="Sorted by name")


class DICEY_PT_tag_groups(InSidebar, Panel):
    bl_label = "Tag Groups"
    bl_parent_id = "DICEY_PT_tags"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        if count := len(overview.of(context).in_scene):
            lists.draw(self.layout, "DICEY_UL_tag_groups", "tag_rows", count, 8)
        else:
            layouts.paragraph(self.layout, "Add an object, then tag it.")


CLASSES = (DICEY_MT_kinds, DICEY_PT_tags, DICEY_PT_tag_filter, DICEY_UL_tag_groups, DICEY_PT_tag_groups)
