"""dt_path: the points of a curve without faces, in its node's space."""

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ..gltf.elements import Json
from ..gltf.nodes import to_blender_vector, to_gltf_vector
from ..rules.behaviors import is_vector
from ..rules.findings import Findings
from ..rules.matrices import Floats
from ..rules.refusal import Refusal
from ..scene.quirks.columns import array

KEY = "dt_path"


def write(obj: Object, depsgraph: Depsgraph, meters: float, findings: Findings) -> Json | None:
    """A poly curve gives its own points, and any other, or one that is deformed, those of Blender's line."""
    if obj.type != "CURVE" or not obj.data.splines:
        return None
    first, *others = obj.data.splines
    if others:
        findings.add(obj, "A path is one spline, so only the first is written. Separate the others.")
    is_deformed, shown = obj.modifiers or obj.data.shape_keys, obj.evaluated_get(depsgraph)
    if is_deformed and (obj.hide_viewport or not shown.is_evaluated):
        findings.add(obj, "A path that is disabled in viewports is written without its modifiers. Enable it.")
    is_plain = first.type == "POLY" and not is_deformed
    points = array(first.points, "co", 4)[:, :3] if is_plain else _sampled(shown if is_deformed else obj)
    rows = (points.astype(float) * meters).round(6) + 0.0
    if len(rows) < 2 or not np.isfinite(rows).all():
        return None
    return {"points": list(map(to_gltf_vector, rows.tolist()))} | (
        {"closed": True} if first.use_cyclic_u else {}
    )


def _sampled(obj: Object) -> Floats:
    """Each spline's vertices come in order, so the first ends where no edge leads to the next vertex."""
    try:
        if not (mesh := obj.to_mesh()):
            return np.empty((0, 3))
        points, edges = array(mesh.vertices, "co", 3), array(mesh.edges, "vertices", 2, np.intc)
    finally:
        obj.to_mesh_clear()
    joined = edges.min(axis=1)[np.ptp(edges, axis=1) == 1]
    return points[: np.setdiff1d(np.arange(len(points)), joined).min(initial=len(points)) + 1]


def read(name: str, body: object) -> Object:
    """Gives a new curve object."""
    points = body.get("points") if isinstance(body, dict) else None
    if not (
        isinstance(body, dict)
        and isinstance(points, list)
        and len(points) > 1
        and all(map(is_vector, points))
    ):
        raise Refusal("It needs two or more points, of three numbers each.")
    curve, meters = bpy.data.curves.new(name, "CURVE"), bpy.context.scene.unit_settings.scale_length
    curve.dimensions, spline = "3D", curve.splines.new("POLY")
    spline.points.add(len(points) - 1)
    rows = np.array(list(map(to_blender_vector, points))) / meters
    spline.points.foreach_set("co", np.column_stack([rows, np.ones(len(rows))]).ravel())
    spline.use_cyclic_u = bool(body.get("closed"))
    return bpy.data.objects.new(name, curve)
