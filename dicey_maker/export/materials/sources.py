"""The nodes that bring something in: coordinates, attributes, the object, the view, and images."""

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...rules.findings import Cause, Severity
from ...rules.matrices import Floats
from ...rules.shading import folding, values
from ...rules.shading.values import (
    ATTRIBUTE,
    GENERATED,
    IMAGE,
    ONE,
    UNIFORM,
    UV,
    ZERO,
    Reads,
    Value,
    Varying,
    constant,
    product,
    total,
)
from ...rules.wording import quoted
from ...scene.data import images
from ...scene.storage import stored

VIEW_DEPENDENT = Cause("view-dependent")
MISSING_TEXTURE = Cause("missing-texture", Severity.ERROR)
# What an image gives whose file is gone. Blender's pink is a warning, and no color that the artist chose.
MISSING = constant(1.0)
_POSITION, _NORMAL = 0, 1


class Mapping(NamedTuple):
    """How glTF can look an image up: a UV map, and offset, rotation and scale."""

    uv: str
    transform: tuple[float, ...]
    extension: str


class Socket(NamedTuple):
    """An output that is being read. `read` gives its node's inputs by name, and `note` takes a finding."""

    node: Any
    name: str
    read: Callable[[str], Value | None]
    note: Callable[[str, Cause], None]


def uv(name: str = "") -> Varying:
    return Varying(UV, {"name": name}, {}, reads=Reads.SURFACE)


def generated() -> Varying:
    return Varying(GENERATED, {}, {}, reads=Reads.SURFACE)


def geometry(output: int, reads: Reads = Reads.NOTHING, width: int = 3) -> Varying:
    return Varying("ShaderNodeNewGeometry", {}, {}, output, width, Reads.SURFACE | reads)


def transformed(vector: Value, matrix: Floats) -> Value:
    columns = (product(values.channel(vector, index), constant(matrix[:3, index])) for index in range(3))
    return total(total(next(columns), next(columns)), total(next(columns), constant(matrix[:3, 3])))


def _head_on(socket: Socket, value: Value) -> Value:
    socket.note(
        f"Its {socket.node.bl_label} node depends on the view, and is taken as seen head-on.", VIEW_DEPENDENT
    )
    return value


def _reflectance(ior: Value) -> Value:
    ratio = values.quotient(total(ior, (-1.0,)), total(ior, ONE))
    return product(ratio, ratio)


def _layer_weight(socket: Socket) -> Value:
    blend = values.clamped(socket.read("Blend") or ZERO)
    ratio = values.quotient(blend, total((2.0,), product(blend, (-1.0,))))
    return _head_on(socket, product(ratio, ratio) if socket.name == "Fresnel" else ZERO)


def _coordinates(socket: Socket) -> Value | None:
    if socket.name in ("UV", "Generated"):
        return uv() if socket.name == "UV" else generated()
    if socket.name == "Object" and (frame := socket.node.object):
        return transformed(geometry(_POSITION, Reads.POSITION), np.array(frame.matrix_world.inverted_safe()))
    if socket.name in ("Object", "Normal"):
        return Varying(
            socket.node.bl_idname, {}, {}, socket.node.outputs.find(socket.name), reads=Reads.SURFACE
        )
    return _head_on(socket, geometry(_NORMAL, Reads.ROTATION) if socket.name == "Reflection" else generated())


def _geometry(socket: Socket) -> Value:
    if socket.name == "Backfacing":
        return _head_on(socket, ZERO)
    if socket.name == "Incoming":
        return _head_on(socket, geometry(_NORMAL, Reads.ROTATION))
    output = socket.node.outputs[socket.name]
    reads = (
        Reads.POSITION
        if socket.name == "Position"
        else Reads.ROTATION
        if output.type == "VECTOR"
        else Reads.NOTHING
    )
    return geometry(socket.node.outputs.find(socket.name), reads, 3 if output.type == "VECTOR" else 1)


def _uniform(*key: str, width: int = 3) -> Varying:
    return Varying(UNIFORM, {"key": key}, {}, width=width, reads=Reads.UNIFORMS)


def _object_info(socket: Socket) -> Value:
    if socket.name == "Material Index":
        return ZERO
    return _uniform("INFO", socket.name, "", width=3 if socket.name in ("Location", "Color") else 1)


