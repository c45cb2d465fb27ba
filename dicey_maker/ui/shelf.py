"""The project's prefabs on Blender's asset shelf."""

from pathlib import Path
from typing import Any, cast

import bpy
from bpy.types import AssetRepresentation, AssetShelf, Context, UILayout

from ..scene.storage import project
from ..scene.storage.settings import settings_of
from . import layouts, overview, prefab_palette
from .layouts import button

_named: set[int] = set()


def _folder(context: Context) -> Path | None:
    settings = settings_of(context.scene)
    return overview.of(context).derived(
        "project", settings.project_dir, lambda: (found := settings.project_folder) and found.resolve()
    )


class DICEY_AST_prefabs(AssetShelf):
    bl_space_type = "VIEW_3D"
    bl_options = {"DEFAULT_VISIBLE", "NO_ASSET_DRAG", "STORE_ENABLED_CATALOGS_IN_PREFERENCES"}
    bl_activate_operator = "dicey.prefab_paint"

    @classmethod
    def poll(cls, context: Context) -> bool:
        # Names are off at first, and only here does Blender let a script at the shelf.
        # One from a file that was just opened has no type yet, and reading its `bl_idname` crashes.
        shown = getattr(context, "asset_shelf", None)
        if isinstance(shown, cls) and shown.as_pointer() not in _named:
            _named.add(shown.as_pointer())
            shown.show_names = True
        is_building = context.mode == "OBJECT" and context.window_manager.dicey.job == "BUILD"
        return is_building and bool((folder := _folder(context)) and prefab_palette.names(folder))

    @classmethod
    def asset_poll(cls, asset: AssetRepresentation) -> bool:
        return asset.id_type == "COLLECTION" and asset.full_library_path.startswith(
            str(_folder(bpy.context) / project.PREFABS)
        )

    @classmethod
    def draw_context_menu(cls, _context: Context, asset: AssetRepresentation, layout: UILayout) -> None:
        draw_menu(layout, Path(asset.full_library_path).stem)


def draw_menu(layout: UILayout, name: str) -> None:
    layout.operator_context = "INVOKE_DEFAULT"
    button(layout, "dicey.prefab_paint", "Mix with Those Being Placed", name=name, extend=True)
    for action in ("select", "update", "rename", "delete"):
        button(layout, f"dicey.prefab_{action}", name=name)


def refresh() -> None:
    """For when the prefabs' files have changed."""
    prefab_palette.forget()
    for window in () if bpy.app.background else bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.type == "VIEW_3D"):
            region = next(region for region in area.regions if region.type == "ASSET_SHELF")
            with bpy.context.temp_override(window=window, area=area, region=region):
                if (reread := cast(Any, bpy.ops.asset.library_refresh)).poll():
                    reread()
    layouts.redraw()


CLASSES = (DICEY_AST_prefabs,)
