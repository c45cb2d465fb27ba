"""Simple materials: making one, and giving the selection the primary's values."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Material, Node, Object, bpy_prop_collection

from ...rules import colors
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..data import shading
from ..edits.outcome import Outcome
from ..quirks import versions
from ..storage import stored
from ..transforms.extents import SURFACE_TYPES

INPUTS = ("Base Color", "Roughness", "Metallic", "Alpha")


def shader_of(material: Material | None) -> Node | None:
    """The Principled BSDF that the material's surface comes from."""
    tree = material and versions.node_tree(material)
    shader = tree and shading.surface_shader(tree)
    return shader if shader and shader.type == "BSDF_PRINCIPLED" else None


def inputs_of(material: Material) -> bpy_prop_collection:
    """The shader's inputs, for a material that is known to have one."""
    shader: Node = shader_of(material)
    return shader.inputs


def new_material(
    name: str, srgb: Sequence[float] = (0.9, 0.9, 0.9), roughness: float = 0.6, metallic: float = 0
) -> Material:
    material = bpy.data.materials.new(name)
    material.use_backface_culling = True
    versions.ensure_node_tree(material)
    _set(material, dict(zip(INPUTS, ((*colors.to_linear(srgb), 1), roughness, metallic, 1))))
    return material


def _set(material: Material, values: dict[str, Any]) -> None:
    """An input that a texture feeds keeps its texture."""
    if shader := shader_of(material):
        for name, value in values.items():
            shader.inputs[name].default_value = value
    # These are what Solid view shows.
    material.diffuse_color = (*values["Base Color"][:3], values["Alpha"])
    material.roughness, material.metallic = values["Roughness"], values["Metallic"]


def base_color(material: Material) -> Sequence[float]:
    return inputs_of(material)["Base Color"].default_value[:3]


def set_base_color(material: Material, color: Sequence[float]) -> None:
    _set(material, _values(material) | {"Base Color": (*color, 1)})


def _values(material: Material) -> dict[str, Any]:
    values = {name: inputs_of(material)[name].default_value for name in INPUTS}
    return values | {"Base Color": values["Base Color"][:]}


def _can_take_material(obj: Object) -> bool:
    """An object can fill a slot of a linked mesh for itself, but cannot add one."""
    return bool(obj.material_slots) or not obj.data.library


def give_material(obj: Object) -> None:
    """A new material in the object's active slot."""
    stored.editable([obj])
    if obj.type not in SURFACE_TYPES:
        raise Refusal(f"{quoted(obj.name)} has no surface to paint.")
    if not _can_take_material(obj):
        raise Refusal(
            f"The mesh of {quoted(obj.name)} is linked and has no material slot. Make it local first."
        )
    if obj.data.library:
        obj.material_slots[obj.active_material_index].link = "OBJECT"
    obj.active_material = new_material(obj.name)


def apply_to(objects: Sequence[Object], source: Object) -> Outcome:
    """Copy the source's values. What is shared with other objects is copied first, so those stay as they are."""
    if not shader_of(lead := source.active_material):
        raise Refusal(f"{quoted(source.name)} has no Principled material to take the values from.")
    local, skipped = stored.editable(objects)
    surfaces = [obj for obj in local if obj.type in SURFACE_TYPES]
    painted = list(filter(_can_take_material, surfaces))
    others = set(bpy.data.objects).difference(painted)
    shared = {obj.data for obj in others} | {slot.material for obj in others for slot in obj.material_slots}
    values, repainted = _values(lead), {None: lead, lead: lead}
    for obj in painted:
        if not obj.material_slots:
            obj.data.materials.append(None)
        for slot in obj.material_slots:
            if (old := slot.material) not in repainted:
                new = old.copy() if old in shared or old.library else old
                repainted |= {old: new, new: new}
            if repainted[old] != old:
                if obj.data in shared or obj.data.library:
                    slot.link = "OBJECT"
                slot.material = repainted[old]
    for material in set(repainted.values()):
        if not material.library:
            _set(material, values)
    return Outcome(len(painted), skipped + len(surfaces) - len(painted))
