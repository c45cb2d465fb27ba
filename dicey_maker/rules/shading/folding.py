"""Works out the nodes whose inputs do not vary, and turns those that only scale into products.

A node that is not known here stays as it is. If it does not vary either, a bake of one texel finds its value.
"""

import colorsys
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .. import matrices
from ..matrices import Floats
from . import values
from .values import (
    ATTRIBUTE,
    CHANNEL,
    ONE,
    PRODUCT,
    UNIFORM,
    UV,
    Constant,
    Reads,
    Value,
    Varying,
    clamped,
    complement,
    constant,
    factored,
    mix,
    product,
    total,
    triple,
)

_ARITHMETIC: dict[str, Callable[..., Value]] = {
    "MULTIPLY": lambda a, b, *_: product(a, b),
    "ADD": lambda a, b, *_: total(a, b),
    "SUBTRACT": lambda a, b, *_: complement(b) if a == ONE else total(a, product(b, (-1.0,))),
    "DIVIDE": lambda a, b, *_: values.quotient(a, b),
    "MULTIPLY_ADD": lambda a, b, c, *_: total(product(a, b), c),
}
_OF_CONSTANTS: dict[str, Callable[[Any, Any], Any]] = {
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "GREATER_THAN": lambda a, b: (a > b) * 1.0,
    "LESS_THAN": lambda a, b: (a < b) * 1.0,
    "ABSOLUTE": lambda a, _: np.abs(a),
    "FLOOR": lambda a, _: np.floor(a),
    "ROUND": lambda a, _: np.floor(a + 0.5),
    "FRACT": lambda a, _: a - np.floor(a),
    "SINE": lambda a, _: np.sin(a),
    "COSINE": lambda a, _: np.cos(a),
    "SQRT": lambda a, _: np.sqrt(a.clip(0)),
    "POWER": lambda a, b: np.power(a, b) if (a > 0).all() else None,
}
_BLENDS: dict[str, Callable[[Value, Value, Value], Value]] = {
    "MIX": mix,
    "MULTIPLY": lambda a, b, share: product(a, mix(ONE, b, share)),
    "ADD": lambda a, b, share: total(a, product(b, share)),
    "SUBTRACT": lambda a, b, share: total(a, product(b, share, (-1.0,))),
    "SCREEN": lambda a, b, share: complement(product(complement(a), complement(product(b, share)))),
}


def simplified(node: Varying) -> Value:
    rule = _RULES.get(node.kind.removeprefix("ShaderNode"))
    result = rule and rule(node, *node.inputs.values())
    return node if result is None else result


def _constants(*inputs: Value) -> list[Constant]:
    """All of them, or none."""
    found = [each for each in inputs if isinstance(each, tuple)]
    return found if len(found) == len(inputs) else []


def _math(node: Varying, *inputs: Value) -> Value | None:
    name, result = node.settings["operation"], None
    if name in _ARITHMETIC:
        result = _ARITHMETIC[name](*inputs)
    elif name == "SCALE":
        result = product(*inputs)
    elif name in _OF_CONSTANTS and _constants(*inputs):
        found = _OF_CONSTANTS[name](np.array(inputs[0]), np.array(inputs[-1]))
        result = None if found is None else constant(found)
    return clamped(result) if result and node.settings.get("use_clamp") else result


def _mix(node: Varying, share: Value, a: Value, b: Value) -> Value | None:
    settings = node.settings
    is_color = settings.get("data_type", "RGBA") == "RGBA"
    if not (blend := _BLENDS.get(settings["blend_type"] if is_color else "MIX")):
        return None
    result = blend(a, b, clamped(share) if settings.get("clamp_factor", True) else share)
    return (
        clamped(result)
        if is_color and (settings.get("clamp_result") or settings.get("use_clamp"))
        else result
    )


def _is_rgb(node: Varying) -> bool:
    return bool(node.settings.get("mode", "RGB") == "RGB")


def _ramp(node: Varying, share: Value) -> Value | None:
    interpolation, mode, _, stops = node.settings["color_ramp"]
    if not isinstance(share, tuple) or interpolation != "LINEAR" or mode != "RGB":
        return None
    places, *columns = np.array(stops).T
    color = [np.interp(share[0], places, column) for column in columns]
    return constant(color[3:] if node.output else color[:3])


def _hue_saturation(_node: Varying, *inputs: Value) -> Value | None:
    hue, saturation, brightness, share, color = inputs
    if (hue, saturation) == ((0.5,), ONE) and isinstance(brightness, tuple) and brightness[0] >= 0:
        return product(color, mix(ONE, brightness, share))
    if not (found := _constants(*inputs)):
        return None
    h, s, v = colorsys.rgb_to_hsv(*triple(found[4]))
    changed = colorsys.hsv_to_rgb(
        (h + found[0][0] + 0.5) % 1, min(max(s * found[1][0], 0), 1), v * found[2][0]
    )
    return constant(np.clip(_constants(mix(color, constant(changed), share))[0], 0, None))


