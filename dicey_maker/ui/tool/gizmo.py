"""One gizmo for the whole selection, made of Blender's own handles."""

import bpy
from bpy.types import Context, Gizmo, GizmoGroup
from mathutils import Matrix, Vector

from ...rules import arrangement
from ...rules.arrangement import AXES
from ...rules.refusal import Refusal
from ...scene.transforms.movable import Movable
from .. import overview
from . import viewports

PLANE_OFFSET = 0.45
# A handle that points this nearly at the viewer, or a plane seen this nearly edge-on, cannot be dragged well.
_END_ON, _EDGE_ON = 0.98, 0.15
_CENTER_RADIUS = {"MOVE": 0.14, "SCALE": 1.25}


def axis_color(axis: str) -> tuple[float, ...]:
    return getattr(bpy.context.preferences.themes[0].user_interface, f"axis_{axis.lower()}")[:]


def pivot(context: Context) -> Vector | None:
    """None when nothing selected can move."""
    view, session = overview.of(context), context.window_manager.dicey

    def find() -> Vector | None:
        try:
            return Vector(Movable(view.selected).pivot(session.pivot_object(context)))
        except Refusal:
            return None

    return view.derived("pivot", (view.moves, session.pivot), find)


class DICEY_GGT_transform(GizmoGroup):
    bl_idname = "DICEY_GGT_transform"
    bl_label = "Dicey Gizmo"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        # Blender keeps a tool's gizmo when a file that is opened has another tool.
        return viewports.tool_is_active(context)

    def setup(self, _context: Context) -> None:
        # Each handle, with its mode, its axes, and the axis that it stands on.
        self.handles: list[tuple[Gizmo, str, str, str]] = []
        for axis in AXES:
            others = "".join(other for other in AXES if other != axis)
            for mode, style in (("MOVE", "NORMAL"), ("SCALE", "BOX")):
                arrow = self._add("GIZMO_GT_arrow_3d", mode, axis, axis)
                arrow.draw_style, arrow.length, arrow.matrix_offset = (
                    style,
                    0.75,
                    Matrix.Translation((0, 0, 0.2)),
                )
                plane = self._add("GIZMO_GT_primitive_3d", mode, others, axis)
                plane.draw_style, plane.alpha, plane.scale_basis = "PLANE", 0.5, 0.11
                plane.matrix_offset = Matrix.Translation(
                    Vector((PLANE_OFFSET, PLANE_OFFSET, 0)) / plane.scale_basis
                )
            self._add("GIZMO_GT_dial_3d", "ROTATE", axis, axis).line_width = 3
        for mode, radius in _CENTER_RADIUS.items():
            self._add("GIZMO_GT_dial_3d", mode, "XYZ", "").scale_basis = radius
            self.handles[-1][0].draw_options = {"FILL_SELECT"} if mode == "MOVE" else set()

    def _add(self, kind: str, mode: str, axes: str, upright: str) -> Gizmo:
        handle = self.gizmos.new(kind)
        handle.target_set_operator("dicey.transform").axes = axes
        handle.color, handle.alpha = axis_color(upright) if upright else (1, 1, 1), 0.85
        handle.color_highlight, handle.alpha_highlight = (1, 1, 0.6), 1
        handle.line_width, handle.use_draw_offset_scale = 2, True
        self.handles.append((handle, mode, axes, upright))
        return handle

    def draw_prepare(self, context: Context) -> None:
        if any(handle.is_modal for handle, *_ in self.handles):
            return
        mode = context.window_manager.dicey.mode
        center = None if mode == "SELECT" else pivot(context)
        to_world = context.region_data.view_matrix.inverted()
        backward = to_world.col[2].xyz.normalized()
        if center is not None and context.region_data.is_perspective:
            backward = (to_world.translation - center).normalized()
        for handle, own_mode, axes, upright in self.handles:
            handle.hide = center is None or own_mode != mode or not _is_usable(mode, axes, upright, backward)
            if not handle.hide:
                facing = _standing_on(upright) if upright else to_world.to_3x3().normalized()
                handle.matrix_basis = Matrix.Translation(center) @ facing.to_4x4()


def _standing_on(axis: str) -> Matrix:
    """A rotation that takes Z to the axis, and X and Y to the positive halves of the other two."""
    index = AXES.index(axis)
    return Matrix([arrangement.unit(AXES[(index + step) % 3]) for step in (1, 2, 0)]).transposed()


def _is_usable(mode: str, axes: str, upright: str, backward: Vector) -> bool:
    if not upright:
        return True
    facing = abs(backward[AXES.index(upright)])
    return facing < _END_ON if len(axes) == 1 and mode != "ROTATE" else facing > _EDGE_ON


CLASSES = (DICEY_GGT_transform,)
