"""Compresses the meshes of shapes, and keeps triggers aimed at their nodes."""

from functools import cache

from ...gamedata.batches import INSTANCES
from ...gamedata.physics import BODY
from ...gltf.elements import Element, Json
from ...gltf.nodes import NodeTable
from .meshes import Packer
from .scenery import Rows, model_of


def renumber_and_pack(table: NodeTable, numbers: Rows, packer: Packer) -> None:
    @cache
    def packed(shape: Element) -> Element:
        def make() -> Element:
            return shape.relinked([packer.mesh(model_of(shape.links[0]), 1)])

        packer.has_packed |= bool(shape.links)
        return packer.cache.get(("packed shape", shape.digest), make) if shape.links else shape

    def changed(fields: Json) -> Json:
        if "nodes" in fields:
            return {"nodes": numbers[fields["nodes"]].tolist()}
        return fields | {"shape": packed(fields["shape"])} if "shape" in fields else fields

    for row, properties in list(table.properties.items()):
        if body := table.extensions(row).get(BODY):
            table.set(
                row,
                extensions=table.extensions(row) | {BODY: {key: changed(own) for key, own in body.items()}},
            )
        if colliders := properties.get("extras", {}).get(INSTANCES, {}).get("colliders"):
            colliders[:] = map(changed, colliders)
