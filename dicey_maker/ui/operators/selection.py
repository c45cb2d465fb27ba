"""The actions of the Selection panel."""

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Event, Operator

from ...library import clipboard
from ...rules.wording import counted
from ...scene.edits import copies, group_edit, grouping, parenting, restoring, selection, trash
from ...scene.storage import stored
from ...scene.transforms import locks
from ...scene.transforms.spaces import children_in
from .. import overview, polls
from ..overview import Overview
from ..reporting import UNDOABLE, MayForce, Result, reports
from .mixins import OnSelection


class DICEY_OT_detach(OnSelection, MayForce, Operator):
    """Clear the parent of every selected object, without moving it"""

    bl_idname = "dicey.detach"
    bl_label = "Detach All"

    @reports
    def execute(self, context: Context) -> str:
        return parenting.detach(selection.selected(context.view_layer), self.force).message("Detached {}")


def _legal_parent(context: Context) -> str | None:
    view = (
        overview.of(context) if polls.is_for_sidebar(context) else Overview(context.scene, context.view_layer)
    )
    return view.refusal("parent", None, lambda: parenting.carried(view.selected, view.primary))


class DICEY_OT_parent_to_primary(Operator):
    """Make the primary object the parent of the other selected objects, without moving them"""

    bl_idname = "dicey.parent_to_primary"
    bl_label = "Parent to Primary"
    bl_options = UNDOABLE
    poll = polls.needs(*polls.ON_SELECTION, _legal_parent)

    @reports
    def execute(self, context: Context) -> str:
        view_layer = context.view_layer
        return parenting.parent_to(selection.selected(view_layer), selection.primary(view_layer)).message(
            "Parented {}"
        )


