"""The demo: a small lit dungeon on a game table, made the way an artist would make it."""

import math
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Material, Object
from mathutils import Vector

from . import api
from .gamedata import path
from .library.prefabs import catalog, saving
from .rules import steps
from .rules.refusal import Refusal
from .scene.quirks import versions
from .scene.storage.settings import settings_of
from .scene.things import paint, palette

MAP = """
#########
#l..#b.l#
#.E.+..I#
#b..#.~~#
##.###.##
#l....E.#
#..P...l#
 ...b...
"""
KIT = {"#": "wall", ".": "tiles", "b": "barrel", "l": "brazier", "P": "hero", "E": "goblin", "I": "gem"}

Triple = Sequence[float]


def _part(
    shape: str, name: str, size: Triple, material: Material, at: Triple = (0, 0, 0), on: Object | None = None
) -> Object:
    obj = bpy.data.objects.new(name, palette.primitive(shape, name, size, material))
    obj.location, obj.parent = at, on
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _glowing(name: str, srgb: Triple, strength: float) -> Material:
    material = paint.new_material(name, srgb)
    inputs = paint.inputs_of(material)
    inputs["Emission Color"].default_value = inputs["Base Color"].default_value
    inputs["Emission Strength"].default_value = strength
    return material


def _masonry() -> dict[str, Object]:
    stone, dark = (
        paint.new_material("Stone", (0.5, 0.5, 0.55), 0.9),
        paint.new_material("Mortar", (0.3, 0.3, 0.35), 0.9),
    )
    wall, tiles = _part("CUBE", "Wall", (2, 2, 1.1), dark), _part("CUBE", "Tiles", (2, 2, 0.02), dark)
    _part("CUBE", "Coping", (1.84, 1.84, 0.2), stone, (0, 0, 1.1), wall)
    flag = paint.new_material("Flagstone", (0.62, 0.57, 0.5), 0.8)
    for x, y in ((-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)):
        _part("CUBE", "Flagstone", (0.92, 0.92, 0.03), flag, (x, y, 0), tiles)
    return {"wall": wall, "tiles": tiles}


def _props() -> dict[str, Object]:
    iron = paint.new_material("Iron", (0.25, 0.25, 0.28), 0.4, 1)
    barrel = _part("CYLINDER", "Barrel", (0.9, 0.9, 1.1), paint.new_material("Oak", (0.6, 0.38, 0.2)))
    for height in (0.2, 0.8):
        _part("CYLINDER", "Hoop", (0.94, 0.94, 0.1), iron, (0, 0, height), barrel)
    api.tag_add([barrel], "breakable")
    api.set_physics([barrel], "DYNAMIC", mass=30)
    brazier = _part("CONE", "Brazier", (0.6, 0.6, 0.9), iron)
    _part("TORUS", "Bowl", (0.7, 0.7, 0.7), iron, (0, 0, 0.7), brazier)
    _part("CONE", "Flame", (0.4, 0.4, 0.55), _glowing("Fire", (1, 0.55, 0.15), 4), (0, 0, 0.8), brazier)
    light = api.add("POINT")
    light.parent, light.location.z, light.data.color, light.data.energy = brazier, 1.6, (1, 0.5, 0.18), 170
    api.behavior_add([light], "flicker")
    gem = _part("PYRAMID", "Gem", (0.7, 0.7, 0.9), _glowing("Gold", (1, 0.8, 0.2), 1.5))
    api.behavior_add([gem], "rotator")
    return {"barrel": barrel, "brazier": brazier, "gem": gem}


def _pawn(name: str, srgb: Triple) -> Object:
    material = paint.new_material(name, srgb, 0.3)
    pawn = _part("CONE", name, (1, 1, 1.4), material)
    _part("SPHERE", f"{name} Head", (0.6, 0.6, 0.6), material, (0, 0, 1), pawn)
    api.set_kind([pawn], "token")
    return pawn


