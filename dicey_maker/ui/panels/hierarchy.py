"""The Hierarchy panel."""

from bpy.types import Collection, Context, Object, Panel, UILayout, UIList

from ...rules import tags
from ...scene.storage.settings import settings_of
from ...scene.transforms import locks
from .. import layouts, lists, overview, tree
from ..layouts import InSidebar, button
from ..operators import hierarchy
from .tags import draw_tag_buttons

# Deeper rows are indented no further, so that their names stay readable.
_MOST_INDENTS = 6
_ICONS = {"GPENCIL": "GREASEPENCIL", "LIGHT_PROBE": "LIGHTPROBE"}


def _switches(context: Context, item: Object | Collection) -> tuple[bool, bool]:
    """Whether all that the row stands for is hidden, and locked."""
    objects, present = tree.members(item), overview.of(context).in_view_layer
    hidden = all(obj not in present or obj.hide_get() for obj in objects)
    return bool(objects) and hidden, bool(objects) and all(map(locks.is_locked, objects))


def _draw_member(context: Context, row: layouts.ListRow, item: Object | Collection, index: int) -> None:
    view = overview.of(context)
    if isinstance(item, Collection):
        icon = "OUTLINER_COLLECTION"
        is_marked = not view.primary and item.name == context.window_manager.dicey.folder
    else:
        icon = f"OUTLINER_OB_{_ICONS.get(item.type, item.type)}"
        # The list itself marks the primary's row.
        is_marked = item != view.primary and item in view.in_view_layer and item.select_get()
    hidden, locked = view.derived(f"switches {item.session_uid}", None, lambda: _switches(context, item))
    row.name.active = not hidden
    row.name_button("dicey.tree_click", item.name, icon, emboss=is_marked, index=index)
    for switch, is_on, icons in (
        ("EYE", hidden, ("HIDE_OFF", "HIDE_ON")),
        ("LOCK", locked, ("UNLOCKED", "LOCKED")),
    ):
        button(
            row.end,
            "dicey.tree_switch",
            "",
            icons[is_on],
            emboss=False,
            index=index,
            switch=switch,
            on=not is_on,
        )


class DICEY_UL_tree(UIList):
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
        item, depth, has_children, is_open = tree.rows(context)[index]
        row = layouts.ListRow(layout, 1 + 0.6 * min(depth, _MOST_INDENTS))
        if has_children:
            arrow = "DOWNARROW_HLT" if is_open else "RIGHTARROW"
            button(row.gutter, "dicey.tree_expand", "", arrow, emboss=False, index=index)
        else:
            row.gutter.label(icon="BLANK1")
        if item == tree.TAG_GROUPS:
            row.name_button("dicey.tree_click", item, "BOOKMARKS", index=index)
        elif isinstance(item, str):
            row.name_button(
                "dicey.tree_click", f"{item}  ({overview.of(context).in_scene[item]:,})", index=index
            )
            draw_tag_buttons(row.end, item, tags.parse_filter(settings_of(context.scene).tag_filter))
        else:
            _draw_member(context, row, item, index)

    def draw_filter(self, _context: Context, layout: UILayout) -> None:
        layout.label(text="Filter by name above the list")


class DICEY_PT_hierarchy(InSidebar, Panel):
    bl_label = "Hierarchy"
    job = "EDIT"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, session = self.layout, context.window_manager.dicey
        row = layout.row(align=True)
        row.prop(session, "name_filter", text="", icon="VIEWZOOM", placeholder="Find by name")
        button(row, "dicey.select_named", "", "RESTRICT_SELECT_OFF")
        if count := len(tree.rows(context)):
            lists.draw(layout, "DICEY_UL_tree", "tree_rows", count, 12, "primary_row")
        else:
            layouts.paragraph(
                layout,
                "No name has those words." if session.name_filter else "Add something from the Build panel.",
            )


class DICEY_PT_rename(Panel):
    """A name field that opens under the pointer, ready to type in."""

    bl_label = "Rename"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, _context: Context) -> None:
        if target := hierarchy.being_renamed():
            self.layout.activate_init = True
            self.layout.prop(target, "name", text="")


CLASSES = (DICEY_UL_tree, DICEY_PT_hierarchy, DICEY_PT_rename)
