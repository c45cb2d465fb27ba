"""Cameras."""

import math

from bpy.types import Object, Scene

from ..gltf.elements import Json
from ..rules.findings import Findings
from . import aimed


def body(obj: Object, scene: Scene, findings: Findings) -> Json | None:
    """Without its name and its extras."""
    meters = scene.unit_settings.scale_length
    data, render = obj.data, scene.render
    aimed.check_finite(obj, data.angle, data.ortho_scale, data.clip_start, data.clip_end)
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    fits_width = data.sensor_fit == "HORIZONTAL" or (data.sensor_fit == "AUTO" and aspect >= 1)
    height_share = 1 / aspect if fits_width else 1
    clipping = {
        "znear": data.clip_start * meters,
        "zfar": max(data.clip_end, data.clip_start * 1.001) * meters,
    }
    if data.type == "PERSP":
        kind = "perspective"
        lens = {"aspectRatio": aspect, "yfov": 2 * math.atan(math.tan(data.angle / 2) * height_share)}
    elif data.type == "ORTHO":
        half_height = max(data.ortho_scale, aimed.TINY) / 2 * height_share * meters
        kind, lens = "orthographic", {"xmag": half_height * aspect, "ymag": half_height}
    else:
        findings.add(obj, "glTF has only perspective and orthographic cameras, so this is an empty node.")
        return None
    if data.shift_x or data.shift_y:
        findings.add(obj, "glTF cannot hold a camera's lens shift.")
    settings = {key: aimed.short(value) for key, value in (lens | clipping).items()}
    return {"type": kind, kind: settings}
