"""The actions of the Group Edit panel."""

import math

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Object, Operator

from ...rules import matrices
from ...scene.data import collection_tree
from ...scene.edits import group_edit, hiding
from ...scene.storage.settings import settings_of
from .. import choices, overview, polls
from ..reporting import UNDOABLE, reports


def members(context: Context, scope: str, folder_name: str = "") -> list[Object]:
    settings = settings_of(context.scene)
    folder = (
        collection_tree.named(context.scene, folder_name)
        if folder_name
        else context.window_manager.dicey.picked_folder(context)
    )
    return group_edit.scope(scope, folder, settings.tag_filter, settings.match_all)


def panel_inputs(context: Context) -> tuple[object, ...]:
    """What the panel's scope depends on, besides the scene."""
    session, settings = context.window_manager.dicey, settings_of(context.scene)
    return session.scope, session.folder, settings.tag_filter, settings.tag_match


def panel_refusal(context: Context) -> str | None:
    """Why the panel's scope is empty, if it is."""
    scope = context.window_manager.dicey.scope
    return overview.of(context).refusal("scope", panel_inputs(context), lambda: members(context, scope))


def empty_scope(context: Context) -> str | None:
    """A poll cannot see the operator's own scope, so this speaks only for the panel's."""
    return panel_refusal(context) if polls.is_for_sidebar(context) else None


class _OnScope:
    bl_options = UNDOABLE
    poll = polls.needs(polls.object_mode, empty_scope)

    scope: EnumProperty(
        name="Scope", description="What to act on", items=choices.SCOPES, options={"SKIP_SAVE"}
    )
    folder: StringProperty(
        name="Folder",
        description="The collection whose descendants or children to take",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def members(self, context: Context) -> list[Object]:
        return members(context, self.scope, self.folder)


class DICEY_OT_group_hide(_OnScope, Operator):
    """Hide or show the whole scope, as the Outliner's eye does"""

    bl_idname = "dicey.group_hide"
    bl_label = "Hide or Show Scope"
    poll = polls.needs(
        polls.object_mode,
        lambda context: None if settings_of(context.scene).just_hidden else empty_scope(context),
    )

    hidden: BoolProperty(name="Hidden", description="Hide rather than show", default=True)

    @reports
    def execute(self, context: Context) -> str:
        if self.scope == "SELECTION" and not self.hidden:
            return hiding.show_selection().message("Showed {}")
        return hiding.set_hidden(self.members(context), self.hidden).message(
            "Hid {}" if self.hidden else "Showed {}"
        )


class DICEY_OT_group_lock(_OnScope, Operator):
    """Lock or unlock the transforms of the whole scope. Locked objects can still be selected"""

    bl_idname = "dicey.group_lock"
    bl_label = "Lock or Unlock Scope"

    locked: BoolProperty(name="Locked", description="Lock rather than unlock", default=True)

    @reports
    def execute(self, context: Context) -> str:
        return group_edit.set_locked(self.members(context), self.locked).message(
            "Locked {}" if self.locked else "Unlocked {}"
        )


class DICEY_OT_group_scale(_OnScope, Operator):
    """Scale the sizes of the movable objects, the gaps between them, or both"""

    bl_idname = "dicey.group_scale"
    bl_label = "Scale Scope"

    factor: FloatProperty(
        name="Factor", description="A number above 0", default=1.5, soft_min=0.1, soft_max=10
    )
    mode: EnumProperty(name="Mode", items=choices.SCALE_MODES, default="BOTH")

    @reports
    def execute(self, context: Context) -> str:
        return group_edit.scale(self.members(context), finite(self.factor), self.mode).message("Scaled {}")


def finite(value: float) -> float:
    """Blender clamps an infinite argument to its largest float. This gives the rules what was asked for."""
    return value if abs(value) < matrices.LARGEST else value * math.inf


class DICEY_OT_group_rotate(_OnScope, Operator):
    """Turn the movable objects about a world axis"""

    bl_idname = "dicey.group_rotate"
    bl_label = "Rotate Scope"

    angle: FloatProperty(name="Angle", description="How far to turn", subtype="ANGLE", default=math.pi / 2)
    axis: EnumProperty(name="Axis", items=choices.AXES, default="Z")
    in_place: BoolProperty(
        name="Each in Place", description="Turn each about its own origin, rather than all about the pivot"
    )

    @reports
    def execute(self, context: Context) -> str:
        pivot = context.window_manager.dicey.pivot_object(context)
        return group_edit.rotate(
            self.members(context), finite(self.angle), self.axis, pivot, self.in_place
        ).message("Rotated {}")


class DICEY_OT_group_align(_OnScope, Operator):
    """Line up the edges or the middles of the movable objects along a world axis"""

    bl_idname = "dicey.group_align"
    bl_label = "Align Scope"

    axis: EnumProperty(name="Axis", items=choices.AXES)
    edge: EnumProperty(name="Edge", items=choices.EDGES)

    @reports
    def execute(self, context: Context) -> str:
        return group_edit.align(self.members(context), self.axis, self.edge).message("Aligned {}")


class DICEY_OT_group_distribute(_OnScope, Operator):
    """Even out the gaps between the movable objects along a world axis"""

    bl_idname = "dicey.group_distribute"
    bl_label = "Distribute Scope"

    axis: EnumProperty(name="Axis", items=choices.AXES)

    @reports
    def execute(self, context: Context) -> str:
        return group_edit.distribute(self.members(context), self.axis).message("Distributed {}")


class DICEY_OT_group_arrange(_OnScope, Operator):
    """Lay the movable objects out on the table plane, about their center"""

    bl_idname = "dicey.group_arrange"
    bl_label = "Arrange Scope"

    pattern: EnumProperty(name="Pattern", items=choices.PATTERNS)
    gap: FloatProperty(
        name="Gap", description="The room between neighbors", subtype="DISTANCE", default=0.25, soft_min=0
    )
    face_center: BoolProperty(
        name="Face the Center", description="In a ring, turn each front, which is -Y, inward"
    )

    @reports
    def execute(self, context: Context) -> str:
        grid = context.window_manager.dicey.snapping
        outcome = group_edit.arrange(
            self.members(context), self.pattern, finite(self.gap), grid, self.face_center
        )
        return outcome.message("Arranged {}")


CLASSES = (
    DICEY_OT_group_hide,
    DICEY_OT_group_lock,
    DICEY_OT_group_scale,
    DICEY_OT_group_rotate,
    DICEY_OT_group_align,
    DICEY_OT_group_distribute,
    DICEY_OT_group_arrange,
)
