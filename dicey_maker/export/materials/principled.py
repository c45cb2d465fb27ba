"""The materials that we write ourselves: a Principled BSDF fed by constants and unedited PNG or JPEG files.

This is an allow-list. Whatever is not provably on it raises `NotPlain`, and goes to the worker.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Image, Material, Node, NodeSocket

from ...gltf.elements import Element, Json, present
from ...gltf.geometry import Layout, Needs
from ...scene.data.shading import Wiring, is_remapped, output_node
from ...scene.quirks import versions

# With any other value, the material needs an extension that only Blender's exporter writes.
_NEUTRAL = {
    "Transmission Weight": 0,
    "Coat Weight": 0,
    "Sheen Weight": 0,
    "Subsurface Weight": 0,
    "Anisotropic": 0,
    "Thin Film Thickness": 0,
    "Specular IOR Level": 0.5,
}
_LINKABLE = {"Base Color", "Alpha", "Metallic", "Roughness", "Normal", "Emission Color"}
_SETTINGS_GROUPS = ("gltf material output", "gltf settings")
_WRAPS = {"REPEAT": None, "EXTEND": 33071, "CLIP": 33071, "MIRROR": 33648}
_NEAREST = {"magFilter": 9728, "minFilter": 9984}
_LINEAR = {"magFilter": 9729, "minFilter": 9987}


class NotPlain(Exception):
    """The material is for the worker."""


def _require(condition: object) -> None:
    if not condition:
        raise NotPlain


@dataclass(frozen=True)
class _Input:
    """A constant, times a channel of an image, times a colour attribute. The last two may be absent."""

    factor: tuple[float, ...]
    texture: Node | None = None
    channel: str = ""
    attribute: str | None = None


class _Reader:
    def __init__(self, wiring: Wiring, layout: Layout, image_part: Callable[[Image], Element | None]) -> None:
        self._wiring, self._layout, self._image_part = wiring, layout, image_part

    def input(self, socket: NodeSocket) -> _Input:
        is_colour = socket.type == "RGBA"
        one = (1.0, 1.0, 1.0) if is_colour else (1.0,)
        source = self._wiring.source(socket)
        if source is None or source.node.type == ("RGB" if is_colour else "VALUE"):
            value = (source or socket).default_value
            return _Input(value[:3] if is_colour else (value,))
        node = source.node
        _require(not node.mute)
        if node.type in ("TEX_IMAGE", "VERTEX_COLOR"):
            _require(source.name == ("Color" if is_colour else "Alpha"))
            if node.type == "TEX_IMAGE":
                return _Input(one, node, source.name)
            _require((name := node.layer_name or self._layout.render_colour) in self._layout.colours)
            return _Input(one, attribute=name)
        if node.type == "SEPARATE_COLOR" and node.mode == "RGB" and not is_colour:
            return _Input(one, self.bare_texture(node.inputs[0]), source.name)
        return self._product(*self._operands(node, is_colour))

    def bare_texture(self, socket: NodeSocket) -> Node:
        found = self.input(socket)
        _require(found.texture and found.attribute is None and found.factor == (1, 1, 1))
        return found.texture

    def _operands(self, node: Node, is_colour: bool) -> list[_Input]:
        sockets = [socket for socket in node.inputs if socket.enabled]
        if is_colour:
            _require(node.type == "MIX" and node.data_type == "RGBA" and node.blend_type == "MULTIPLY")
            _require(self.input(sockets.pop(0)) == _Input((1,)))
        else:
            _require(node.type == "MATH" and node.operation == "MULTIPLY")
        return [self.input(socket) for socket in sockets]

    @staticmethod
    def _product(a: _Input, b: _Input) -> _Input:
        _require(not (a.texture and b.texture) and None in (a.attribute, b.attribute))
        factor = tuple(x * y for x, y in zip(a.factor, b.factor))
        return replace(a if a.texture else b, factor=factor, attribute=a.attribute or b.attribute)

    def texture(self, node: Node | None) -> Json | None:
        """A glTF texture reference for an Image Texture node."""
        if node is None:
            return None
        _require(node.image and node.projection == "FLAT" and not is_remapped(node))
        _require(image := self._image_part(node.image))
        wrap = _WRAPS[node.extension]
        filters = _NEAREST if node.interpolation == "Closest" else _LINEAR
        sampler = Element("samplers", present(**filters, wrapS=wrap, wrapT=wrap))
        texture = Element("textures", {"sampler": sampler, "source": image})
        return present(index=texture, texCoord=self._uv_set(node) or None)

    def _uv_set(self, node: Node) -> int | None:
        source = self._wiring.source(node.inputs["Vector"])
        _require(source is None or (source.node.type in ("UVMAP", "TEX_COORD") and source.name == "UV"))
        return self._layout.uv_index(source.node.uv_map if source and source.node.type == "UVMAP" else "")

    def shared_texture(self, *wanted: tuple[_Input, str]) -> Json | None:
        """The one texture behind inputs that glTF packs together, each in its own channel."""
        if not any(found.texture for found, _ in wanted):
            return None
        _require(all(found.channel == channel and found.attribute is None for found, channel in wanted))
        first, *others = (self.texture(found.texture) for found, _ in wanted)
        _require(all(_identity(other) == _identity(first) for other in others))
        return first

    def normal(self, socket: NodeSocket) -> Json | None:
        if not (source := self._wiring.source(socket)):
            return None
        node = source.node
        _require(node.type == "NORMAL_MAP" and node.space == "TANGENT" and not node.mute)
        _require(versions.is_opengl_normal_map(node))
        strength = self.input(node.inputs["Strength"])
        _require(strength == _Input(strength.factor))
        texture = self.texture(self.bare_texture(node.inputs["Color"])) or {}
        return texture | present(scale=_unless(strength.factor[0], 1))

    def occlusion(self, nodes: list[Node]) -> Json | None:
        """Blender has no occlusion input; its glTF add-on reads one from a node group of an agreed name."""
        for node in nodes:
            if (
                node.type == "GROUP"
                and node.node_tree
                and node.node_tree.name.lower().startswith(_SETTINGS_GROUPS)
            ):
                linked = self._wiring.linked_inputs(node)
                _require([socket.name for socket in linked] == ["Occlusion"])
                found = self.input(linked[0])
                _require(found.factor == (1,))
                return self.shared_texture((found, "Red"))
        return None


def _identity(texture: Json | None) -> object:
    return texture and (texture["index"].digest, texture.get("texCoord"))


def _unless(value: float | list[float], default: object) -> object:
    _require(np.isfinite(value).all())
    return None if value == default else value


def _unit(*values: float) -> list[float]:
    return [min(max(value, 0.0), 1.0) for value in values]


def _body(
    colour: list[float], metallic: float, roughness: float, blends: bool, **textures: Json | None
) -> Json:
    mode = "MASK" if colour[3] <= 0 else "BLEND" if blends or colour[3] < 1 else None
    pbr = present(
        baseColorFactor=_unless(_unit(*colour), [1, 1, 1, 1]),
        metallicFactor=_unless(_unit(metallic)[0], 1),
        roughnessFactor=_unless(_unit(roughness)[0], 1),
        **textures,
    )
    return present(pbrMetallicRoughness=pbr, alphaMode=mode)


def _emission(reader: _Reader, shader: Node) -> Json:
    found = reader.input(shader.inputs["Emission Color"])
    colour = [max(value * shader.inputs["Emission Strength"].default_value, 0.0) for value in found.factor]
    if not any(colour):
        return {}
    _require(found.attribute is None)
    peak = max(1.0, *colour)
    return present(
        emissiveFactor=_unless([value / peak for value in colour], None),
        emissiveTexture=reader.texture(found.texture),
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": peak}} if peak > 1 else None,
    )


def read(
    material: Material, layout: Layout, image_part: Callable[[Image], Element | None]
) -> tuple[Json, Needs]:
    """The material's JSON, without name and extras, on a mesh of this layout."""
    sides = {} if material.use_backface_culling else {"doubleSided": True}
    if not (tree := versions.node_tree(material)):
        return _body(
            list(material.diffuse_color), material.metallic, material.roughness, False
        ) | sides, Needs()
    wiring = Wiring(tree)
    output: Node = output_node(tree)
    _require(output)
    _require([socket.name for socket in wiring.linked_inputs(output)] == ["Surface"])
    _require(source := wiring.source(output.inputs["Surface"]))
    shader: Node = source and source.node
    _require(shader.type == "BSDF_PRINCIPLED" and not shader.mute)
    inputs = shader.inputs
    _require(all(socket.name in _LINKABLE for socket in wiring.linked_inputs(shader)))
    _require(all(inputs[name].default_value == value for name, value in _NEUTRAL.items()))
    _require(inputs["Specular Tint"].default_value[:3] == (1, 1, 1))
    reader = _Reader(wiring, layout, image_part)
    colour, alpha, metallic, roughness = map(
        reader.input, (inputs[n] for n in ("Base Color", "Alpha", "Metallic", "Roughness"))
    )
    blends = bool(alpha.texture or alpha.attribute)
    base_texture = reader.texture(colour.texture)
    if alpha.texture:
        _require(
            alpha.channel == "Alpha" and _identity(reader.texture(alpha.texture)) == _identity(base_texture)
        )
    elif base_texture and (blends or alpha.factor[0] < 1):
        # glTF would multiply in the image's own alpha, which Blender leaves out here.
        _require(colour.texture and colour.texture.image.depth in (8, 24))
    _require(metallic.attribute is None and roughness.attribute is None)
    # A factor of 0 needs no channel of its own: it cancels whatever the image holds there.
    packed = [pair for pair in ((metallic, "Blue"), (roughness, "Green")) if pair[0].factor != (0,)]
    body = _body(
        [*colour.factor, *alpha.factor],
        metallic.factor[0],
        roughness.factor[0],
        blends=blends,
        baseColorTexture=base_texture,
        metallicRoughnessTexture=reader.shared_texture(*packed),
    )
    maps = present(
        normalTexture=reader.normal(inputs["Normal"]), occlusionTexture=reader.occlusion(tree.nodes)
    )
    return body | maps | _emission(reader, shader) | sides, Needs(colour.attribute, alpha.attribute)
