"""The Tags panel, with the filter and the tag groups."""

from bpy.types import Context, Menu, Panel, UILayout, UIList

from ...rules import tags
from ...scene.edits import tagging
from ...scene.storage import data_version
from ...scene.storage.settings import settings_of
from .. import layouts, lists, overview, tag_field
from ..layouts import InSidebar, button
from ..overview import Overview

# Past this many, pills would bury the panels below. Tag Groups lists them all.
_MOST_PILLS = 40
_CHIP_ROWS = 2


class DICEY_PT_tags(InSidebar, Panel):
    bl_label = "Tags"

    def draw(self, context: Context) -> None:
        layout, view, session = self.layout, overview.of(context), context.window_manager.dicey
        if data_version.is_from_later_release(context.scene):
            layouts.paragraph(
                layout, "This file is from a later Dicey Maker. Update the add-on.", "ERROR", alert=True
            )
        count, is_usable = len(view.selected), bool(view.primary) and context.mode == "OBJECT"
        layout = layout.column()
        layout.enabled = is_usable
        row = layout.split(factor=0.72, align=True)
        field = row.row(align=True)
        field.alert = bool(tag_field.typing.refusal)
        hint = f"Tag all {count:,}…" if count > 1 else "Add a tag…"
        field.prop(session, "tag_entry", text="", icon="ADD", placeholder=hint)
        row.operator_menu_enum("dicey.tag_from", "source", text="From")
        if tag_field.typing.refusal:
            layouts.paragraph(layout, tag_field.typing.refusal, "ERROR", alert=True)
        if is_usable:
            row = layout.split(factor=0.5)
            row.label(text=view.primary.name, icon="OBJECT_DATA", translate=False)
            row.menu("DICEY_MT_kinds", text=f"Kind: {tagging.kind(view.primary).title()}")
        else:
            layout.label(text="Switch to Object Mode" if view.primary else "Select objects to tag them")
        chips = _chips(view) if is_usable else []
        places = layouts.cells(layout, len(chips), _CHIP_ROWS)
        if len(chips) > len(places):
            places.pop().menu("DICEY_MT_chips", text=f"{len(chips) - len(places)} More")
        for cell, chip in zip(places, chips):
            _draw_chip(cell, *chip)


class DICEY_MT_chips(Menu):
    """All the tags of the primary object"""

    bl_label = "Tags"

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "EXEC_DEFAULT"
        for chip in _chips(overview.of(context)):
            _draw_chip(self.layout.row(), *chip)


class DICEY_MT_kinds(Menu):
    """What the selected objects are in the game"""

    bl_label = "Kind"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "EXEC_DEFAULT"
        for kind in tags.KINDS:
            button(self.layout, "dicey.set_kind", kind.title(), kind=kind)


def _chips(view: Overview) -> list[tuple[str, bool]]:
    """The primary's tags, each with whether it is invalid."""
    own, platform = (
        tagging.tag_lists([view.primary])[0],
        [tag for tag in view.primary_tags if tag.startswith(tags.PLATFORM)],
    )
    return [(tag, tag in own.invalid) for tag in (*own.valid, *own.invalid, *platform)]


def _draw_chip(cell: UILayout, tag: str, is_invalid: bool) -> None:
    cell.alert = is_invalid
    if tag.startswith(tags.PLATFORM) and not is_invalid:
        cell.active = False
        cell.label(text=tag, translate=False)
    else:
        button(cell, "dicey.tag_remove", tag, "X", translate=False, tags=tag)


class _BelowTags(InSidebar):
    """Building needs the room for the shelf."""

    bl_parent_id = "DICEY_PT_tags"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.window_manager.dicey.job != "BUILD"


class DICEY_PT_untag(_BelowTags, Panel):
    bl_label = "Untag All"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        view = overview.of(context)
        shown = view.derived(
            "untag",
            None,
            lambda: sorted(view.author_tags, key=lambda tag: not view.in_selection[tag])[:_MOST_PILLS],
        )
        if not shown:
            layouts.paragraph(self.layout, "Nothing is tagged yet.")
        for cell, tag in zip(layouts.cells(self.layout, len(shown), (len(shown) + 1) // 2), shown):
            cell.active = bool(view.in_selection[tag])
            button(
                cell, "dicey.tag_remove", f"{tag}  {view.in_selection[tag]:,}", "X", translate=False, tags=tag
            )


class DICEY_PT_tag_filter(_BelowTags, Panel):
    bl_label = "Filter"

    def draw(self, context: Context) -> None:
        layout, view, stored = self.layout, overview.of(context), settings_of(context.scene)
        wanted = tags.parse_filter(stored.tag_filter)
        if not (shown := sorted({*wanted, *view.author_tags[:_MOST_PILLS]})):
            layouts.paragraph(layout, "Your tags will show here.")
            return
        for cell, tag in zip(layouts.pills(layout, shown), shown):
            button(cell, "dicey.filter_toggle", tag, translate=False, depress=tag in wanted, tag=tag)
        row = layout.split(factor=0.4)
        row.enabled = bool(wanted)
        row.row().prop(stored, "tag_match", expand=True)
        count = f" {view.matching_count(stored.tag_filter, stored.match_all):,}" if wanted else ""
        button(row, "dicey.select_tagged", f"Select{count}", "RESTRICT_SELECT_OFF")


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
        row, color = layouts.ListRow(layout, icons=4), settings_of(context.scene).tag_colors.get(tag)
        row.name.active = not tag.startswith(tags.PLATFORM)
        row.name_button("dicey.select_tagged", f"{tag}  ({count:,})", tags=tag)
        if color:
            swatch = row.end.row()
            swatch.ui_units_x = 1
            swatch.prop(color, "color", text="")
        if not tag.startswith(tags.PLATFORM):
            button(row.end, "dicey.tag_color", "", "X" if color else "COLOR", emboss=False, tag=tag)
        draw_tag_buttons(row.end, tag, tags.parse_filter(settings_of(context.scene).tag_filter))

    def draw_filter(self, _context: Context, layout: UILayout) -> None:
        layout.label(text="Sorted by name")


class DICEY_PT_tag_groups(_BelowTags, Panel):
    bl_label = "Tag Groups"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        if count := len(overview.of(context).in_scene):
            lists.draw(self.layout, "DICEY_UL_tag_groups", "tag_rows", count, 6)
            self.layout.prop(context.window_manager.dicey, "show_tag_colors")
        else:
            layouts.paragraph(self.layout, "Add an object, then tag it.")


CLASSES = (
    DICEY_MT_kinds,
    DICEY_MT_chips,
    DICEY_PT_tags,
    DICEY_PT_tag_filter,
    DICEY_PT_untag,
    DICEY_UL_tag_groups,
    DICEY_PT_tag_groups,
)
