"""What each material is made of, and what it needs of a mesh and of an object."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import Any

from bpy.types import Material

from ...rules import data_paths
from ...rules.findings import NON_FINITE, Findings
from ...rules.shading import shaders, values
from ...rules.shading.shaders import Shader
from ...rules.shading.values import ATTRIBUTE, GENERATED, IMAGE, UNIFORM, ZERO, Reads, Varying
from ...scene.data import color_spaces, shading
from ...scene.quirks import versions
from ...scene.transforms import channels
from ..geometry.mesh_reading import Wants
from .graph import Graph, Trees

# Blender has no inputs for these. Its glTF add-on reads them from a node group of an agreed name.
_SETTINGS_GROUPS = ("gltf material output", "gltf settings")
_AGREED = {
    "occlusion": "Occlusion",
    "thickness": "Thickness",
    "dispersion": "Dispersion",
    "film share": "Iridescence Factor",
}


@dataclass(frozen=True)
class Shading:
    inputs: Shader
    is_unlit: bool = False

    @cached_property
    def nodes(self) -> list[Varying]:
        return list(values.nodes_in(*self.inputs.values()))

    @cached_property
    def reads(self) -> Reads:
        found = {value.reads for value in self.inputs.values() if isinstance(value, Varying)}
        return reduce(or_, found, Reads.NOTHING)

    @cached_property
    def is_personal(self) -> bool:
        return bool(self.reads & (Reads.UNIFORMS | Reads.ROTATION | Reads.POSITION))

    @cached_property
    def uniforms(self) -> list[tuple[str, ...]]:
        return [node.settings["key"] for node in self.nodes if node.kind == UNIFORM]

    @cached_property
    def wants(self) -> Wants:
        mappings = {node.settings["mapping"] for node in self.nodes if node.kind == IMAGE} - {None}
        mapped = {mapping.uv for mapping in mappings}
        named = {node.settings["name"] for node in self.nodes if node.kind == ATTRIBUTE}
        tangents = {node.settings["uv_map"] for node in self.nodes if node.kind == "ShaderNodeNormalMap"}
        return Wants(
            uv_attributes=frozenset((named & mapped) - {""}),
            attributes=frozenset(named - mapped - {""}),
            tangents=frozenset(tangents or [""] * (self.inputs.get("anisotropy", ZERO) != ZERO)),
            faces=Reads.SURFACE in self.reads
            or len(mappings) > 1
            or any(mapping.extension == "CLIP" for mapping in mappings)
            or any(name in self.inputs for name in shaders.NORMALS),
            generated=any(node.kind == GENERATED for node in self.nodes),
        )


class MaterialReader:
    """Reads each material once, so it must not outlive an export."""

    def __init__(self, findings: Findings) -> None:
        self.trees = Trees(color_spaces.luminance())
        self._findings = findings
        self._known: dict[Material, tuple[Shading, Findings]] = {}

    def of(self, material: Material) -> Shading:
        if material not in self._known:
            findings = Findings()
            self._known[material] = self._read(material, findings), findings
        return self._known[material][0]

    def is_personal(self, materials: Iterable[Material]) -> bool:
        """Whether any of them looks different on each object."""
        return any(self.of(each).is_personal for each in materials)

    def report(self, material: Material) -> None:
        """A material that no face uses costs nothing, not even a finding."""
        self.of(material)
        self._findings.update(self._known[material][1])

    def _read(self, material: Material, findings: Findings) -> Shading:
        if not (tree := versions.node_tree(material)):
            *color, alpha = material.diffuse_color
            numbers = {
                "alpha": alpha,
                "metallic": material.metallic,
                "roughness": material.roughness,
                "specular": 1,
            }
            return Shading(
                {name: values.constant(value) for name, value in {"color": color, **numbers}.items()}
            )
        graph, output = Graph(self.trees, material, findings, _keyed_sockets(tree)), shading.output_node(tree)
        inputs = dict(graph.shader(output.inputs["Surface"])) if output else {}
        if output:
            _add_volume(inputs, graph, output)
            _add_displacement(inputs, graph, output, material)
        _add_agreed(inputs, graph, tree)
        for name in shaders.NORMALS:
            if isinstance(normal := inputs.get(name), tuple) or (
                normal and normal.kind == "ShaderNodeNewGeometry"
            ):
                del inputs[name]
        for name, value in inputs.items():
            if isinstance(value, tuple) and not all(map(math.isfinite, value)):
                graph.note(f"It has a {name} that is not a finite number. Reset it.", NON_FINITE)
        return Shading(inputs, graph.is_unlit and inputs.keys() <= {"emission", "alpha"})


def _keyed_sockets(tree: Any) -> frozenset[Any]:
    found = []
    for curve in (*tree.animation_data.drivers, *channels.keyed_curves(tree)) if tree.animation_data else ():
        with suppress(LookupError):
            found.append(data_paths.follow(tree, data_paths.parse(curve.data_path)[:-1]))
    return frozenset(found)


def _add_agreed(inputs: Shader, graph: Graph, tree: Any) -> None:
    for node in tree.nodes:
        if (
            node.type == "GROUP"
            and node.node_tree
            and node.node_tree.name.lower().startswith(_SETTINGS_GROUPS)
        ):
            for name, label in _AGREED.items():
                if (socket := node.inputs.get(label)) and (socket.is_linked or name != "occlusion"):
                    inputs[name] = graph.value(socket)


def _add_volume(inputs: Shader, graph: Graph, output: Any) -> None:
    if (
        not (socket := output.inputs["Volume"]).is_linked
        or not (found := graph.source(socket)).socket.is_output
    ):
        return
    if (node := found.socket.node).type == "VOLUME_ABSORPTION":
        inputs["absorption"], inputs["density"] = (graph.value(each, found.path) for each in node.inputs[:2])
    else:
        graph.note("glTF has no volumes, other than what glass absorbs.")
    if not output.inputs["Surface"].is_linked:
        inputs["alpha"] = ZERO


def _add_displacement(inputs: Shader, graph: Graph, output: Any, material: Material) -> None:
    """By default Blender only shades a displacement, as a Bump node does."""
    if (
        not (socket := output.inputs["Displacement"]).is_linked
        or not (found := graph.source(socket)).socket.is_output
    ):
        return
    node = found.socket.node
    if material.displacement_method != "BUMP" or node.type != "DISPLACEMENT":
        graph.note("glTF has no displacement. Use a Displace modifier, or a Displacement node as a bump.")
    if node.type == "DISPLACEMENT" and isinstance(
        height := graph.value(node.inputs["Height"], found.path), Varying
    ):
        sockets = {
            0: values.ONE,
            1: graph.value(node.inputs["Scale"], found.path),
            versions.BUMP_HEIGHT: height,
        }
        if "normal" in inputs:
            sockets[versions.BUMP_HEIGHT + 1] = inputs["normal"]
        inputs["normal"] = Varying("ShaderNodeBump", {}, sockets, reads=Reads.SURFACE | Reads.SCALE)