def _attribute(socket: Socket) -> Value:
    node, is_alpha = socket.node, socket.name == "Alpha"
    name = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
    kind = getattr(node, "attribute_type", "GEOMETRY")
    if kind == "VIEW_LAYER":
        owners = (bpy.context.view_layer, bpy.context.scene, bpy.context.scene.world or {})
        value: Value = as_color(
            next((stored.plain(each[name]) for each in owners if name in each), None), is_alpha
        )
    elif kind != "GEOMETRY":
        value = _uniform(kind, name, "Alpha" * is_alpha, width=1 if is_alpha else 3)
    elif not name and node.type == "ATTRIBUTE":
        value = ZERO
    else:
        value = Varying(ATTRIBUTE, {"name": name}, {}, int(is_alpha), 1 if is_alpha else 3, Reads.SURFACE)
    return value if socket.name in ("Color", "Vector", "Alpha") else values.weighted(value, (1 / 3,) * 3)


def as_color(value: Any, is_alpha: bool) -> values.Constant:
    """A custom property, or an instance's attribute, as an Attribute node gives it."""
    try:
        numbers = np.ravel(np.array(value, float)).tolist() if value is not None else [0, 0, 0, 0]
    except (TypeError, ValueError):
        numbers = [0, 0, 0, 0]
    rgba = [*numbers * 3, 1] if len(numbers) == 1 else [*numbers, *(0, 0, 0, 1)[len(numbers) :]]
    return constant(rgba[3:4] if is_alpha else rgba[:3])


def mapped_vector(node: Any, vector: Value) -> Value:
    """With the Texture Mapping that a texture node has among its own properties."""
    own = node.texture_mapping
    steps = (constant(own.translation), constant(own.rotation), constant(own.scale))
    if steps == (ZERO, ZERO, ONE):
        return vector
    has_location = own.vector_type in ("POINT", "TEXTURE")
    inputs = {0: vector, **{index: step for index, step in enumerate(steps, 1) if index > 1 or has_location}}
    return Varying("ShaderNodeMapping", {"vector_type": own.vector_type}, inputs)


def _image(socket: Socket) -> Value:
    node, image, is_alpha = socket.node, socket.node.image, socket.name == "Alpha"
    if not image:
        return ONE if is_alpha else ZERO
    if images.is_missing(image):
        socket.note(
            f"The file of its image {quoted(image.name)} is missing. Use Find Missing Files.", MISSING_TEXTURE
        )
        return MISSING
    vector = mapped_vector(node, socket.read("Vector") or uv())
    settings = {
        name: getattr(node, name)
        for name in ("image", "interpolation", "extension", "projection", "projection_blend")
    }
    settings["mapping"] = mapping = _mapping(node, vector)
    settings["is_unit"] = is_alpha or not image.filepath.lower().endswith((".exr", ".hdr"))
    if image.source in ("SEQUENCE", "MOVIE"):
        user = node.image_user
        settings |= {
            "image_user.frame_duration": 1,
            "image_user.frame_offset": max(user.frame_current, 1) - 1,
        }

    def output(index: int) -> Varying:
        reads = Reads.IMAGES if mapping else Reads.SURFACE
        return Varying(IMAGE, settings, {0: vector}, index, 1 if index else 3, reads)

    # Where nothing reads an image's alpha, Blender shows its color over black.
    if not (is_alpha or node.outputs[1].is_linked) and images.darkens_where_clear(image):
        return product(output(0), output(1))
    return output(is_alpha)


def _mapping(node: Any, vector: Value) -> Mapping | None:
    if node.projection != "FLAT" or node.image.source == "TILED":
        return None
    if vector == _PLAIN:
        return Mapping("", IDENTITY, node.extension)
    found = folding.affine_uv(vector)
    transform = found and folding.texture_transform(found[1])
    # A transform would move UVs out of an image that is clipped.
    if not found or not transform or (node.extension == "CLIP" and transform != IDENTITY):
        return None
    return Mapping(found[0], transform, node.extension)


_PLAIN, IDENTITY = uv(), (0.0, 0.0, 0.0, 1.0, 1.0)

# By the node's type.
SOURCES: dict[str, Callable[[Socket], Value | None]] = {
    "RGB": lambda socket: constant(socket.node.outputs[0].default_value[:3]),
    "VALUE": lambda socket: (socket.node.outputs[0].default_value,),
    "TEX_IMAGE": _image,
    "TEX_COORD": _coordinates,
    "UVMAP": lambda socket: uv(socket.node.uv_map),
    "NEW_GEOMETRY": _geometry,
    "OBJECT_INFO": _object_info,
    "ATTRIBUTE": _attribute,
    "VERTEX_COLOR": _attribute,
    "FRESNEL": lambda socket: _head_on(socket, _reflectance(socket.read("IOR") or ONE)),
    "LAYER_WEIGHT": _layer_weight,
    "CAMERA": lambda socket: _head_on(socket, (0.0, 0.0, 1.0) if socket.name == "View Vector" else (10.0,)),
    "LIGHT_PATH": lambda socket: ONE if socket.name == "Is Camera Ray" else ZERO,
}
