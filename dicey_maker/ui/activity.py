"""Whether the artist is in the middle of something."""

import bpy

# Some add-ons keep a modal operator running all day, so only those known to end count.
_GESTURES = (
    *("TRANSFORM_OT", "GIZMOGROUP_OT", "DICEY_OT", "VIEW3D_OT", "OBJECT_OT", "MESH_OT", "CURVE_OT"),
    *("SCULPT_OT", "PAINT_OT", "UV_OT", "NODE_OT", "ANIM_OT", "POSE_OT"),
)
_TRANSFORMS = ("TRANSFORM_OT", "DICEY_OT_transform")


def _runs(prefixes: tuple[str, ...]) -> bool:
    return any(
        window.screen.is_animation_playing
        or any(operator.bl_idname.startswith(prefixes) for operator in window.modal_operators)
        for window in bpy.context.window_manager.windows
    )


def is_only_moving() -> bool:
    """During a drag or playback, objects move but none is added, removed, tagged or selected."""
    return _runs(_TRANSFORMS)


def is_busy() -> bool:
    return _runs(_GESTURES) or bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE")
