"""SW_stage_zone: a walkable outline, in fractions of its stage."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

import bpy
import numpy as np
from bpy.types import Object

from ..gltf.elements import Json
from ..gltf.registry import NodeExtension
from ..rules import matrices, stages
from ..rules.behaviors import is_number
from ..rules.findings import Cause, Findings, Severity
from ..rules.refusal import Refusal
from ..scene.storage import stored
from ..scene.things import zones

BAD_ZONE = Cause("bad-zone", Severity.ERROR)
_POINT_FIELDS = ("u", "v", "scale")


def write(obj: Object) -> Json | None:
    if not zones.is_zone(obj):
        return None
    points, radii = zones.outline(obj)
    rows = np.column_stack([zones.stage_size(obj.parent).to_uv(points), radii]).round(6) + 0.0
    foreign = _foreign_fields(obj)
    per_point = foreign.get("points")
    if not isinstance(per_point, list) or len(per_point) != len(rows):
        per_point = [{}] * len(rows)
    return foreign | {
        "displayName": str(stored.read(obj, stored.ZONE_NAME) or obj.name),
        "points": [kept | dict(zip(_POINT_FIELDS, row)) for kept, row in zip(per_point, rows.tolist())],
    }


def check(objects: Sequence[Object], findings: Findings) -> None:
    for zone in filter(zones.is_zone, objects):
        with suppress(Refusal):  # The export has named that.
            if (np.abs(zones.stage_size(zone.parent).to_uv(zones.outline(zone)[0]) - 0.5) > 0.5001).any():
                findings.add(zone, "The zone reaches past its stage. Move its points onto it.", BAD_ZONE)


def _foreign_fields(obj: Object) -> Json:
    """The fields that an imported zone had and we do not know."""
    try:
        fields = json.loads(stored.read(obj, stored.ZONE_FIELDS) or "{}", parse_constant=int)
        return {**fields, "points": [dict(point) for point in fields.get("points", ())]}
    except (TypeError, ValueError, AttributeError) as error:
        raise Refusal(f"{stored.ZONE_FIELDS} is damaged. Remove that custom property.") from error


def read(obj: Object, body: Json) -> Object:
    points, name = body.get("points"), body.get("displayName", obj.name)
    if not isinstance(points, list) or not all(isinstance(point, dict) for point in points):
        raise Refusal('"points" is not a list of points.')
    rows = [(point.get("u"), point.get("v"), point.get("scale", 1)) for point in points]
    if not all(is_number(value) for row in rows for value in row) or not isinstance(name, str):
        raise Refusal("Each point needs numbers for u, v and scale, and displayName must be text.")
    stages.check_point_count(len(rows))
    if not zones.is_stage(obj.parent):
        _put_on_new_stage(obj)
    on_stage = zones.stage_size(obj.parent).from_uv(np.array(rows)[:, :2])
    local = matrices.transformed(matrices.inverses(zones.to_stage(obj)[None])[0], on_stage)
    zone = bpy.data.objects.new(obj.name, zones.new_curve(obj.name, local, [row[2] for row in rows]))
    zone[stored.ZONE_NAME] = name
    foreign = {key: value for key, value in body.items() if key not in ("points", "displayName")}
    per_point = [{key: point[key] for key in point if key not in _POINT_FIELDS} for point in points]
    if foreign or any(per_point):
        zone[stored.ZONE_FIELDS] = json.dumps(foreign | {"points": per_point})
    return zone


def _put_on_new_stage(obj: Object) -> None:
    """Maker's zones come without a stage, so each gets one of the default size, at its parent's origin."""
    stage = bpy.data.objects.new(f"{obj.name} Stage", None)
    stage[stored.STAGE] = asdict(stages.Stage())
    for collection in obj.users_collection:
        collection.objects.link(stage)
    stage.parent, obj.parent = obj.parent, stage


EXTENSION = NodeExtension(
    "SW_stage_zone", write, read, object_type="CURVE", alias="SWM_stage_zone", replaces_mesh=True
)
