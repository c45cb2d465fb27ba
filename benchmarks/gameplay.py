"""Colliders beside tags, and a bake beside Cycles' own."""

from itertools import count

import bpy

from dicey_maker import api
from dicey_maker.export.cache.memory import shared
from tests.support import make

from . import scenes
from .measuring import first_and_next, heading, ms, our_export, row, timed, times


def _compare(name: str, ours: float, other: str, theirs: float) -> None:
    row(name, ms(ours), f"{other}: {ms(theirs)}", times(ours / theirs))


def _colliders() -> None:
    api.select(objects := scenes.level(10_000))
    bare, dicey = first_and_next(9), bpy.ops.dicey
    tagging = timed(lambda: dicey.tag_add(tags="solid"), lambda: api.tag_remove(objects, "solid"))
    setting = timed(dicey.set_physics, lambda: api.set_physics(objects, "NONE"))
    _compare("giving 10,000 objects colliders", setting, "tagging them", tagging)
    for name, ours, theirs in zip(
        ("their first export", "their export after a move"), first_and_next(9), bare
    ):
        _compare(name, ours, "without colliders", theirs)


def _bake() -> None:
    """Each run has another noise, so that the cache on disk has nothing."""
    make.new_file()
    bpy.ops.mesh.primitive_uv_sphere_add(radius=2)
    bpy.context.object.data.materials.append(paint := make.material())
    noise = make.node(make.node(make.surface(paint), "Emission").inputs[0], "TexNoise", "Color")
    paint.node_tree.nodes.active = target = paint.node_tree.nodes.new("ShaderNodeTexImage")
    target.image, scene, scales = bpy.data.images.new("Bake", 1024, 1024), bpy.context.scene, count(2)
    scene.render.engine, scene.cycles.samples = "CYCLES", 1
    theirs = timed(lambda: bpy.ops.object.bake(type="EMIT"), runs=3)

    def change() -> None:
        noise.inputs["Scale"].default_value = next(scales)

    _compare("an export with one 1024² bake", timed(our_export, change, 3), "Cycles' bake alone", theirs)
    _compare(
        "the same, with the bake on disk", timed(our_export, shared.clear, 3), "Cycles' bake alone", theirs
    )


def run(*_cases: str) -> None:
    heading("Colliders and bakes", "action", "ours", "beside", "ratio")
    _colliders()
    _bake()
