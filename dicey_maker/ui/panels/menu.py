"""Object > Dicey. F3 searches menus, so this is what lists every action there."""

from typing import Any

from bpy.types import Context, Menu

from ...scene.storage.settings import settings_of
from ..layouts import button

_SECTIONS = (
    (
        "tag_add",
        "tag_remove",
        "tag_from",
        "tag_rename",
        "set_kind",
        "select_tagged",
        "filter_names",
        "select_named",
    ),
    ("parent_to_primary", "pick_parent", "detach", "group", "ungroup", "rename"),
    (
        "duplicate",
        "copy",
        "paste",
        "snap_to_floor",
        "drop_to_surface",
        "delete",
        "trash_restore",
        "trash_empty",
    ),
    (
        "group_hide",
        "group_lock",
        "group_scale",
        "group_rotate",
        "group_align",
        "group_distribute",
        "group_arrange",
    ),
    (
        "add",
        "add_stage_image",
        "draw_zone",
        "material_new",
        "material_apply",
        "behavior_add",
        "behavior_remove",
        "behavior_define",
        "set_physics",
        "set_marker",
    ),
    (
        "prefab_save",
        "add_kit",
        "prefab_find",
        "prefab_place",
        "prefab_select",
        "prefab_update",
        "prefab_rename",
        "prefab_delete",
        "prefab_assets",
    ),
    (
        "import_map",
        "map_from_text",
        "map_from_clipboard",
        "check",
        "preview",
        "preview_stop",
        "live_overwrite",
        "copy_loaders",
    ),
    ("nudge", "tool_mode", "toggle_snap", "grid_step", "grid_fit", "bookmark_go", "bookmark_save"),
)
_VARIANTS: dict[str, dict[str | None, dict[str, Any]]] = {
    "duplicate": {"Duplicate": {"linked": False}, "Duplicate Linked": {"linked": True}},
    "group_hide": {"Hide": {"hidden": True}, "Show": {"hidden": False}},
    "group_lock": {"Lock": {"locked": True}, "Unlock": {"locked": False}},
    "grid_step": {"Finer Grid Step": {"coarser": False}, "Coarser Grid Step": {"coarser": True}},
}
_BY_CHOICE = {
    "set_physics": "body",
    "tag_from": "source",
    "add": "thing",
    "nudge": "key",
    "tool_mode": "mode",
}


class DICEY_MT_actions(Menu):
    bl_label = "Dicey"

    def draw(self, context: Context) -> None:
        columns = self.layout.row()
        for sections in (_SECTIONS[:3], _SECTIONS[3:5], _SECTIONS[5:]):
            column = columns.column()
            column.operator_context = "INVOKE_DEFAULT"
            for section in sections:
                for name in section:
                    if name in _BY_CHOICE:
                        column.operator_menu_enum(f"dicey.{name}", _BY_CHOICE[name])
                    else:
                        for label, arguments in _VARIANTS.get(name, {None: {}}).items():
                            button(column, f"dicey.{name}", label, **arguments)
                column.separator()
        column.prop(settings_of(context.scene), "live_export")


def object_menu_item(menu: Menu, _context: Context) -> None:
    menu.layout.separator()
    menu.layout.menu("DICEY_MT_actions")


CLASSES = (DICEY_MT_actions,)
