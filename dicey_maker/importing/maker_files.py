"""The quirks of files that Small World's Maker wrote. `data` is the importer's parsed document."""

import re
from typing import Any

from ..gltf import registry
from ..rules.findings import Findings

FIRST_GENERATION = "small-world-maker"
GENERATORS = (FIRST_GENERATION, "small-world-machine-maker")

_HELPER = re.compile(r"EditorGrid|MakerGizmo|MakerLightGizmos|MakerStageZoneGizmos|MakerHighlight\d*")
_POINTS, _TRIANGLES = 0, 4


def wrote(data: Any) -> bool:
    return (data.asset.generator or "").startswith(GENERATORS)


def tidy(data: Any, findings: Findings) -> set[int]:
    """Mend what can be mended. Gives the nodes that are not to be kept."""
    nodes = data.nodes or []
    unwanted = _fold_mesh_children(nodes)
    if data.asset.generator.startswith(FIRST_GENERATION):
        below = {child for node in nodes for child in node.children or ()}
        helpers = [i for i, node in enumerate(nodes) if i not in below and _HELPER.fullmatch(node.name or "")]
        for index in helpers:
            helpers += [child for child in nodes[index].children or () if child not in helpers]
            nodes[index].mesh = nodes[index].extensions = None
        unwanted.update(helpers)
        _show_lost_triangles(data, findings)
    return unwanted


def _fold_mesh_children(nodes: list[Any]) -> set[int]:
    """Maker puts a node's mesh on a child of its own. In Blender that is one object."""
    meshless = {name for ext in registry.registered() if ext.replaces_mesh for name in ext.spellings}
    folded = set()
    for node in nodes:
        for index in node.children or ():
            child = nodes[index]
            is_carrier = child.name == f"{node.name}_mesh" and not (
                child.children or child.extensions or child.extras
            )
            if is_carrier and node.mesh is None and _is_in_place(child):
                node.mesh = None if meshless.intersection(node.extensions or ()) else child.mesh
                child.mesh = None
                folded.add(index)
    return folded


def _is_in_place(node: Any) -> bool:
    defaults = ((node.translation, [0, 0, 0]), (node.rotation, [0, 0, 0, 1]), (node.scale, [1, 1, 1]))
    return not node.matrix and all(value in (None, default) for value, default in defaults)


def _show_lost_triangles(data: Any, findings: Findings) -> None:
    """Without their indices the vertices would make the wrong triangles, so they come in as points."""
    damaged = set()
    for index, mesh in enumerate(data.meshes or ()):
        for primitive in mesh.primitives:
            if primitive.indices is None and primitive.mode in (None, _TRIANGLES):
                primitive.mode = _POINTS
                damaged.add(index)
    for node in data.nodes or ():
        if node.mesh in damaged:
            findings.add(
                node.name or "node", "Maker saved it without its triangles, so only its vertices came in."
            )
