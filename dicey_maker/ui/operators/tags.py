"""Tagging, and finding by tag."""

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...rules import tags
from ...rules.wording import counted
from ...scene.edits import selection, tagging
from ...scene.storage import tag_colors
from ...scene.storage.settings import settings_of
from .. import layouts, polls
from ..reporting import UNDOABLE, Result, reports
from .mixins import OnSelection


class _AsksForTags:
    """From the search menu there are no tags yet."""

    tags: StringProperty(name="Tags", description="Tags, separated by commas", options={"SKIP_SAVE"})

    def invoke(self: Operator, context: Context, _event: Event) -> Result:
        return self.execute(context) if self.tags else context.window_manager.invoke_props_dialog(self)


class DICEY_OT_tag_add(OnSelection, _AsksForTags, Operator):
    """Add tags to every selected object"""

    bl_idname = "dicey.tag_add"
    bl_label = "Tag All"
    bl_property = "tags"

    @reports
    def execute(self, context: Context) -> str:
        return tagging.add(selection.selected(context.view_layer), self.tags).message("Tagged {}")


class DICEY_OT_tag_remove(OnSelection, _AsksForTags, Operator):
    """Remove this tag from every selected object"""

    bl_idname = "dicey.tag_remove"
    bl_label = "Untag All"
    bl_property = "tags"

    @reports
    def execute(self, context: Context) -> str:
        return tagging.remove(selection.selected(context.view_layer), self.tags).message("Untagged {}")


class DICEY_OT_tag_from(OnSelection, Operator):
    """Tag the selected objects with names that they already have"""

    bl_idname = "dicey.tag_from"
    bl_label = "Tag From"

    source: EnumProperty(
        name="Source",
        items=[
            ("COLLECTION", "Collections", "The names of each object's collections", "OUTLINER_COLLECTION", 0),
            ("NAME", "Object Names", "Each object's name, without its .001", "OBJECT_DATA", 1),
            ("MATERIAL", "Materials", "The names of each object's materials", "MATERIAL", 2),
        ],
    )

    @reports
    def execute(self, context: Context) -> str:
        selected = selection.selected(context.view_layer)
        return tagging.add_from(selected, context.scene, self.source).message("Tagged {}")


class DICEY_OT_tag_rename(Operator):
    """Rename a tag across the scene. Giving it the name of another tag merges the two"""

    bl_idname = "dicey.tag_rename"
    bl_label = "Rename or Merge Tag"
    bl_options = UNDOABLE
    bl_property = "new"
    poll = polls.needs(polls.object_mode)

    old: StringProperty(name="Tag", description="The tag to rename")
    new: StringProperty(name="New Name", description="Its new name, or the tag to merge it into")

    def invoke(self, context: Context, _event: Event) -> Result:
        self.new = self.old
        return context.window_manager.invoke_props_dialog(self, confirm_text="Rename")

    @reports
    def execute(self, context: Context) -> str:
        return tagging.rename(context.scene, self.old, self.new).message("Renamed the tag on {}")


class DICEY_OT_set_kind(OnSelection, Operator):
    """Say what the selected objects are in the game"""

    bl_idname = "dicey.set_kind"
    bl_label = "Set Kind"

    kind: StringProperty(
        name="Kind",
        description=", ".join(tags.KINDS),
        default=tags.DEFAULT_KIND,
        search=lambda _self, _context, _text: tags.KINDS,
    )

    def invoke(self, context: Context, _event: Event) -> Result:
        return context.window_manager.invoke_props_dialog(self)

    @reports
    def execute(self, context: Context) -> str:
        return tagging.set_kind(selection.selected(context.view_layer), self.kind).message(
            "Set the kind of {}"
        )


class DICEY_OT_select_tagged(Operator):
    """Select all objects with these tags. Shift adds them to the selection"""

    bl_idname = "dicey.select_tagged"
    bl_label = "Select All with Tag"
    bl_options = UNDOABLE
    poll = polls.needs(polls.object_mode)

    tags: StringProperty(
        name="Tags",
        description="Tags, separated by commas; the tag filter if not given",
        options={"SKIP_SAVE"},
    )
    match_all: BoolProperty(
        name="Match All", description="Select only objects with all of the tags", options={"SKIP_SAVE"}
    )
    extend: BoolProperty(name="Extend", description="Add to the selection", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        self.extend = event.shift
        return self.execute(context)

    @reports
    def execute(self, context: Context) -> str:
        if not self.properties.is_property_set("tags"):
            self.tags, self.match_all = (
                settings_of(context.scene).tag_filter,
                settings_of(context.scene).match_all,
            )
        found = tagging.matching(context.scene, self.tags, self.match_all)
        wanted = list(dict.fromkeys(selection.selected(context.view_layer) + found)) if self.extend else found
        count = selection.replace(context.view_layer, wanted)
        missed = f"; {len(wanted) - count:,} hidden or unselectable" if count < len(wanted) else ""
        return f"Selected {counted(count, 'object')}{missed}"


class DICEY_OT_filter_toggle(Operator):
    """Switch this tag on or off in the tag filter"""

    bl_idname = "dicey.filter_toggle"
    bl_label = "Toggle Tag Filter"
    bl_options = {"INTERNAL", "UNDO"}

    tag: StringProperty()

    def execute(self, context: Context) -> Result:
        settings = settings_of(context.scene)
        settings.tag_filter = tags.toggled(settings.tag_filter, self.tag)
        return {"FINISHED"}


class DICEY_OT_tag_color(Operator):
    """Give this tag a color, which tints its objects in the viewport, or take that away"""

    bl_idname = "dicey.tag_color"
    bl_label = "Toggle Tag Color"
    bl_options = {"INTERNAL", "UNDO"}

    tag: StringProperty()

    @reports
    def execute(self, context: Context) -> None:
        has_one = self.tag in settings_of(context.scene).tag_colors
        tag_colors.assign(context.scene, self.tag, None if has_one else tag_colors.unused(context.scene))
        layouts.redraw()


CLASSES = (
    DICEY_OT_tag_color,
    DICEY_OT_tag_add,
    DICEY_OT_tag_remove,
    DICEY_OT_tag_from,
    DICEY_OT_tag_rename,
    DICEY_OT_set_kind,
    DICEY_OT_select_tagged,
    DICEY_OT_filter_toggle,
)