class DICEY_OT_delete(OnSelection, MayForce, Operator):
    """Move the selected objects to the trash. Their children stay where they are"""

    bl_idname = "dicey.delete"
    bl_label = "Delete to Trash"

    with_children: BoolProperty(
        name="With Children", description="Delete all that is below them too", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> Result:
        objects, manager = selection.selected(context.view_layer), context.window_manager
        words = {"title": f"Move {counted(len(objects), 'object')} to the trash?", "confirm_text": "Delete"}
        if children_in(context.scene).keys().isdisjoint(objects):
            return manager.invoke_confirm(self, event, **words)
        # A click takes a prefab as one thing, so it goes as one.
        self.with_children = self.with_children or all(stored.read_all(objects, stored.PREFAB))
        return manager.invoke_props_dialog(self, width=240, **words)

    @reports
    def execute(self, context: Context) -> str:
        return trash.delete(selection.selected(context.view_layer), self.with_children, self.force).message(
            "Moved {} to the trash"
        )


def _has_trash(context: Context) -> str | None:
    return None if context.scene.dicey_trash else "The trash is empty"


class DICEY_OT_trash_restore(MayForce, Operator):
    """Bring deleted objects back, with their names, parents and the references to them"""

    bl_idname = "dicey.trash_restore"
    bl_label = "Restore from Trash"
    bl_options = UNDOABLE
    poll = polls.needs(polls.object_mode, _has_trash)

    batch: IntProperty(
        name="Deletion",
        description="Which deletion to take back; -1 for all",
        default=-1,
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @reports
    def execute(self, _context: Context) -> str:
        return restoring.restore(None if self.batch < 0 else self.batch, self.force).message("Restored {}")


class DICEY_OT_trash_empty(Operator):
    """Remove all that is in the trash for good"""

    bl_idname = "dicey.trash_empty"
    bl_label = "Empty Trash"
    bl_options = UNDOABLE
    poll = polls.needs(polls.object_mode, _has_trash)

    def invoke(self, context: Context, event: Event) -> Result:
        title = f"Remove {counted(len(context.scene.dicey_trash), 'object')} for good?"
        return context.window_manager.invoke_confirm(self, event, title=title, confirm_text="Empty Trash")

    @reports
    def execute(self, _context: Context) -> str:
        return trash.empty().message("Removed {}")


class DICEY_OT_group(OnSelection, Operator):
    """Put the selected objects under a new empty at their center"""

    bl_idname = "dicey.group"
    bl_label = "Group"

    @reports
    def execute(self, context: Context) -> str:
        return grouping.group(selection.selected(context.view_layer))[1].message("Grouped {}")


class DICEY_OT_ungroup(OnSelection, MayForce, Operator):
    """Take away the selected groups, and leave their children where they are"""

    bl_idname = "dicey.ungroup"
    bl_label = "Ungroup"

    @reports
    def execute(self, context: Context) -> str:
        return grouping.ungroup(selection.selected(context.view_layer), self.force).message("Ungrouped {}")


class DICEY_OT_duplicate(OnSelection, Operator):
    """Copy the selected objects with all that is below them, one grid step aside"""

    bl_idname = "dicey.duplicate"
    bl_label = "Duplicate"

    linked: BoolProperty(
        name="Linked", description="Share meshes and materials with the originals", options={"SKIP_SAVE"}
    )

    @reports
    def execute(self, context: Context) -> str:
        step = context.window_manager.dicey.grid_step
        return copies.duplicate(selection.selected(context.view_layer), step, self.linked)[1].message(
            "Duplicated {}"
        )


class DICEY_OT_copy(OnSelection, Operator):
    """Copy the selected objects, with all that is below them, to the clipboard"""

    bl_idname = "dicey.copy"
    bl_label = "Copy"
    bl_options = {"REGISTER"}

    @reports
    def execute(self, context: Context) -> str:
        return clipboard.copy(selection.selected(context.view_layer)).message("Copied {}")


class DICEY_OT_paste(MayForce, Operator):
    """Paste what was copied, in this file or another, one grid step aside"""

    bl_idname = "dicey.paste"
    bl_label = "Paste"
    bl_options = {"UNDO"}
    poll = polls.needs(polls.object_mode, lambda _: "Copy something first" if clipboard.is_empty() else None)

    @reports
    def execute(self, context: Context) -> str:
        return clipboard.paste(context.window_manager.dicey.grid_step, self.force)[1].message("Pasted {}")


class DICEY_OT_snap_to_floor(OnSelection, Operator):
    """Lower or lift the selection as one, until its lowest vertex rests on the floor"""

    bl_idname = "dicey.snap_to_floor"
    bl_label = "Snap to Floor"

    @reports
    def execute(self, context: Context) -> str:
        return group_edit.snap_to_floor(selection.selected(context.view_layer)).message("Put {} on the floor")


class DICEY_OT_drop_to_surface(OnSelection, Operator):
    """Rest each selected object on what is below it"""

    bl_idname = "dicey.drop_to_surface"
    bl_label = "Drop to Surface"

    @reports
    def execute(self, context: Context) -> str:
        return group_edit.drop_to_surface(selection.selected(context.view_layer)).message("Dropped {}")


class DICEY_OT_lock_primary(OnSelection, Operator):
    """Lock or unlock the primary object's location, rotation and scale"""

    bl_idname = "dicey.lock_primary"
    bl_label = "Lock or Unlock Primary"
    bl_options = {"INTERNAL", "UNDO"}

    @reports
    def execute(self, context: Context) -> None:
        primary = selection.primary(context.view_layer)
        group_edit.set_locked([primary], not locks.is_locked(primary))


CLASSES = (
    DICEY_OT_lock_primary,
    DICEY_OT_detach,
    DICEY_OT_parent_to_primary,
    DICEY_OT_delete,
    DICEY_OT_trash_restore,
    DICEY_OT_trash_empty,
    DICEY_OT_group,
    DICEY_OT_ungroup,
    DICEY_OT_duplicate,
    DICEY_OT_copy,
    DICEY_OT_paste,
    DICEY_OT_snap_to_floor,
    DICEY_OT_drop_to_surface,
)