def _table() -> None:
    """The board, two seats, dice, and a backdrop with a zone on it."""
    board = _part(
        "CUBE", "Board", (24, 23, 0.6), paint.new_material("Felt", (0.1, 0.25, 0.22), 1), (0, -1, -0.63)
    )
    api.set_kind([board], "board")
    api.group_lock([board])
    for side in (-3, 3):
        api.add("SEAT", (side, -10.5, -0.03)).scale = (2, 2, 2)
    ivory, ink = (
        paint.new_material("Ivory", (0.95, 0.92, 0.85), 0.3),
        paint.new_material("Ink", (0.1, 0.1, 0.1)),
    )
    for number, (x, y) in enumerate(((7.5, -10.6), (9.2, -9.7)), 3):
        die = _part("CUBE", "Die", (1, 1, 1), ivory, (x, y, -0.03))
        for pip in range(number):
            angle = math.tau * (pip + 0.5) / number
            _part(
                "CYLINDER",
                "Pip",
                (0.2, 0.2, 0.01),
                ink,
                (0.32 * math.cos(angle), 0.32 * math.sin(angle), 1),
                die,
            )
        die.rotation_euler.z = number
        api.set_kind([die], "die")
        api.tag_add([die], "loot-roll")
    stage = api.add("STAGE", (0, 9, 0))
    stage.scale = (1.2, 1, 0.6)
    paint.inputs_of(stage.active_material)["Base Color"].default_value = (0.25, 0.05, 0.04, 1)
    api.add_zone(stage, [(0.1, 0.95), (0.9, 0.95), (0.7, 0.5), (0.3, 0.5)], "Walkway")


def _gameplay() -> None:
    """A lever opens the door, goblins walk a path, a trigger guards the gem, and the player has a place to start."""
    api.behavior_define("lever", door=api.Field("REFERENCE"), seconds=api.Field("NUMBER", 1.5, minimum=0))
    api.behavior_define(
        "enemy",
        health=api.Field("INTEGER", 10, minimum=1),
        mood=api.Field("CHOICE", choices=("patrol", "guard", "chase")),
        path=api.Field("REFERENCE"),
    )
    oak = paint.new_material("Planks", (0.5, 0.3, 0.15))
    door, lever = (
        _part("CUBE", "Door", (0.3, 2, 1.2), oak, (0, 3, 0)),
        _part("CYLINDER", "Lever", (0.15, 0.15, 0.9), oak, (-1.6, 1, 0)),
    )
    api.set_physics([door], "KINEMATIC")
    api.behavior_add([lever], "lever", door=door)
    points = [[x, 0.1, -y] for x, y in ((-4, 3), (-4, -3), (4, -3))]
    bpy.context.scene.collection.objects.link(patrol := path.read("Patrol", {"points": points}))
    api.behavior_add(api.tagged("enemy"), "enemy", path=patrol)
    alarm, spawn = (
        bpy.data.objects.new("Alarm", None),
        _part("PYRAMID", "Spawn", (0.3, 0.3, 0.3), oak, (0, -5, 0.05)),
    )
    bpy.context.scene.collection.objects.link(alarm)
    alarm.empty_display_type, alarm.location = "CUBE", (6, 3, 1)
    api.set_physics([alarm], "TRIGGER")
    api.set_marker([spawn])
    api.tag_add([spawn], "spawn")


def _light_and_frame() -> None:
    scene = bpy.context.scene
    api.add("AMBIENT", (-10, -9, 0))
    moon = api.add("SUN", (-10, -10, 2))
    moon.data.energy, moon.data.color = 1.5, (0.6, 0.7, 1)
    scene.world = bpy.data.worlds.new("Night")
    versions.ensure_node_tree(scene.world).nodes["Background"].inputs["Color"].default_value = (
        0.02,
        0.025,
        0.04,
        1,
    )
    scene.camera = camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(camera)
    camera.location = (14, -29, 24)
    camera.rotation_euler = (camera.location - Vector((1, -2.8, 0))).to_track_quat("Z", "Y").to_euler()
    camera.data.lens = 38


def build(folder: Path) -> None:
    """Build it in the current scene, with `folder` as its project folder."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "dungeon.txt").write_text(MAP.lstrip("\n"), encoding="utf-8")
    except OSError as error:
        raise Refusal(f'Cannot write to "{folder}": {error.strerror}.') from error
    scene = bpy.context.scene
    settings_of(scene).project_dir = str(folder)
    pieces = (
        _masonry()
        | _props()
        | {"hero": _pawn("Hero", (0.2, 0.45, 1)), "goblin": _pawn("Goblin", (0.85, 0.15, 0.12))}
    )
    steps.finish(saving.save({catalog.checked(folder, name): [root] for name, root in pieces.items()}))
    api.delete(pieces.values(), with_children=True)
    api.trash_empty()
    api.build_map(MAP, "Dungeon", prefabs=KIT)
    _gameplay()
    _table()
    _light_and_frame()
    api.select([])
    # Beside the .blend, wherever that is moved.
    settings_of(scene).project_dir = "//"
