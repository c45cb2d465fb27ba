"""Inputs of other shapes than the design's, through export, import, Check and the editing operators."""

import bpy

from dicey_maker import api
from tests.support import make

from . import scenes
from .measuring import bundled_export, chosen, first_and_next, heading, ms, row, timed, times


def _flat() -> None:
    make.new_file()
    scenes.grid(500, smooth=False)


def _ngons() -> None:
    make.new_file()
    bpy.ops.mesh.primitive_cylinder_add(vertices=64)
    bpy.context.object.modifiers.new("Row", "ARRAY").count = 2000


def _materials(**inputs: float) -> None:
    for number, each in enumerate(scenes.level(2000)):
        if number < 500:
            make.material(f"Paint {number}", Roughness=number / 500, **inputs)
        each.material_slots[0].link = "OBJECT"
        each.material_slots[0].material = bpy.data.materials[f"Paint {number % 500}"]


def _hierarchy(depth: int) -> None:
    objects = scenes.level(5000)
    for number, each in enumerate(objects):
        if number % depth if depth > 1 else number:
            each.parent, each.location = objects[number - 1 if depth > 1 else 0], (1, 0, 0)


def _many_tags() -> None:
    for number, each in enumerate(scenes.level(5000)):
        each["dt_tags"] = ", ".join(f"tag-{number + 7 * n}" for n in range(99))


def _own_properties() -> None:
    for number, each in enumerate(scenes.level(5000)):
        each["hit_points"], each["drops"] = number, {"gold": [1, number]}


def _scattered() -> None:
    (tree,) = scenes.level(1)
    make.scatter(make.cube("Forest"), tree, 100_000)


def _instances() -> None:
    scenes.level(3)
    kit = bpy.data.collections["Level"]
    bpy.context.scene.collection.children.unlink(kit)
    for number in range(5000):
        make.instance(f"Room {number}", kit, (number, 0, 0))


def _modified() -> None:
    for each in scenes.level(1000):
        each.modifiers.new("Mirror", "MIRROR").use_mirror_merge = False


CASES = {
    "500,000 flat-shaded triangles": _flat,
    "n-gons, 500,000 triangles": _ngons,
    "500 plain materials": _materials,
    "500 materials with a coat": lambda: _materials(Coat_Weight=1),
    "four 4K textures": lambda: scenes.with_4k_textures(scenes.level(100), 4),
    "5,000 objects, 100 deep": lambda: _hierarchy(100),
    "5,000 children of one": lambda: _hierarchy(1),
    "5,000 objects, 99 tags each": _many_tags,
    "5,000 objects, each with its own properties": _own_properties,
    "100,000 Geometry Nodes instances": _scattered,
    "5,000 collection instances": _instances,
    "1,000 objects with modifiers": _modified,
}


def run(*cases: str) -> None:
    dicey = bpy.ops.dicey
    heading(
        "Other shapes",
        "scene",
        "bundled",
        "first export",
        "after one move",
        "check",
        "tag all",
        "rotate all",
        "floor all",
    )
    for name in chosen(CASES, cases):
        CASES[name]()
        ours = first_and_next(3)
        # On this many instances, Blender's exporter takes minutes.
        theirs = (
            None if "Geometry Nodes" in name else timed(lambda: bundled_export(export_apply=True), runs=1)
        )
        api.select(bpy.context.scene.objects)
        actions = (dicey.check, lambda: dicey.tag_add(tags="extra"), dicey.group_rotate, dicey.snap_to_floor)
        exports = (ms(seconds) + (f", {times(theirs / seconds)}" if theirs else "") for seconds in ours)
        row(name, ms(theirs) if theirs else "-", *exports, *(ms(timed(action, runs=1)) for action in actions))
