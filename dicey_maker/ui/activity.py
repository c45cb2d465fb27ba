"""Whether the artist is in the middle of something."""

import bpy

# Some add-ons keep a modal operator running all day, so only those known to end count.
_GESTURES = (
    *("TRANSFORM_OT", "GIZMOGROUP_OT", "DICEY_OT", "VIEW3D_OT", "OBJECT_OT", "MESH_OT", "CURVE_OT"),
    *("SCULPT_OT", "PAINT_OT", "UV_OT", "NODE_OT", "ANIM_OT", "POSE_OT"),
)
# It runs for minutes, and leaves the scene whole between its clicks.
_PLACING = "DICEY_OT_prefab_paint"
_TRANSFORMS = ("TRANSFORM_OT", "DICEY_OT_transform")


def _runs(prefixes: tuple[str, ...]) -> bool:
    windows = bpy.context.window_manager.windows
    return any(
        operator.bl_idname.startswith(prefixes) and operator.bl_idname != _PLACING
        for window in windows
        for operator in window.modal_operators
    )


def is_dragging() -> bool:
    """During a drag, objects move but none is added, removed, tagged or selected."""
    return _runs(_TRANSFORMS)


def is_playing() -> bool:
    return any(window.screen.is_animation_playing for window in bpy.context.window_manager.windows)


def is_busy() -> bool:
    return _runs(_GESTURES) or is_playing() or any(map(bpy.app.is_job_running, ("RENDER", "OBJECT_BAKE")))
