"""Converts materials in the worker, each on a triangle that has the layout of the artist's mesh."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from bpy.types import Material, Node, Object

from ...gltf.elements import Json
from ...gltf.geometry import Layout, Needs
from ...gltf.splice import Donor
from ...rules.steps import Progress, Steps
from ...scene.data import shading
from ..messages import Result
from . import bundled, stage

# Each colour attribute is filled with its number over this, to see which ones the exporter picked.
_STEPS = 128
_SCALES = {5121: (np.uint8, 255), 5123: (np.uint16, 65535), 5126: (np.float32, 1)}


def run(uses: list[tuple[Material, Layout]]) -> Steps[list[Result]]:
    stage.show([_carrier(f"carrier {number}", *use) for number, use in enumerate(uses)])
    yield Progress("Converting materials", 0.3)
    return list(
        map(Result, unpack(bundled.export(export_animations=False, export_all_vertex_colors=False), uses))
    )


def _carrier(name: str, material: Material, layout: Layout) -> Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
    mesh.materials.append(_without_missing_uvs(material, layout))
    for uv in layout.uvs:
        mesh.attributes.new(uv, "FLOAT2", "CORNER")
    if layout.uvs:
        mesh.uv_layers.active = mesh.uv_layers[layout.render_uv]
        mesh.uv_layers[layout.render_uv].active_render = True
    for number, colour in enumerate(layout.colours):
        attribute = mesh.color_attributes.new(colour, "FLOAT_COLOR", "POINT")
        attribute.data.foreach_set("color", [number / _STEPS] * 12)
    bundled.ensure_uvs(mesh)
    mesh.color_attributes.default_color_name = layout.render_colour
    return bpy.data.objects.new(name, mesh)


def _without_missing_uvs(material: Material, layout: Layout) -> Material:
    """Blender's exporter fails on UVs from an attribute that the mesh lacks."""

    def missing(of: Material) -> list[Node]:
        return [node for node in shading.uv_attribute_nodes(of) if node.attribute_name not in layout.uvs]

    if missing(material):
        for node in missing(material := material.copy()):
            node.id_data.nodes.remove(node)
    return material


def unpack(
    answer: tuple[Json, bytes], uses: Sequence[tuple[Material, Layout]]
) -> Iterator[tuple[Json, Needs]]:
    """Each material's JSON, without name and extras, and the colours that it reads."""
    donor = Donor(*answer)
    meshes = {node["name"]: donor.document["meshes"][node["mesh"]] for node in donor.document["nodes"]}
    for number, (_, layout) in enumerate(uses):
        primitive = meshes[f"carrier {number}"]["primitives"][0]
        body = donor.body("materials", primitive["material"])
        body.pop("name", None)
        colours = primitive["attributes"].get("COLOR_0")
        yield body, Needs() if colours is None else _colours_read(donor, colours, layout)


def _colours_read(donor: Donor, index: int, layout: Layout) -> Needs:
    accessor = donor.body("accessors", index)
    dtype, scale = _SCALES[accessor["componentType"]]
    row = np.frombuffer(accessor["bufferView"].blob.data, dtype, int(accessor["type"][-1])) / scale
    names = dict(enumerate(layout.colours))
    colour, *alpha = (names.get(round(value * _STEPS)) for value in row[::3])
    return Needs(colour, alpha[0] if alpha else None)
