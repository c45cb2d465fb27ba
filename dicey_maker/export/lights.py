"""Lights."""

import math

import numpy as np
from bpy.types import Object, Scene

from ..gltf.document import LIGHTS
from ..gltf.elements import Element, Json, present
from ..rules import names
from ..rules.findings import Findings
from ..scene.data import shading
from ..scene.quirks import versions
from . import aimed
from .run import Run

_LIGHT_TYPES = {"POINT": "point", "SUN": "directional", "SPOT": "spot"}


def element(obj: Object, run: Run) -> Element | None:
    body = _light(obj, run.scene, run.options.engine.light_factor, run.findings)
    return (
        Element(f"{LIGHTS}/lights", body, obj.data.name, identity=names.stem(obj.data.name)) if body else None
    )


def _light(obj: Object, scene: Scene, factor: float, findings: Findings) -> Json | None:
    """A KHR_lights_punctual light without its name, if glTF has one of this type."""
    data = obj.data
    if data.type not in _LIGHT_TYPES:
        findings.add(obj, "glTF has no area lights, so this is an empty node. Use a spot or a point light.")
        return None
    colour, power = _emission(obj, scene, findings)
    aimed.check_finite(obj, *colour, power, data.cutoff_distance)
    if power < 0:
        findings.add(obj, "glTF has no negative lights, so its intensity is 0.")
    # A glTF colour stops at 1; what is brighter goes into the intensity.
    peak = max(1.0, *colour)
    intensity = max(power, 0) * peak / (1 if data.type == "SUN" else 4 * math.pi)
    has_range = data.type != "SUN" and data.use_custom_distance
    return present(
        type=_LIGHT_TYPES[data.type],
        color=[aimed.short(max(value, 0) / peak) for value in colour],
        intensity=aimed.short(intensity * factor),
        range=aimed.short(max(data.cutoff_distance, aimed.TINY)) if has_range else None,
        spot=_cone(obj) if data.type == "SPOT" else None,
        extras=aimed.extras(obj, findings),
    )


def _emission(obj: Object, scene: Scene, findings: Findings) -> tuple[list[float], float]:
    colour = np.multiply(obj.data.color, versions.light_tint(obj.data))
    power = obj.data.energy * versions.light_gain(obj)
    # Only Cycles renders a light's nodes.
    if scene.render.engine == "CYCLES" and (tree := versions.node_tree(obj.data)):
        shader = shading.surface_shader(tree)
        if shader and shader.type == "EMISSION" and not any(socket.is_linked for socket in shader.inputs):
            colour *= shader.inputs["Color"].default_value[:3]
            power *= shader.inputs["Strength"].default_value
        else:
            findings.add(obj, "glTF cannot hold a light's nodes, so only its color and power are written.")
    return colour.tolist(), power


def _cone(obj: Object) -> Json:
    aimed.check_finite(obj, obj.data.spot_size, obj.data.spot_blend)
    # glTF wants inner < outer <= a quarter turn, also after rounding.
    outer = min(aimed.short(obj.data.spot_size / 2), 1.570796)
    return {
        "innerConeAngle": aimed.short(outer * (1 - max(obj.data.spot_blend, 1e-4))),
        "outerConeAngle": outer,
    }
