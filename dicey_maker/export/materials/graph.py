"""Reads a node tree, through its groups, reroutes and muted nodes, into the inputs of one shader."""

from typing import Any, NamedTuple

from bpy.types import NodeSocket, NodeTree

from ...rules.findings import NOT_EXPORTED, Cause, Findings
from ...rules.shading import folding, shaders, values
from ...rules.shading.shaders import Shader
from ...rules.shading.values import ONE, ZERO, Reads, Value, Varying, constant
from ...scene.data import shading
from . import node_settings, sources

# The group nodes that lead to a tree.
Path = tuple[Any, ...]

_WIDE = ("RGBA", "VECTOR")
# Left unlinked, these stand for something of the surface.
_IMPLICIT = ("Normal", "Coat Normal", "Tangent", "Clear Coat Normal")
_READS = {
    "NORMAL_MAP": Reads.SURFACE,
    "TANGENT": Reads.SURFACE | Reads.ROTATION,
    "VECT_TRANSFORM": Reads.SURFACE | Reads.POSITION,
    **dict.fromkeys(("BUMP", "AMBIENT_OCCLUSION", "BEVEL", "WIREFRAME"), Reads.SURFACE | Reads.SCALE),
}
_UNKNOWABLE = ("SCRIPT", "PARTICLE_INFO", "HAIR_INFO", "POINT_INFO", "MATERIAL_RAYCAST", "TEX_POINTDENSITY")
# A keyed value never rests at 0 or 1, where a whole texture or extension would be folded away.
_NUDGE = 1e-6


class Source(NamedTuple):
    """Where an input's value comes from: an output, or an input that nothing feeds."""

    socket: Any
    path: Path
    # The types of the sockets on the way back, each of which converts.
    types: tuple[str, ...]


class Trees:
    """What the graphs of one export share."""

    def __init__(self, luminance: values.Constant) -> None:
        self.luminance = luminance
        self._links: dict[NodeTree, dict[NodeSocket, NodeSocket]] = {}

    def links(self, tree: NodeTree) -> dict[NodeSocket, NodeSocket]:
        """What feeds each input. `socket.links` would scan the tree for every question."""
        if tree not in self._links:
            usable = (link for link in tree.links if link.is_valid and not link.is_muted)
            self._links[tree] = {link.to_socket: link.from_socket for link in usable}
        return self._links[tree]


