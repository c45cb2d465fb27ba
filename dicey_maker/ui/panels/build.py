"""The Build panel: the palette, prefabs and maps."""

import math
from pathlib import Path

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ...scene.storage.settings import settings_of
from .. import layouts, prefab_palette
from ..layouts import InSidebar, button
from ..operators.building import THINGS

PREFABS_A_PAGE = 6
_PICTURE_SIZE = 3.6


class DICEY_PT_build(InSidebar, Panel):
    bl_label = "Build"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, _context: Context) -> None:
        for section in (THINGS[:10], THINGS[10:14], THINGS[14:]):
            grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
            for thing, label, _, icon in section:
                button(grid, "dicey.add", label, icon, thing=thing)
        button(grid, "dicey.add_stage_image", "Image…", "FILE_IMAGE")
        button(self.layout, "dicey.draw_zone", icon="GREASEPENCIL")


class DICEY_PT_prefabs(InSidebar, Panel):
    bl_label = "Prefabs"
    bl_parent_id = "DICEY_PT_build"

    def draw(self, context: Context) -> None:
        layout, session = self.layout, context.window_manager.dicey
        layout.prop(settings_of(context.scene), "project_dir", text="", placeholder="Project folder")
        if not (folder := settings_of(context.scene).project_folder):
            layouts.paragraph(layout, "Choose a project folder to keep prefabs in.")
            return
        row = layout.row(align=True)
        button(row, "dicey.prefab_save", "Save Selection…", "ADD")
        button(row, "dicey.prefab_assets", "", "ASSET_MANAGER")
        names = prefab_palette.names(folder, session.prefab_filter)
        pages = math.ceil(len(names) / PREFABS_A_PAGE)
        if pages > 1 or session.prefab_filter:
            row = layout.split(factor=0.58)
            row.prop(session, "prefab_filter", text="", icon="VIEWZOOM")
            row = row.row(align=True)
            row.prop(session, "prefab_page", text="")
            row.label(text=f" of {max(pages, 1)}")
        if not names:
            layouts.paragraph(
                layout,
                "No name has those words."
                if session.prefab_filter
                else "Select some objects and save them as your first prefab.",
            )
        start = (min(session.prefab_page, pages) - 1) * PREFABS_A_PAGE
        grid = layout.grid_flow(row_major=True, columns=2, even_columns=True)
        for name in names[start : start + PREFABS_A_PAGE]:
            _draw_prefab(grid.column(align=True), folder, name)


def _draw_prefab(cell: UILayout, folder: Path, name: str) -> None:
    # No button shows a large picture, so the picture takes no room, and a blank button lies over it.
    stack = cell.box().column(align=True)
    picture, cover = stack.column(), stack.column()
    picture.ui_units_y, cover.scale_y = 0.01, _PICTURE_SIZE
    picture.template_icon(prefab_palette.icon(folder, name), scale=_PICTURE_SIZE)
    button(cover, "dicey.prefab_place", " ", emboss=False, name=name)
    row = cell.row(align=True)
    button(row, "dicey.prefab_place", name, translate=False, name=name)
    button(row, "dicey.prefab_menu", "", "DOWNARROW_HLT", name=name)
    cell.separator()


class DICEY_UL_legend(UIList):
    def draw_item(
        self,
        _context: Context,
        layout: UILayout,
        _data: object,
        item: PropertyGroup,
        _icon: int,
        _owner: object,
        _name: str,
    ) -> None:
        row = layout.split(factor=0.14)
        row.label(text=item.character, translate=False)
        row.label(text=f"{item.name}  ({item.prefab})" if item.prefab else item.name, translate=False)


class DICEY_PT_map(InSidebar, Panel):
    bl_label = "ASCII Map"
    bl_parent_id = "DICEY_PT_build"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context.scene)
        row = layout.row(align=True)
        for operator, label in (
            ("import_map", "File…"),
            ("map_from_text", "Text"),
            ("map_from_clipboard", "Paste"),
        ):
            button(row, f"dicey.{operator}", label)
        layout.prop(settings, "map_cell")
        if not settings.legend:
            layouts.paragraph(
                layout,
                "# is wall, . floor, + door, P player and E enemy. The legend has the rest, and can use prefabs.",
            )
            button(layout, "dicey.legend_edit", "Edit Legend", action="RESET")
            return
        row = layout.row()
        row.template_list("DICEY_UL_legend", "", settings, "legend", settings, "legend_index", rows=6)
        column = row.column(align=True)
        for action, icon in (("ADD", "ADD"), ("REMOVE", "REMOVE"), ("RESET", "LOOP_BACK")):
            button(column, "dicey.legend_edit", "", icon, action=action)
        if 0 <= settings.legend_index < len(settings.legend):
            column = layout.column()
            column.use_property_split, column.use_property_decorate = True, False
            piece = settings.legend[settings.legend_index]
            for name in (
                "character",
                "name",
                "shape",
                "prefab",
                *(("angle", "turns") if piece.prefab else ("colour",)),
            ):
                column.prop(piece, name)


CLASSES = (DICEY_PT_build, DICEY_PT_prefabs, DICEY_UL_legend, DICEY_PT_map)