def _map_range(node: Varying, *inputs: Value) -> Value | None:
    if node.settings["interpolation_type"] != "LINEAR" or not (found := _constants(*inputs)):
        return None
    value, low, high, start, end = map(np.array, found[:5])
    share = np.divide(value - low, high - low) if (high != low).all() else None
    return (
        None
        if share is None
        else constant(start + (end - start) * (share.clip(0, 1) if node.settings["clamp"] else share))
    )


def _gamma(_node: Varying, color: Value, power: Value) -> Value | None:
    if power == ONE:
        return color
    return (
        constant(np.power(np.clip(found[0], 0, None), found[1]))
        if (found := _constants(color, power))
        else None
    )


_RULES: dict[str, Callable[..., Value | None]] = {
    PRODUCT: lambda node, *parts: product(node.settings["factor"], *parts),
    CHANNEL: lambda node, value: values.weighted(value, node.settings["weights"]),
    "Math": _math,
    "VectorMath": _math,
    "Mix": _mix,
    "MixRGB": _mix,
    "Invert": lambda _, share, color: mix(color, complement(color), share),
    "SeparateXYZ": lambda node, value: values.channel(value, node.output),
    "SeparateColor": lambda node, value: values.channel(value, node.output) if _is_rgb(node) else None,
    "CombineXYZ": lambda _, *parts: values.combined(*parts),
    "CombineColor": lambda node, *parts: values.combined(*parts) if _is_rgb(node) else None,
    "Clamp": lambda _, value, low, high: clamped(value) if (low, high) == (values.ZERO, ONE) else None,
    "ValToRGB": _ramp,
    "HueSaturation": _hue_saturation,
    "MapRange": _map_range,
    "Gamma": _gamma,
}


def with_uniforms(value: Value, uniforms: Mapping[Any, Constant], done: dict[Varying, Value]) -> Value:
    """The value on one object. `done` is shared among the values of one material."""
    if not isinstance(value, Varying) or Reads.UNIFORMS not in value.reads:
        return value
    if value not in done:
        if value.kind == UNIFORM:
            done[value] = uniforms[value.settings["key"]]
        else:
            inputs = {index: with_uniforms(each, uniforms, done) for index, each in value.inputs.items()}
            node = Varying(value.kind, value.settings, inputs, value.output, value.width, value.own_reads)
            done[value] = simplified(node)
    return done[value]


def mapping_matrix(kind: str, location: Constant, angles: Constant, scale: Constant) -> Floats:
    """What a Mapping node does, as a 4 × 4 matrix."""
    x, y, z = (matrices.rotation(axis, angle) for axis, angle in zip(np.eye(3), triple(angles)))
    matrix = matrices.translation(np.array(triple(location)) * (kind in ("POINT", "TEXTURE")))
    matrix[:3, :3] = z @ y @ x * triple(scale)
    return matrices.inverses(matrix[None])[0] if kind == "TEXTURE" else matrix


def affine_uv(value: Value) -> tuple[str, Floats] | None:
    """The UV map and the matrix that give this vector, if it is no more than that."""
    factor, parts = factored(value)
    if len(parts) != 1:
        return None
    node, own = parts[0], np.diag([*triple(factor), 1])
    # An Attribute node that feeds an image stands for a UV map.
    if node.kind == UV or (node.kind == ATTRIBUTE and node.settings["name"] and not node.output):
        return node.settings["name"], own
    inner, *rest = node.inputs.values() or [ONE]
    if not (found := _constants(*rest)):
        return None
    if node.kind == "ShaderNodeMapping" and (kind := node.settings["vector_type"]) != "NORMAL":
        step = mapping_matrix(kind, *([values.ZERO] * (3 - len(found))), *found)
    elif node.settings.get("operation") == "ADD" and node.width == 3:
        step = matrices.translation(np.array(triple(found[0])))
    else:
        return None
    return (below := affine_uv(inner)) and (below[0], own @ step @ below[1])


def texture_transform(matrix: Floats) -> tuple[float, ...] | None:
    """glTF's offset, rotation and scale for a matrix on Blender's UVs, unless it shears."""
    (a, b, _, x), (c, d, _, y) = matrix[:2].tolist()
    # glTF's V runs down.
    b, c, x, y = -b, -c, b + x, 1 - d - y
    angle = math.atan2(-c, a)
    if abs(a * b + c * d) > 1e-6 * math.hypot(a, c) * math.hypot(b, d) or not (a or c):
        return None
    found = (x, y, angle, math.hypot(a, c), b * math.sin(angle) + d * math.cos(angle))
    return tuple(round(each, 7) + 0.0 for each in found)