class Graph:
    """`subject` is what its findings are about. `keyed` are the sockets whose values are animated."""

    def __init__(
        self, trees: Trees, subject: Any, findings: Findings, keyed: frozenset[Any] = frozenset()
    ) -> None:
        self._trees, self._subject, self._findings, self._keyed = trees, subject, findings, keyed
        self._known: dict[tuple[Any, Path], Value] = {}
        # Whether it shows a color without lighting it, in one of the ways that Blender's glTF add-on has for that.
        self.is_unlit = False

    def note(self, message: str, cause: Cause = NOT_EXPORTED) -> None:
        self._findings.add(self._subject, message, cause)

    def source(self, socket: Any, path: Path = ()) -> Source:
        types = [socket.type]
        while socket.is_linked and (output := self._trees.links(socket.id_data).get(socket)):
            node, kind = output.node, output.node.type
            types.append(output.type)
            if node.mute or kind == "REROUTE":
                before = (link.from_socket for link in node.internal_links if link.to_socket == output)
                inner = node.inputs[0] if kind == "REROUTE" else next(before, None)
                if not inner or (node.mute and not inner.is_linked):
                    return Source(socket, path, (*types[:-1],))
            elif kind == "GROUP" and (end := shading.group_output(node.node_tree)):
                inner, path = shading.by_identifier(end.inputs, output.identifier), (*path, node)
            elif kind == "GROUP_INPUT" and path:
                inner, path = shading.by_identifier(path[-1].inputs, output.identifier), path[:-1]
            else:
                return Source(output, path, tuple(types))
            socket = inner
            types.append(socket.type)
        return Source(socket, path, tuple(types))

    def value(self, socket: Any, path: Path = (), is_implicit: bool = False) -> Value | None:
        """None where an input that `is_implicit` is left to stand for something of the surface."""
        found = self.source(socket, path) if socket.is_linked else None
        start = found.socket if found else socket
        if start.is_output:
            if (start, found.path) not in self._known:
                self._known[start, found.path] = self._output(start, found.path)
            value = self._known[start, found.path]
        elif is_implicit and (start == socket or start.hide_value):
            return None
        else:
            default = getattr(start, "default_value", 0.0)
            value = (
                constant(default[:3])
                if start.type in _WIDE
                else ZERO
                if isinstance(default, str)
                else (float(default),)
            )
        if start in self._keyed and isinstance(value, tuple):
            value = tuple(each + _NUDGE * (1 - 2 * each) if each in (0, 1) else each for each in value)
        for kind, wanted in zip(found.types[::-1], found.types[-2::-1]) if found else ():
            if kind in _WIDE and wanted not in (*_WIDE, "SHADER"):
                value = values.weighted(value, self._trees.luminance if kind == "RGBA" else (1 / 3,) * 3)
        return value

    def _reader(self, node: Any, path: Path) -> shaders.Inputs:
        sockets = dict(node.inputs.items())

        def read(name: str) -> Value | None:
            socket = sockets.get(name)
            return socket and self.value(socket, path, name in _IMPLICIT or name == "Vector")

        return read

    def _output(self, socket: Any, path: Path) -> Value:
        node, kind = socket.node, socket.node.type
        self.is_unlit |= kind == "LIGHT_PATH"
        if kind in sources.SOURCES:
            return sources.SOURCES[kind](
                sources.Socket(node, socket.name, self._reader(node, path), self.note)
            )
        if kind == "RGBTOBW":
            return values.weighted(self.value(node.inputs[0], path), self._trees.luminance)
        if kind == "SHADERTORGB":
            self.note("Its Shader to RGB node depends on the lights, and is taken as fully lit.")
            shader = self.shader(node.inputs[0], path)
            color = values.total(shaders.amount(shader, "color"), shaders.amount(shader, "emission"))
            return shaders.amount(shader, "alpha") if socket.name == "Alpha" else color
        if (
            kind in (*_UNKNOWABLE, "GROUP", "GROUP_INPUT")
            or socket.type == "SHADER"
            or hasattr(node, "paired_output")
            or "Output" in node.bl_idname
        ):
            self.note(f"Its {node.bl_label} node cannot be baked, and is taken as zero.")
            return ZERO
        inputs = {}
        for index, each in enumerate(node.inputs):
            if each.enabled and each.name != "Weight":
                is_texture = each.name == "Vector" and hasattr(node, "texture_mapping")
                value = self.value(each, path, is_texture or (each.name == "Normal" and kind != "NORMAL"))
                if is_texture:
                    value = sources.mapped_vector(node, value or sources.generated())
                if value is not None:
                    inputs[index] = value
        settings, reads = node_settings.read(node), _READS.get(kind, Reads.NOTHING)
        if getattr(node, "image", None):
            settings["image"] = node.image
        if kind == "NORMAL":
            settings["outputs[0].default_value"] = node.outputs[0].default_value[:]
        if kind == "TEX_SKY" or (kind == "NORMAL_MAP" and "WORLD" in node.space):
            reads |= Reads.SURFACE | Reads.ROTATION
        width = 3 if socket.type in _WIDE else 1
        return folding.simplified(
            Varying(node.bl_idname, settings, inputs, node.outputs[:].index(socket), width, reads)
        )

    def shader(self, socket: Any, path: Path = ()) -> Shader:
        """Nothing at all is black."""
        output, inner, _ = self.source(socket, path)
        if not output.is_output:
            return {}
        node, kind = output.node, output.node.type
        if output.type != "SHADER":
            self.is_unlit = True
            return {"emission": self.value(socket, path)}
        if kind == "MIX_SHADER":
            share = values.clamped(self.value(node.inputs[0], inner))
            a, b = (
                {} if share == unused else self.shader(each, inner)
                for each, unused in zip(node.inputs[1:], (ONE, ZERO))
            )
            return shaders.mixed(a, b, share)
        if kind == "ADD_SHADER":
            return shaders.added(*(self.shader(each, inner) for each in node.inputs))
        self.is_unlit |= kind == "BACKGROUND"
        read = self._reader(node, inner)
        if kind not in shaders.EXACT:
            self.note(f"glTF has no {node.bl_label}. It is written as a diffuse surface.")
        elif kind == "BSDF_PRINCIPLED" and read("Subsurface Weight") != ZERO:
            self.note("glTF cannot hold subsurface scattering.")
        return shaders.of_node(kind, read)
