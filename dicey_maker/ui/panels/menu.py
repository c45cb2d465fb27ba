"""Object > Dicey. F3 searches menus, so this is what lists every action there."""

from bpy.types import Context, Menu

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
    ("duplicate", "copy", "paste", "snap_to_floor", "delete", "trash_restore", "trash_empty"),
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
    ),
    (
        "prefab_save",
        "prefab_place",
        "prefab_select",
        "prefab_update",
        "prefab_rename",
        "prefab_delete",
        "prefab_assets",
    ),
    ("import_map", "map_from_text", "map_from_clipboard", "check", "live_overwrite"),
    ("nudge", "tool_mode", "toggle_snap", "grid_step", "bookmark_go", "bookmark_save"),
)
_BY_CHOICE = {"tag_from": "source", "add": "thing", "nudge": "key", "tool_mode": "mode"}


class DICEY_MT_actions(Menu):
    bl_label = "Dicey"

    def draw(self, _context: Context) -> None:
        columns = self.layout.row()
        for sections in (_SECTIONS[:3], _SECTIONS[3:5], _SECTIONS[5:]):
            column = columns.column()
            column.operator_context = "INVOKE_DEFAULT"
            for section in sections:
                for name in section:
                    if name in _BY_CHOICE:
                        column.operator_menu_enum(f"dicey.{name}", _BY_CHOICE[name])
                    else:
                        button(column, f"dicey.{name}")
                column.separator()


def object_menu_item(menu: Menu, _context: Context) -> None:
    menu.layout.separator()
    menu.layout.menu("DICEY_MT_actions")


CLASSES = (DICEY_MT_actions,)
