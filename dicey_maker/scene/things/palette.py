"""Makes the things that the palette offers."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image, Material, Mesh, Object
from mathutils import Matrix

from ...rules import arrangement, shapes, stages
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...rules.stages import Stage
from ...rules.wording import quoted
from ..data import collection_tree
from ..edits import selection
from ..quirks import versions
from ..storage import stored
from . import ambient, paint, seats, zones

LIGHTS = {"POINT": 100.0, "SUN": 3.0, "SPOT": 300.0}
THINGS = (*shapes.PROFILES, "GROUP", *LIGHTS, "AMBIENT", "SEAT", "STAGE")

# A light on the floor would light nothing, so it hangs this high above its place.
LIGHT_HEIGHT = 2.0
_SMOOTH_ANGLE = math.radians(35)


def primitive(
    shape_name: str, name: str, size: Sequence[float] = (1, 1, 1), material: Material | None = None
) -> Mesh:
    shape = shapes.shape(shape_name)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((shape.vertices * size).tolist(), [], shape.faces, shade_flat=False)
    mesh.uv_layers.new(name="UVMap").uv.foreach_set("vector", shape.uvs.ravel())
    mesh.set_sharp_from_angle(angle=_SMOOTH_ANGLE)
    if material:
        mesh.materials.append(material)
    return mesh


def add(thing: str, location: Sequence[float] = (0, 0, 0)) -> Object:
    """Add one of `THINGS`, resting at the location. It becomes the selection."""
    arrangement.choice(thing, THINGS)
    name = thing.title()
    if thing == "SEAT":
        return _placed(_seat(), location)
    if thing == "STAGE":
        return add_stage(location)
    if thing in LIGHTS:
        light = bpy.data.lights.new(f"{name} Light", thing)
        light.energy = LIGHTS[thing]
        obj = bpy.data.objects.new(f"{name} Light", light)
        obj.rotation_euler = (math.radians(45), 0, math.radians(30)) if thing == "SUN" else (0, 0, 0)
    elif thing == "AMBIENT":
        ambient.make_ambient(obj := bpy.data.objects.new("Ambient Light", None))
    else:
        obj = bpy.data.objects.new(name, None if thing == "GROUP" else primitive(thing, name))
    height = LIGHT_HEIGHT if thing in (*LIGHTS, "AMBIENT") else 0
    return _placed([obj], np.add(location, (0, 0, height)).tolist())


def _placed(objects: Sequence[Object], location: Sequence[float]) -> Object:
    objects[0].location = location
    for obj in objects:
        collection_tree.active().objects.link(obj)
    selection.replace(bpy.context.view_layer, objects[:1], objects[0])
    return objects[0]


def _seat() -> list[Object]:
    """A zone and its label, under the lowest number that is free."""
    title = seats.title(number := next(seats.free_numbers()))
    mat = primitive("CUBE", "Seat", (2, 1, 0.01), paint.new_material("Seat", (0.2, 0.45, 0.8)))
    text = bpy.data.curves.new("Seat Label", "FONT")
    text.body, text.size, text.align_x, text.resolution_u = title, 0.3, "CENTER", 3
    zone, label = bpy.data.objects.new(title, mat), bpy.data.objects.new(f"{title} Label", text)
    label.parent, label.location = zone, (0, -0.4, 0.015)
    seats.mark(zone, seats.ZONE, number)
    seats.mark(label, seats.LABEL, number)
    return [zone, label]


def add_stage(location: Sequence[float] = (0, 0, 0), image_path: Path | None = None) -> Object:
    """An upright rectangle that faces -Y. With an image, it has the image's proportions."""
    image = image_path and _load(image_path)
    size = Stage(height=Stage.width * image.size[1] / image.size[0]) if image else Stage()
    material = paint.new_material("Stage", (0.25, 0.27, 0.3), roughness=1)
    if image:
        tree = versions.ensure_node_tree(material)
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image, texture.location, tree.nodes.active = image, (-300, 300), texture
        tree.links.new(texture.outputs["Color"], paint.inputs_of(material)["Base Color"])
    mesh = primitive("PLANE", "Stage", (size.width, size.height, 1), material)
    mesh.transform(Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, size.height / 2), (0, 0, 0, 1))))
    stage = bpy.data.objects.new("Stage", mesh)
    stage[stored.STAGE] = asdict(size)
    return _placed([stage], location)


def _load(path: Path) -> Image:
    try:
        image = bpy.data.images.load(str(path), check_existing=True)
    except RuntimeError as error:
        raise Refusal(f'Cannot read the image "{path}".') from error
    if not all(image.size):
        if not image.users:
            bpy.data.images.remove(image)
        raise Refusal(f'"{path.name}" is no image that Blender can read.')
    return image


def add_zone(stage: Object, uvs: Floats, name: str = "Zone") -> Object:
    """`uvs` are fractions of the stage, with v = 0 at the top."""
    if not zones.is_stage(stage):
        raise Refusal(f"{quoted(stage.name)} is no stage. Add a stage, and select it.")
    stages.check_point_count(len(uvs))
    if np.shape(uvs)[1:] != (2,) or not np.isfinite(uvs).all():
        raise Refusal("Each point of a zone is two finite numbers.")
    zone = bpy.data.objects.new(name, zones.new_curve(name, zones.stage_size(stage).from_uv(uvs)))
    zone.parent, zone.show_in_front = stage, True
    collection_tree.beside(stage).objects.link(zone)
    selection.replace(bpy.context.view_layer, [zone], zone)
    return zone
