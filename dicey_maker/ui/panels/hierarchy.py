"""The Hierarchy panel."""

from bpy.types import Collection, Context, Object, Panel, UILayout, UIList

from ...rules import tags
from ...scene import locks
from .. import layouts, overview, tree
from ..layouts import InSidebar, button
from ..operators import hierarchy
from ..session import draw_list
from .tags import draw_tag_buttons

# Deeper rows are indented no further, so that their names stay readable.
_MOST_INDENTS = 6
_ICONS = {"GPENCIL": "GREASEPENCIL", "LIGHT_PROBE": "LIGHTPROBE"}


def _switches(context: Context, item: Object | Collection) -> tuple[bool, bool]:
    """Whether all that the row stands for is hidden, and locked."""
    objects, present = tree.members(item), overview.of(context).in_view_layer
    hidden = all(obj not in present or obj.hide_get() for obj in objects)
    return bool(objects) and hidden, bool(objects) and all(map(locks.is_locked, objects))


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
        view = overview.of(context)
        gutter, name, row = layouts.list_row(layout, 1 + 0.6 * min(depth, _MOST_INDENTS))
        if has_children:
            button(
                gutter,
                "dicey.tree_expand",
                "",
                "DOWNARROW_HLT" if is_open else "RIGHTARROW",
                emboss=False,
                index=index,
            )
        else:
            gutter.label(icon="BLANK1")
        if isinstance(item, str):
            label = item if item == tree.TAG_GROUPS else f"{item}  ({view.in_scene[item]:,})"
            layouts.row_button(
                name,
                "dicey.tree_click",
                label,
                "BOOKMARKS" if item == tree.TAG_GROUPS else "NONE",
                index=index,
            )
            if item != tree.TAG_GROUPS:
                draw_tag_buttons(row, item, tags.parse_filter(context.scene.dicey.tag_filter))
            return
        if isinstance(item, Collection):
            icon = "OUTLINER_COLLECTION"
            is_marked = is_lead = not view.primary and item.name == context.window_manager.dicey.folder
        else:
            icon = f"OUTLINER_OB_{_ICONS.get(item.type, item.type)}"
            is_marked, is_lead = item in view.in_view_layer and item.select_get(), item == view.primary
        hidden, locked = view.derived(f"switches {item.session_uid}", None, lambda: _switches(context, item))
        name.active = not hidden
        layouts.row_button(
            name, "dicey.tree_click", item.name, icon, emboss=is_marked, depress=is_lead, index=index
        )
        button(
            row,
            "dicey.tree_switch",
            "",
            "HIDE_ON" if hidden else "HIDE_OFF",
            emboss=False,
            index=index,
            switch="EYE",
            on=not hidden,
        )
        button(
            row,
            "dicey.tree_switch",
            "",
            "LOCKED" if locked else "UNLOCKED",
            emboss=False,
            index=index,
            switch="LOCK",
            on=not locked,
        )

    def draw_filter(self, _context: Context, layout: UILayout) -> None:
        layout.label(text="Filter by name above the list")


class DICEY_PT_hierarchy(InSidebar, Panel):
    bl_label = "Hierarchy"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, session = self.layout, context.window_manager.dicey
        row = layout.row(align=True)
        row.prop(session, "name_filter", text="", icon="VIEWZOOM", placeholder="Find by name")
        button(row, "dicey.select_named", "", "RESTRICT_SELECT_OFF")
        if count := len(tree.rows(context)):
            draw_list(layout, "DICEY_UL_tree", "tree_rows", count, 12)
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

    def draw(self, context: Context) -> None:
        if target := hierarchy.renamed(context):
            self.layout.activate_init = True
            self.layout.prop(target, "name", text="")


CLASSES = (DICEY_UL_tree, DICEY_PT_hierarchy, DICEY_PT_rename)
