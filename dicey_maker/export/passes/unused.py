"""Leaves out the UV sets and the colors that no material reads."""

from ...gltf import accessors, materials
from ...gltf.asset import Asset
from ...gltf.elements import Element, Json
from ..run import Run


def drop(asset: Asset, run: Run) -> None:
    if run.options.drops_unused_data:
        lean = {
            mesh: run.cache.get(("lean", mesh.digest, mesh.names), lambda mesh=mesh: _lean(mesh))
            for mesh in dict.fromkeys(asset.nodes.meshes)
            if mesh
        }
        asset.nodes.meshes = list(map(lean.get, asset.nodes.meshes))


def _lean(mesh: Element) -> Element:
    body = mesh.body()
    for primitive in body["primitives"]:
        primitive["attributes"] = _read_by(primitive["material"], primitive["attributes"])
    return Element("meshes", body, mesh.name)


def _read_by(material: Element, attributes: Json) -> Json:
    kept = {name: each for name, each in attributes.items() if not name.startswith(("TEXCOORD", "COLOR"))}
    read = {use.uv_set for use in materials.texture_uses(material.body())}
    # Sets are numbered without gaps, so one that is read also stands in for those before it.
    for number in range(max(read, default=-1) + 1):
        kept[f"TEXCOORD_{number}"] = attributes[f"TEXCOORD_{number if number in read else max(read)}"]
    if (colors := attributes.get("COLOR_0")) and accessors.values(colors).min() < 1:
        kept["COLOR_0"] = colors
    return kept
