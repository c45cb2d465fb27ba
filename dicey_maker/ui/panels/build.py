"""The Build panel: the palette, prefabs and maps."""

from pathlib import Path

from bpy.types import Context, Panel, PropertyGroup, UILayout, UIList

from ...library.prefabs import catalog
from ...scene.storage import project
from ...scene.storage.settings import settings_of
from ...scene.things import zones
from .. import layouts, overview, picks, prefab_palette
from ..layouts import InSidebar, button
from ..operators.building import THINGS

_PICTURE_SIZE = 2.2


class DICEY_PT_prefabs(InSidebar, Panel):
    bl_label = "Prefabs"
    job = "BUILD"

    def draw(self, context: Context) -> None:
        layout, session = self.layout, context.window_manager.dicey
        layout.prop(settings_of(context.scene), "project_dir", text="", placeholder="Project folder")
        if not (folder := settings_of(context.scene).project_folder):
            layouts.paragraph(layout, "Choose a project folder to keep prefabs in.")
            return
        row = layout.row(align=True)
        button(row, "dicey.add_kit", "Add Kit…")
        button(row, "dicey.prefab_save", "Save…")
        button(row, "dicey.prefab_find", "", "VIEWZOOM")
        button(row, "dicey.prefab_assets", "", "ASSET_MANAGER")
        if not (names := prefab_palette.names(folder)):
            layouts.paragraph(layout, "Add a folder of models as a kit, or select objects and save them.")
            return
        if not catalog.is_listed(folder / project.PREFABS) or prefab_palette.old_count(folder):
            button(layout, "dicey.prefab_assets", "Show All on the Shelf", "ASSET_MANAGER")
        shown = list(dict.fromkeys([*filter(names.__contains__, picks.recent), *names[: picks.MOST_RECENT]]))
        grid = layout.grid_flow(row_major=True, columns=picks.MOST_RECENT, even_columns=True, align=True)
        for name in shown[: picks.MOST_RECENT]:
            _draw_prefab(grid.column(align=True), folder, name)
        layout.row().prop(session, "place_on", expand=True)
        column = layout.column(align=True)
        column.active = session.place_on == "SURFACE"
        for name in ("spacing", "random_turn", "random_size"):
            column.prop(session, name)


class DICEY_PT_grid(InSidebar, Panel):
    bl_label = "Grid"
    job = "BUILD"

    def draw(self, context: Context) -> None:
        column, settings = self.layout.column(align=True), settings_of(context.scene)
        row = column.row(align=True)
        row.prop(settings, "map_cell")
        button(row, "dicey.grid_fit", "", "EYEDROPPER")
        column.prop(settings, "cell_shape", text="")
        layouts.form(self.layout).prop(context.window_manager.dicey, "grid", text="Step")


class DICEY_PT_build(InSidebar, Panel):
    bl_label = "Add"
    bl_options = {"DEFAULT_CLOSED"}
    job = "BUILD"

    def draw(self, context: Context) -> None:
        for section in (THINGS[:10], THINGS[10:14]):
            grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
            for thing, label, _, icon in section:
                button(grid, "dicey.add", label, icon, thing=thing)
        has_stages = overview.of(context).derived(
            "stages", None, lambda: any(map(zones.is_stage, context.scene.objects))
        )
        if has_stages or settings_of(context.scene).export_options.engine.has_stages:
            row = self.layout.row(align=True)
            button(row, "dicey.add", "Stage", "IMAGE_PLANE", thing="STAGE")
            button(row, "dicey.add_stage_image", "Image…", "FILE_IMAGE")
            button(self.layout, "dicey.draw_zone", icon="GREASEPENCIL")


def _draw_prefab(cell: UILayout, folder: Path, name: str) -> None:
    # No button shows a large picture, so the picture takes no room, and a blank button lies over it.
    stack = cell.box().column(align=True)
    picture, cover = stack.column(), stack.column()
    picture.ui_units_y, cover.scale_y = 0.01, _PICTURE_SIZE
    picture.template_icon(prefab_palette.icon(folder, name), scale=_PICTURE_SIZE)
    button(cover, "dicey.prefab_paint", " ", emboss=False, name=name)
    button(cell, "dicey.prefab_menu", name, translate=False, depress=name in picks.current, name=name)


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
    bl_options = {"DEFAULT_CLOSED"}
    job = "BUILD"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context.scene)
        row = layout.row(align=True)
        for operator, label in (
            ("import_map", "File…"),
            ("map_from_text", "Text"),
            ("map_from_clipboard", "Paste"),
        ):
            button(row, f"dicey.{operator}", label)
        if not settings.legend:
            layouts.paragraph(
                layout,
                "# is wall, . floor, + door, P player and E enemy. The legend has the rest, and can use prefabs.",
            )
            button(layout, "dicey.legend_edit", "Edit Legend", action="RESET")
            return
        row = layout.row()
        row.template_list("DICEY_UL_legend", "", settings, "legend", settings, "legend_index", rows=4)
        column = row.column(align=True)
        for action, icon in (("ADD", "ADD"), ("REMOVE", "REMOVE"), ("RESET", "LOOP_BACK")):
            button(column, "dicey.legend_edit", "", icon, action=action)
        if 0 <= settings.legend_index < len(settings.legend):
            _draw_piece(layouts.form(layout), settings.legend[settings.legend_index])


def _draw_piece(column: UILayout, piece: PropertyGroup) -> None:
    names = ["character", "name", "shape", "prefab", *(("angle", "turns") if piece.prefab else ("colour",))]
    names += (
        ["against_wall"]
        if piece.shape == "MARKER"
        else ["corner", "tee", "crossing"]
        if piece.prefab and piece.shape == "WALL"
        else []
    )
    for name in (*names, "height"):
        column.prop(piece, name)
    column.row().prop(piece, "offset")


CLASSES = (DICEY_PT_prefabs, DICEY_PT_grid, DICEY_PT_build, DICEY_UL_legend, DICEY_PT_map)
