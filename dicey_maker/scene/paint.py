"""Simple materials: making one, and giving the selection the primary's values."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Material, Node, Object, bpy_prop_collection

from ..rules import colours
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from . import shading, stored, versions
from .outcome import Outcome

INPUTS = ("Base Color", "Roughness", "Metallic", "Alpha")


def shader_of(material: Material | None) -> Node | None:
    """The Principled BSDF that the material's surface comes from."""
    tree = material and versions.node_tree(material)
    shader = tree and shading.surface_shader(tree)
    return shader if shader and shader.type == "BSDF_PRINCIPLED" else None


def inputs_of(material: Material) -> bpy_prop_collection:
    """The shader's inputs, for a material that `new_material` made."""
    shader: Node = shader_of(material)
    return shader.inputs


def new_material(
    name: str, srgb: Sequence[float] = (0.9, 0.9, 0.9), roughness: float = 0.6, metallic: float = 0
) -> Material:
    material = bpy.data.materials.new(name)
    material.use_backface_culling = True
    versions.ensure_node_tree(material)
    _set(material, dict(zip(INPUTS, ((*colours.to_linear(srgb), 1), roughness, metallic, 1))))
    return material


def _set(material: Material, values: dict[str, Any]) -> None:
    """An input that a texture feeds keeps its texture."""
    if shader := shader_of(material):
        for name, value in values.items():
            shader.inputs[name].default_value = value
    # These are what Solid view shows.
    material.diffuse_color = (*values["Base Color"][:3], values["Alpha"])
    material.roughness, material.metallic = values["Roughness"], values["Metallic"]


def give_material(obj: Object) -> None:
    """A new material in the object's active slot."""
    stored.editable([obj])
    obj.active_material = new_material(obj.name)


def apply_to(objects: Sequence[Object], source: Object) -> Outcome:
    """Copy the source's values. What is shared with other objects is copied first, so those stay as they are."""
    if not (shader := shader_of(source.active_material)):
        raise Refusal(f"{quoted(source.name)} has no Principled material to take the values from.")
    values = {name: stored.plain(shader.inputs[name].default_value) for name in INPUTS}
    values["Base Color"] = values["Base Color"][:]
    local, skipped = stored.editable(objects)
    painted = [obj for obj in local if obj.type in ("MESH", "CURVE", "SURFACE", "FONT", "META")]
    chosen = set(painted)
    others = [obj for obj in bpy.data.objects if obj not in chosen]
    shared = {obj.data for obj in others} | {slot.material for obj in others for slot in obj.material_slots}
    own: dict[Material | None, Material] = {source.active_material: source.active_material}
    for obj in painted:
        if not obj.material_slots and not obj.data.library:
            obj.data.materials.append(None)
        for slot in obj.material_slots:
            if (old := slot.material) not in own:
                own[old] = (
                    source.active_material
                    if old is None
                    else old.copy()
                    if old in shared or old.library
                    else old
                )
                _set(own[old], values)
            if own[old] != old:
                if obj.data in shared or obj.data.library:
                    slot.link = "OBJECT"
                slot.material = own[old]
                own[slot.material] = slot.material
    _set(source.active_material, values)
    return Outcome(len(painted), skipped)
