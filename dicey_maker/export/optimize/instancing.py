"""Copies of a mesh become the GPU instances of one node, which says who each of them is."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from ...gamedata.batches import INSTANCES, INSTANCING
from ...gamedata.physics import BODY
from ...gltf import node_text, quantizing
from ...gltf.asset import Asset
from ...gltf.elements import Json, to_json
from ...gltf.quantizing import Quantized
from ...rules import matrices, vertex_order
from ...rules.matrices import Floats
from ...scene.quirks.columns import numbered
from ...scene.storage import stored
from . import meshes
from .meshes import Packer
from .scenery import Rows, Scenery, grouped

# An engine sorts nodes by distance, and not instances. So fewer see-through copies than this stay nodes.
_LEAST_SEE_THROUGH = 64
# An engine tells which side of a face is the front by the node, so mirrored copies go below a mirrored one.
_MIRROR = np.diag([-1.0, 1, 1, 1])
# The coarsest step of an instance's place, turn and size, as a share of the mesh's longest side.
_SHARE = 2.0**-8


def plan(scenery: Scenery) -> list[Rows]:
    """The rows of each batch. An instance cannot shear."""
    anchors, stack = scenery.below_anchors
    rows = scenery.is_drawing.nonzero()[0]
    rows = rows[~matrices.sheared(stack[rows]) & ~matrices.flat(stack[rows])]
    kinds = scenery.kinds[rows]
    keys = (anchors[rows] * len(scenery.models) + kinds) * 2 + (matrices.determinants(stack[rows]) < 0)
    least = np.array([_LEAST_SEE_THROUGH if model.is_see_through else 2 for model in scenery.models], np.intp)
    return [_in_order(batch, scenery.table.names, stack) for batch in grouped(rows, keys, least[kinds])]


def _in_order(rows: Rows, names: list[str], stack: Floats) -> Rows:
    """Names compress best in their own order. Where they are all the same, places do."""
    is_scatter = len(set(map(names.__getitem__, rows.tolist()))) * 16 < len(rows)
    return rows[vertex_order.along_z_curve(stack[rows, :3, 3]).argsort(kind="stable")] if is_scatter else rows


def add(asset: Asset, scenery: Scenery, batches: Sequence[Rows], numbers: Rows, packer: Packer) -> None:
    if not batches:
        return
    table, (anchors, stack), every = asset.nodes, scenery.below_anchors, np.concatenate(batches)
    stack = stack[every]
    is_mirrored = matrices.determinants(stack) < 0
    stack[is_mirrored] = _MIRROR @ stack[is_mirrored]
    columns, start, describer = _columns(scenery, every, stack), 0, _Describer(scenery)
    for rows in batches:
        own, anchor, mesh = slice(start, start + len(rows)), anchors[rows[0]], scenery.table.meshes[rows[0]]
        attributes = {
            name: packer.accessor(column.take(own))
            for name, (column, is_needed) in columns.items()
            if is_needed[own].any()
        }
        name, matrix = (
            f"{scenery.models[scenery.kind_of[mesh]].mesh.name} Instances",
            _MIRROR if is_mirrored[start] else np.eye(4),
        )
        (node,) = table.extend([name], [int(numbers[anchor])], matrix[None], [mesh])
        about = scenery.who(rows, anchor, numbers) | describer.data(rows) | describer.colliders(rows)
        table.set(node, extensions={INSTANCING: {"attributes": attributes}}, extras={INSTANCES: about})
        start += len(rows)
    asset.required.add(INSTANCING)


def _columns(scenery: Scenery, rows: Rows, stack: Floats) -> dict[str, tuple[Quantized, Any]]:
    """Each attribute, and which instances need it. No rounding moves a vertex by more than half a step."""
    placed, kinds, world_scales = node_text.placements(stack), scenery.kinds[rows], scenery.world_scales[rows]
    size, reach = np.array([(model.size, max(model.reach, 1e-9)) for model in scenery.models])[kinds].T
    largest = placed.scales.max(axis=1)
    steps = meshes.step_for(size * largest, world_scales / largest, _SHARE)
    turn_steps = steps / (reach * largest)
    scale_steps = np.minimum(steps / reach, placed.scales.min(axis=1) * _SHARE)
    return {
        "TRANSLATION": (quantizing.numbers(placed.translations, steps[:, None]), np.ones(len(rows), bool)),
        "ROTATION": (quantizing.rotations(placed.rotations, turn_steps), placed.rotations[:, :3]),
        "SCALE": (quantizing.numbers(placed.scales, scale_steps[:, None]), placed.scales != 1),
    }


class _Describer:
    """Most instances carry the same as many others, so each different thing is listed once."""

    def __init__(self, scenery: Scenery) -> None:
        self._scenery, self._table = scenery, scenery.table
        self._data: dict[Hashable, tuple[str, Json]] = {None: ("{}", {})}

    def data(self, rows: Rows) -> Json:
        scenery, listed = self._scenery, rows.tolist()
        keys: list[Hashable] = list(
            zip(map(scenery.identities.__getitem__, listed), map(scenery.prefabs.get, listed))
        )
        for index in (~scenery.is_leaf[rows]).nonzero()[0].tolist():
            keys[index] = None
        samples = dict(zip(keys, listed))
        for key in samples.keys() - self._data.keys():
            source = scenery.prefabs.get(samples[key])
            body = (self._table.extras[samples[key]] or {}) | ({stored.PREFAB: source} if source else {})
            self._data[key] = to_json(body), body
        distinct = dict(map(self._data.__getitem__, samples))
        places = numbered(distinct)
        places = {key: places[self._data[key][0]] for key in samples}
        return {"data": list(distinct.values()), "index": list(map(places.__getitem__, keys))}

    def colliders(self, rows: Rows) -> Json:
        children = np.where(self._scenery.is_leaf[rows], self._scenery.colliders[rows], -1)
        if not (own := children[children >= 0].tolist()):
            return {}
        stack = self._table.local_matrices()[own].round(5) + 0.0
        shapes = [self._table.extensions(row)[BODY]["collider"]["shape"] for row in own]
        keys = [(shape.digest, matrix.tobytes()) for shape, matrix in zip(shapes, stack)]
        samples = dict(zip(keys, range(len(own))))
        children[children >= 0] = list(map(numbered(samples).__getitem__, keys))
        transforms = node_text.transforms(stack[list(samples.values())])
        listed = [{"shape": shapes[at], **transform} for at, transform in zip(samples.values(), transforms)]
        return {"colliders": listed, "collider": children.tolist()}
