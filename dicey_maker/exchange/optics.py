"""Lights and cameras."""

import math

import numpy as np
from bpy.types import Object, Scene

from ..gltf.parts import Json, Part, present
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene import channels, shading, versions
from . import extras
from .notes import UNANIMATED, Notes

LUMENS_PER_WATT = 683
AIMED_TYPES = ("LIGHT", "CAMERA")

_LIGHT_TYPES = {"POINT": "point", "SUN": "directional", "SPOT": "spot"}
_TINY = 1e-6


def _finite(obj: Object, *values: float) -> None:
    if not all(map(math.isfinite, values)):
        raise Refusal(f"{quoted(obj.name)} has a setting that is not a finite number. Reset it.")


def light(obj: Object, scene: Scene, unitless: bool, notes: Notes) -> Json | None:
    """A KHR_lights_punctual light without its name, if glTF has one of this type."""
    data = obj.data
    if data.type not in _LIGHT_TYPES:
        notes.add(obj, "glTF has no area lights, so this is an empty node. Use a spot or a point light.")
        return None
    colour, power = _emission(obj, scene, notes)
    _finite(obj, *colour, power, data.cutoff_distance)
    if power < 0:
        notes.add(obj, "glTF has no negative lights, so its intensity is 0.")
    # A glTF colour stops at 1; what is brighter goes into the intensity.
    peak = max(1.0, *colour)
    intensity = max(power, 0) * peak / (1 if data.type == "SUN" else 4 * math.pi)
    has_range = data.type != "SUN" and data.use_custom_distance
    return present(
        type=_LIGHT_TYPES[data.type],
        color=[_short(max(value, 0) / peak) for value in colour],
        intensity=_short(intensity * (1 if unitless else LUMENS_PER_WATT)),
        range=_short(max(data.cutoff_distance, _TINY)) if has_range else None,
        spot=_cone(obj) if data.type == "SPOT" else None,
        extras=_extras(obj, notes),
    )


def _extras(obj: Object, notes: Notes) -> Json:
    if channels.is_animated(obj.data):
        notes.add(obj, UNANIMATED)
    return extras.of_data(obj.data, notes)


def _short(value: float) -> float:
    """Six digits, which a round trip through Blender's single precision gives back."""
    return float(f"{value:.6g}")


def _emission(obj: Object, scene: Scene, notes: Notes) -> tuple[list[float], float]:
    colour = np.multiply(obj.data.color, versions.light_tint(obj.data))
    power = obj.data.energy * versions.light_gain(obj)
    # Only Cycles renders a light's nodes.
    if scene.render.engine == "CYCLES" and (tree := versions.node_tree(obj.data)):
        shader = shading.surface_shader(tree)
        if shader and shader.type == "EMISSION" and not any(socket.is_linked for socket in shader.inputs):
            colour *= shader.inputs["Color"].default_value[:3]
            power *= shader.inputs["Strength"].default_value
        else:
            notes.add(obj, "glTF cannot hold a light's nodes, so only its color and power are written.")
    return colour.tolist(), power


def _cone(obj: Object) -> Json:
    _finite(obj, obj.data.spot_size, obj.data.spot_blend)
    # glTF wants inner < outer <= a quarter turn, also after rounding.
    outer = min(_short(obj.data.spot_size / 2), 1.570796)
    return {"innerConeAngle": _short(outer * (1 - max(obj.data.spot_blend, 1e-4))), "outerConeAngle": outer}


def camera(obj: Object, scene: Scene, notes: Notes) -> Part | None:
    data, render = obj.data, scene.render
    _finite(obj, data.angle, data.ortho_scale, data.clip_start, data.clip_end)
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    fits_width = data.sensor_fit == "HORIZONTAL" or (data.sensor_fit == "AUTO" and aspect >= 1)
    height_share = 1 / aspect if fits_width else 1
    clipping = {"znear": data.clip_start, "zfar": max(data.clip_end, data.clip_start * 1.001)}
    if data.type == "PERSP":
        kind = "perspective"
        lens = {"aspectRatio": aspect, "yfov": 2 * math.atan(math.tan(data.angle / 2) * height_share)}
    elif data.type == "ORTHO":
        half_height = max(data.ortho_scale, _TINY) / 2 * height_share
        kind, lens = "orthographic", {"xmag": half_height * aspect, "ymag": half_height}
    else:
        notes.add(obj, "glTF has only perspective and orthographic cameras, so this is an empty node.")
        return None
    if data.shift_x or data.shift_y:
        notes.add(obj, "glTF cannot hold a camera's lens shift.")
    settings = {key: _short(value) for key, value in (lens | clipping).items()}
    return Part("cameras", present(type=kind, extras=_extras(obj, notes), **{kind: settings}), data.name)
