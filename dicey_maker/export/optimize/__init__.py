"""The Web target: few draw calls and a small file, in which each object is still known."""

from ...gltf import meshopt, quantizing
from ...gltf.asset import Asset
from ...gltf.elements import Element
from ...rules.steps import Progress, Steps
from ..run import Run
from . import clips, instancing, merging, physics, textures
from .meshes import Packer
from .scenery import Scenery

_OPTIMIZING = Progress("Compressing", 0.88)


def optimize(asset: Asset, run: Run) -> Steps[None]:
    scenery = Scenery(asset.nodes, run.cache)
    materials = yield from textures.as_webp(asset, scenery.materials(), run)
    packer, batches = Packer(materials, run.cache), instancing.plan(scenery)
    groups = merging.plan(scenery, batches)
    asset.plain_nodes, (asset.nodes, numbers) = asset.nodes, scenery.without(batches, groups)
    yield _OPTIMIZING

    table, packed = asset.nodes, dict[int, Element]()
    instancing.add(asset, scenery, batches, numbers, packer)
    for kind in sorted({scenery.kind_of[mesh] for mesh in table.meshes if mesh}):
        packed[kind] = packer.mesh(scenery.models[kind], scenery.largest_scales[kind])
        yield _OPTIMIZING
    table.meshes = [mesh and packed[scenery.kind_of[mesh]] for mesh in table.meshes]
    for rows in groups:
        yield from merging.add(table, scenery, rows, numbers, packer)
    physics.renumber_and_pack(table, numbers, packer)
    yield from clips.renumber_and_pack(asset, numbers, materials, run.cache)

    meshes = list(filter(None, dict.fromkeys(table.meshes)))
    by_use = sorted(
        (link for mesh in meshes for link in mesh.links if link.kind == "accessors"), key=quantizing.type_of
    )
    asset.leading = [accessor.links[0] for accessor in by_use]
    if meshes:
        asset.required.add(quantizing.EXTENSION)
    if meshes or packer.has_packed or any(each.kind == "animations" for each in asset.loose):
        asset.required.add(meshopt.EXTENSION)
