"""Our module plays a level in three.js, with Rapier, and lights it as Blender does."""

import json
import re
import subprocess
from pathlib import Path

import bpy
import pytest

from dicey_maker import api
from dicey_maker.rules.behaviors import BUILT_IN
from tests.support import browser, make, rendering
from tests.support.make import node

TESTS = Path(__file__).parents[1]
ops = bpy.ops.dicey


@pytest.mark.parametrize("target", ["GLTF", "WEB"])
def test_a_dungeon_can_be_played(target, project, export):
    bpy.data.texts.new("Map").write("#######\n#P....#\n#.E...#\n#######")
    ops.map_from_text(text="Map")
    make.thing("Alarm", at=(0, 1, 1), empty_display_type="CUBE", scale=(0.5, 1, 1))
    make.cube("Crate", (2, -1, 3), scale=(0.8, 0.8, -0.6)), make.cube("Door.001", (0, 9, 0))
    for name, settings in (("Alarm", {"body": "TRIGGER"}), ("Crate", {"body": "DYNAMIC", "mass": 12})):
        make.select(name)
        ops.set_physics(**settings)
    api.behavior_define("lever", door=api.Field("REFERENCE"))
    api.select([make.cube("Lever", (0, 7, 0))])
    ops.behavior_add(type="lever")
    api.behavior_add([make.obj("Lever")], "lever", door=make.obj("Door.001"))
    api.behavior_add(
        api.tagged("enemy"), "enemy", path=make.poly("Patrol", [(0, 0, 0), (1, 2, 0)], (0, 0, 1))
    )
    for name in BUILT_IN:
        thing = make.light(name) if name == "flicker" else make.thing(name, at=(0, 0, 9))
        api.behavior_add([thing], name, **({"maxStableTime": 2} if name == "flicker" else {}))
        api.tag_add([thing], "lively")
    ops.copy_loaders()
    (project / "node_modules").symlink_to(TESTS / "node_modules")
    (project / "package.json").write_text('{"type": "module"}')
    command = ["node", TESTS / "support/play.mjs", project / "dicey/dicey.js", export(target=target).path]
    found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    assert list(found["walker"].values()) == pytest.approx([4.7, 0.8, -1], abs=0.03)
    assert (found["touched"], found["triggered"]) == (["floor", "wall"], [["Alarm", True], ["Alarm", False]])
    assert (found["door"], found["patrol"]) == ("Door.001", [[0, 1, 0], [1, 1, -2]])
    assert [*found["crate"][0], found["crate"][1]] == pytest.approx([2, 0.3, 1, 12], abs=0.03)
    assert {name for name, count in found["states"].items() if count > 1} == BUILT_IN.keys() - {"look_at"}
    assert found["facing"] == pytest.approx([0, -1, 0], abs=1e-3)


@browser.needed
@pytest.mark.parametrize("is_varied", [False, True])
def test_the_world_lights_it_as_in_cycles(is_varied, export):
    scene = bpy.context.scene
    scene.world, scene.render.resolution_x = make.world_of((0.3, 0.5, 0.8)), scene.render.resolution_y
    if is_varied:
        color = scene.world.node_tree.nodes["Background"].inputs["Color"]
        node(
            color,
            "VectorMath",
            0,
            lambda s: node(s, "TexCoord", "Generated"),
            (0.4,) * 3,
            (0.5,) * 3,
            operation="MULTIPLY_ADD",
        )
    node(make.surface(paint := make.material()), "BsdfDiffuse", 0, (0.7, 0.7, 0.7))
    make.ball(material=paint)
    scene.camera = make.thing(
        "Camera", bpy.data.cameras.new("Camera"), (0, -1.3, 0), rotation_euler=(1.571, 0, 0)
    )
    drawn, _ = browser.draw(export().path, with_module=True)
    assert rendering.difference(rendering.render(), drawn) < 0.04


def test_the_loaders_are_copied_and_an_edited_one_is_kept(project):
    _, declarations, module = api.copy_loaders()
    exported = [
        re.findall(r"^export (?:class|const) (\w+)", path.read_text(), re.MULTILINE)
        for path in (declarations, module)
    ]
    assert exported[0] == exported[1]
    module.write_text("mine")
    api.copy_loaders()
    assert [path.read_text() for path in module.parent.glob("*.bak")] == ["mine"]
