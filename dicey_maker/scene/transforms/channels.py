"""Writes an object's own transform channels, whatever its rotation mode and deltas."""

from collections.abc import Sequence

import numpy as np
from bpy.types import FCurve, Object
from mathutils import Euler, Matrix, Quaternion

from ...rules import matrices
from ...rules.matrices import Floats
from ..quirks import versions

PLACEMENT = (
    *("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale"),
    *("delta_location", "delta_rotation_euler", "delta_rotation_quaternion", "delta_scale"),
)

_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
WIDTHS = dict.fromkeys(PLACEMENT, 3) | dict.fromkeys((*_ROTATIONS.values(), "delta_rotation_quaternion"), 4)
TRANSFORMS = ("location", "rotation", "scale", "delta_")


def rotation_channel(obj: Object) -> str:
    return _ROTATIONS.get(obj.rotation_mode, "rotation_euler")


def rotation_values(obj: Object, total: Sequence[float]) -> Sequence[float]:
    """The channel's values for a whole rotation (x, y, z, w), near the present ones: 350° does not become -10°."""
    turn, mode = Quaternion((total[3], total[0], total[1], total[2])), obj.rotation_mode
    if mode == "QUATERNION":
        turn = obj.delta_rotation_quaternion.normalized().conjugated() @ turn
        return turn if turn.dot(obj.rotation_quaternion) >= 0 else -turn
    if mode == "AXIS_ANGLE":
        axis, angle = turn.to_axis_angle()
        return (angle, *axis)
    if any(delta := obj.delta_rotation_euler[:]):
        turn = Euler(delta, mode).to_quaternion().conjugated() @ turn
    return turn.to_euler(mode, obj.rotation_euler)


def within_rotation_locks(obj: Object, old: Floats, new: Floats) -> Floats:
    """The new values of the rotation channel, less what is locked."""
    if len(new) == 3 or obj.lock_rotations_4d:
        return np.where((obj.lock_rotation_w, *obj.lock_rotation)[-len(new) :], old, new)
    # With three locks on four values, Blender means the Euler angles.
    is_quaternion = obj.rotation_mode == "QUATERNION"
    was, now = (Quaternion(each) if is_quaternion else Quaternion(each[1:], each[0]) for each in (old, new))
    angles = was.to_euler()
    turn = Euler(np.where(obj.lock_rotation, angles, now.to_euler("XYZ", angles))).to_quaternion()
    return np.array(turn if is_quaternion else (turn.angle, *turn.axis))


def set_basis(obj: Object, basis: Floats) -> None:
    """Unlike Blender's `matrix_basis`, this keeps the signs of the scale and the winding of the angles."""
    delta_scale = np.array(obj.delta_scale)
    placed = matrices.decompose(basis[None], np.array([obj.scale]) * delta_scale)
    obj.location = placed.translations[0] - obj.delta_location
    setattr(obj, rotation_channel(obj), rotation_values(obj, placed.rotations[0]))
    obj.scale = placed.scales[0] / np.where(delta_scale == 0, 1, delta_scale)


def reset(obj: Object) -> None:
    for name in PLACEMENT:
        setattr(obj, name, obj.bl_rna.properties[name].default_array)


def set_parent_inverse(obj: Object, matrix: Floats) -> None:
    obj.matrix_parent_inverse = Matrix(matrix.tolist())


def keyed_curves(obj: Object) -> list[FCurve]:
    if not (animation := obj.animation_data):
        return []
    actions = [animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)]
    return [curve for action in actions if action for curve in versions.curves(action)]


def is_keyed(obj: Object, channels: tuple[str, ...] = TRANSFORMS) -> bool:
    """Whether keys or drivers would overwrite what is written to these channels."""
    curves = [*obj.animation_data.drivers, *keyed_curves(obj)] if obj.animation_data else []
    return any(curve.data_path.startswith(channels) for curve in curves)


def angles(obj: Object) -> tuple[float, ...]:
    """XYZ angles, for an object that turns by a quaternion or by an axis and an angle."""
    angle, *axis = obj.rotation_axis_angle
    turn = (
        obj.rotation_quaternion.normalized() if obj.rotation_mode == "QUATERNION" else Quaternion(axis, angle)
    )
    return turn.to_euler()[:]


def set_angles(obj: Object, values: Sequence[float]) -> None:
    w, *rest = Euler(values).to_quaternion()
    setattr(obj, rotation_channel(obj), rotation_values(obj, [*rest, w]))
