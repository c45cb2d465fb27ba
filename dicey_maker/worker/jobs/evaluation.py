"""Evaluates objects that the artist's viewport does not, and reads the attributes of instances."""

from itertools import pairwise

import bpy
import numpy as np
from bpy.types import Object

from ...export.cache.memory import Cache
from ...export.geometry import evaluation, mesh_reading
from ...export.geometry.evaluation import NO_ID, Evaluated
from ...export.geometry.surfaces import SurfaceReader
from ...export.materials.reading import MaterialReader
from ...rules.findings import Findings
from ...rules.steps import Steps
from ..messages import Result
from . import stage


def run(families: list[list[Object]]) -> Steps[list[Result]]:
    """Each family is an object, followed by those that shape it without its pointing at them."""
    stage.show(dict.fromkeys(obj for family in families for obj in family))
    objects, reader = [family[0] for family in families], SurfaceReader(Cache(), MaterialReader(Findings()))
    results = yield from evaluation.evaluate(objects, bpy.context.evaluated_depsgraph_get(), reader)
    for obj, result in zip(objects, results):
        if names := {name for kind, name, _ in result.uniforms(reader.materials) if kind == "INSTANCER"}:
            _read_attributes(obj, result, sorted(names))
    return list(map(Result, results))


def _read_attributes(obj: Object, result: Evaluated, names: list[str]) -> None:
    """Python cannot see these, so Geometry Nodes put them on vertices, one for each outermost instance."""
    # Without IDs of their own, instances go by their index.
    remove = _append(obj, "GeometryNodeRemoveAttribute")
    remove[0].inputs["Name"].default_value = "id"
    listed = [tuple(each.persistent_id) for each in bpy.context.evaluated_depsgraph_get().object_instances]
    outermost = [[number for number in listed[row] if number != NO_ID][-1] for row in result.rows]
    _append(obj, "GeometryNodeInstancesToPoints", "GeometryNodePointsToVertices")
    depsgraph = bpy.context.evaluated_depsgraph_get()
    shown = (
        each.object for each in depsgraph.object_instances if (each.parent or each.object).original == obj
    )
    for mesh in (each.data for each in shown if each.type == "MESH"):
        for name in names:
            if layer := mesh_reading.attribute(mesh, name):
                result.attributes[name] = layer.values[np.clip(outermost, 0, len(layer.values) - 1)]
    for modifier in obj.modifiers[-2:]:
        obj.modifiers.remove(modifier)


def _append(obj: Object, *kinds: str) -> list[bpy.types.Node]:
    """A modifier with these nodes in a row."""
    tree = bpy.data.node_groups.new("Appended", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = [tree.nodes.new(kind) for kind in ("NodeGroupInput", *kinds, "NodeGroupOutput")]
    for before, after in pairwise(nodes):
        tree.links.new(before.outputs[0], after.inputs[0])
    obj.modifiers.new("Appended", "NODES").node_group = tree
    return nodes[1:-1]
