"""Lights, as KHR_lights_punctual has them."""

import math

import numpy as np
from bpy.types import Object, Scene

from ..gltf.elements import Json, present
from ..gltf.targets import Target
from ..rules.findings import Cause, Findings, Severity
from ..rules.shading import shaders, values
from ..scene.data import color_spaces, shading
from ..scene.quirks import versions
from . import aimed
from .materials.graph import Graph, Trees

_TYPES = {"POINT": "point", "SUN": "directional", "SPOT": "spot", "AREA": "spot"}
_AS_SPOT = Cause("area-light", Severity.INFO)
# A spot's smooth edge gives more light than an area light does at the angles that matter, and less further out.
_AREA_SHARE = 0.965
# Where a target needs a range, a light ends where it gives this many watts to a square meter.
_FAINTEST = 0.002
_QUARTER_TURN = 1.570796


def body(obj: Object, scene: Scene, target: Target, findings: Findings) -> Json:
    """Without its name and its extras."""
    data, meters = obj.data, scene.unit_settings.scale_length
    color, power = _emission(obj, scene, findings)
    aimed.check_finite(obj, *color, power, data.cutoff_distance)
    if power < 0:
        findings.add(obj, "glTF has no negative lights, so its intensity is 0.")
    cone, solid_angle = _cone(obj, findings)
    # A glTF color stops at 1; what is brighter goes into the intensity.
    peak = max(1.0, *color)
    intensity = max(power, 0) * peak * (1 if data.type == "SUN" else meters**2 / solid_angle)
    reach = data.cutoff_distance * meters if data.use_custom_distance else math.sqrt(intensity / _FAINTEST)
    has_range = data.type != "SUN" and (data.use_custom_distance or target.light_ranges)
    return present(
        type=_TYPES[data.type],
        color=[aimed.short(max(value, 0) / peak) for value in color],
        intensity=aimed.short(intensity * target.light_factor),
        range=aimed.short(max(reach, aimed.TINY)) if has_range else None,
        spot=cone,
    )


def _emission(obj: Object, scene: Scene, findings: Findings) -> tuple[list[float], float]:
    color = np.multiply(obj.data.color, versions.light_tint(obj.data))
    # Only Cycles renders a light's nodes.
    if (
        scene.render.engine == "CYCLES"
        and (tree := versions.node_tree(obj.data))
        and (output := shading.output_node(tree))
    ):
        shader = Graph(Trees(color_spaces.luminance()), obj, findings).shader(output.inputs["Surface"])
        factor, varying = values.factored(shaders.amount(shader, "emission"))
        color *= factor
        if varying:
            findings.add(obj, "glTF cannot hold a light's textures, so only its color and power are written.")
    if (matrix := color_spaces.to_rec709()) is not None:
        color = matrix @ color
    return color.tolist(), obj.data.energy * versions.light_gain(obj)


def _cone(obj: Object, findings: Findings) -> tuple[Json | None, float]:
    """Also the solid angle over which the power is spread. A spot is as bright as a point light."""
    data = obj.data
    if data.type not in ("SPOT", "AREA"):
        return None, 4 * math.pi
    angle, blend = (data.spot_size, data.spot_blend) if data.type == "SPOT" else (data.spread, 1)
    aimed.check_finite(obj, angle, blend)
    # glTF wants inner < outer <= a quarter turn, also after rounding. Blender blends the cosine, not the angle.
    outer = min(aimed.short(max(angle / 2, 1e-3)), _QUARTER_TURN)
    inner = min(math.acos(min(math.cos(outer) + (1 - math.cos(outer)) * blend, 1)), outer * 0.9999)
    cone = {"innerConeAngle": aimed.short(inner), "outerConeAngle": outer}
    if data.type == "SPOT":
        return cone, 4 * math.pi
    findings.add(obj, "glTF has no area lights, so it is a wide spot light of the same power.", _AS_SPOT)
    return cone, math.pi * (1 - math.cos(outer)) / _AREA_SHARE
