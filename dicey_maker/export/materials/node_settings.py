"""A shader node's settings as plain values, from which an equal node can be made."""

from functools import cache
from typing import Any

from bpy.types import ID, ShaderNode

from ...rules import data_paths

# Images and mappings have become part of the value by then.
_SKIPPED = ("texture_mapping", "color_mapping", "image_user", "image", "color_ramp", "mapping")
_CURVE_SETTINGS = ("use_clip", "clip_min_x", "clip_min_y", "clip_max_x", "clip_max_y", "extend", "tone")


@cache
def _names(kind: Any) -> list[str]:
    common = ShaderNode.bl_rna.properties
    listed = (prop for prop in kind.bl_rna.properties if not prop.is_readonly)
    return [prop.identifier for prop in listed if prop.identifier not in (*common.keys(), *_SKIPPED)]


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float | str | ID | None) else tuple(value)


def read(node: Any) -> dict[str, Any]:
    settings = {name: _plain(getattr(node, name)) for name in _names(type(node))}
    if ramp := getattr(node, "color_ramp", None):
        stops = tuple((stop.position, *stop.color) for stop in ramp.elements)
        settings["color_ramp"] = (ramp.interpolation, ramp.color_mode, ramp.hue_interpolation, stops)
    if mapping := getattr(node, "mapping", None):
        settings["curves"] = [
            [(*point.location, point.handle_type) for point in curve.points] for curve in mapping.curves
        ]
        settings |= {
            f"mapping.{name}": _plain(getattr(mapping, name))
            for name in (*_CURVE_SETTINGS, "black_level", "white_level")
        }
    return settings


def write(node: Any, settings: dict[str, Any]) -> None:
    for name, value in settings.items():
        if name == "color_ramp":
            _write_ramp(node.color_ramp, *value)
        elif name == "curves":
            for curve, points in zip(node.mapping.curves, value):
                _write_curve(curve, points)
        elif name not in ("mapping", "is_unit"):
            data_paths.assign(node, data_paths.parse(name), value)
    if "curves" in settings:
        node.mapping.update()


def _write_ramp(ramp: Any, interpolation: str, mode: str, hue: str, stops: list[tuple[float, ...]]) -> None:
    ramp.color_mode, ramp.interpolation, ramp.hue_interpolation = mode, interpolation, hue
    ramp.elements.remove(ramp.elements[1])
    ramp.elements[0].position = stops[0][0]
    for place, *_ in stops[1:]:
        ramp.elements.new(place)
    for element, (_, *color) in zip(ramp.elements, stops):
        element.color = color


def _write_curve(curve: Any, points: list[tuple[float, float, str]]) -> None:
    while len(curve.points) < len(points):
        curve.points.new(0.5, 0.5)
    for point, (x, y, handle) in zip(curve.points, points):
        point.location, point.handle_type = (x, y), handle
