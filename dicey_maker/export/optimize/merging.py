"""Meshes that stand still, carry no data and share a material become one primitive."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from ...gamedata.batches import MERGED
from ...gltf import accessors, node_text, quantizing
from ...gltf.elements import Element, Json
from ...gltf.geometry import transformed
from ...gltf.nodes import TO_GLTF, NodeTable
from ...rules import matrices
from ...rules.matrices import Floats
from ...rules.steps import Progress, Steps
from . import meshes
from .meshes import Packer, Vertices
from .scenery import Model, Rows, Scenery, grouped

_MERGING = Progress("Merging meshes", 0.89)


def _kind(primitive: Json) -> Hashable:
    """What primitives must have in common. Only colors come in two widths."""
    attributes = primitive["attributes"]
    return primitive["material"].digest, *(
        (name, name[0] == "C" and attributes[name].body()["type"]) for name in attributes
    )


def plan(scenery: Scenery, batches: Sequence[Rows]) -> list[Rows]:
    """The rows of each merged node. Those below an entity merge only with each other, so that they move with it."""
    is_plain = np.array(
        [*(not (each.is_see_through or "extras" in each.body) for each in scenery.models), False]
    )
    is_free = scenery.is_drawing & ~scenery.has_data & is_plain[scenery.kinds]
    for rows in batches:
        is_free[rows] = False
    if len(rows := is_free.nonzero()[0]) < 2:
        return []
    homes, stack = scenery.below_entities
    rows = rows[~matrices.sheared(stack[rows]) & ~matrices.flat(stack[rows])]
    kinds = [
        {
            (homes[row], _kind(primitive))
            for primitive in scenery.models[scenery.kinds[row]].body["primitives"]
        }
        for row in rows
    ]
    counts = Counter(kind for own in kinds for kind in own)
    rows = rows[[any(counts[kind] > 1 for kind in own) for own in kinds]]
    return grouped(rows, homes[rows])


def add(table: NodeTable, scenery: Scenery, rows: Rows, numbers: Rows, packer: Packer) -> Steps[None]:
    homes, stack = scenery.below_entities
    members: dict[Hashable, list[tuple[int, Json, Vertices]]] = {}
    for number, row in enumerate(rows.tolist()):
        model = scenery.models[scenery.kinds[row]]
        for primitive in model.body["primitives"]:
            part = _placed(primitive, model, stack[row], scenery.world_scales[row], packer)
            members.setdefault(_kind(primitive), []).append((number, primitive, part))
        yield _MERGING
    primitives = [packer.primitive([part for _, _, part in own], own[0][1]) for own in members.values()]
    about = scenery.who(rows, home := homes[rows[0]], numbers) | {
        "transforms": node_text.transforms(stack[rows]),
        "parts": [[[number, len(part.triangles)] for number, _, part in own] for own in members.values()],
    }
    mesh = Element("meshes", {"primitives": primitives}, "Merged")
    table.extend(["Merged"], [int(numbers[home])], np.eye(4)[None], [mesh], [{MERGED: about}])


def _placed(primitive: Json, model: Model, matrix: Floats, world_scale: float, packer: Packer) -> Vertices:
    def make() -> Vertices:
        own, scale = (
            packer.vertices(primitive, float(meshes.step_for(model.size, world_scale))),
            matrices.scales(matrix[None]).max(),
        )
        step, columns = meshes.step_for(model.size * scale, world_scale / scale), dict(own.columns)
        for name in primitive["attributes"].keys() & {"POSITION", "NORMAL", "TANGENT"}:
            values = accessors.values(primitive["attributes"][name]).take(own.sources, 0)
            values = transformed(name, values, TO_GLTF @ matrix @ TO_GLTF.T)
            columns[-1, name] = (
                quantizing.numbers(values, step) if name == "POSITION" else quantizing.directions(values)
            )
        return own._replace(
            columns=columns, triangles=own.triangles[:, :: -1 if np.linalg.det(matrix) < 0 else 1]
        )

    key = ("placed", model.mesh.digest, primitive["indices"].digest, matrix.tobytes(), world_scale)
    return packer.cache.get(key, make)
