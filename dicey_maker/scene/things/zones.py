"""Stage zones: poly curves whose parent is a stage."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Curve, Object

from ...rules import matrices, stages
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...rules.stages import Stage
from ..quirks.columns import array
from ..storage import stored


def is_stage(obj: Object | None) -> bool:
    return obj is not None and stored.STAGE in obj


def is_zone(obj: Object) -> bool:
    return obj.type == "CURVE" and is_stage(obj.parent) and all(s.type == "POLY" for s in obj.data.splines)


def stage_size(stage: Object) -> Stage:
    return stages.read_stage(stored.read(stage, stored.STAGE))


def to_stage(zone: Object) -> Floats:
    """The matrix from the zone's space to its stage's."""
    return np.array(zone.matrix_parent_inverse @ zone.matrix_basis, np.float64)


def outline(zone: Object) -> tuple[Floats, Floats]:
    """The points in the stage's space, and their radii. Refuses what the game could not load."""
    splines = zone.data.splines
    if len(splines) > 1:
        raise Refusal(f"A zone is one outline, and this one has {len(splines)}. Separate them in Edit Mode.")
    stages.check_point_count(len(splines[0].points) if splines else 0)
    points = matrices.transformed(to_stage(zone), array(splines[0].points, "co", 4)[:, :3])
    radii = array(splines[0].points, "radius").astype(np.float64)
    if not (np.isfinite(points).all() and np.isfinite(radii).all()):
        raise Refusal("A point of this zone is not a finite number. Move it in Edit Mode.")
    return points, radii


def new_curve(name: str, points: Floats, radii: Sequence[float] | None = None) -> Curve:
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new("POLY")
    spline.use_cyclic_u = True
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel())
    spline.points.foreach_set("radius", radii or [1.0] * len(points))
    return curve
