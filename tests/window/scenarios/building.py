"""From a few kit pieces to an exported level, through the Build panel and the Inspector."""

import json

import bpy
import numpy as np

from dicey_maker import api


def _save_prefab(hands, obj, name):
    api.select([obj])
    yield from hands.push("prefab_save")
    yield from hands.type(name)
    yield from hands.press("RET")
    yield from hands.press("RET")


def a_level_from_prefabs_to_export(hands):
    bpy.context.scene.dicey.project_dir = str(hands.folder)
    bpy.context.scene.dicey.target = "SMALL_WORLD"
    yield from hands.look("perspective", at=(1.1, 0.4, 0))
    yield from hands.open_sidebar("build", "prefabs", "map")
    for thing, name in (("CYLINDER", "barrel"), ("CUBE", "wall")):
        yield from hands.push("dicey.add(", thing)
        assert api.primary().location[:] == (1, 0.5, 0)
        yield from _save_prefab(hands, api.primary(), name)
        yield from hands.until(lambda name=name: name in api.prefabs() and not hands.window.modal_operators)
    api.delete(bpy.context.scene.objects)
    yield from hands.push("prefab_paint", "wall", across=(0.5,))
    for x in (-2, 2):
        yield from hands.click(hands.pixel((x, 0, 0)))
    yield from hands.press("ESC")
    assert len(api.prefab_instances("wall")) == 2
    api.delete(bpy.context.scene.objects)

    yield from hands.push("legend_edit")
    for row in bpy.context.scene.dicey.legend:
        row.prefab = {"#": "wall", "b": "barrel"}.get(row.character, "")
    paste = yield from hands.find("map_from_clipboard", across=(0.7,))
    bpy.context.window_manager.clipboard = "#####\n#b.b#\n#.P.#"
    yield from hands.click(paste)
    assert (len(api.prefab_instances("wall")), len(api.tagged("barrel"))) == (9, 2)
    assert hands.undo_steps()[-1] == "Build Map from Clipboard"
    yield 0.5
    hands.screenshot("build")

    yield from hands.push("dicey.add(", "POINT")
    yield from hands.push("dicey.add(", "STAGE")
    yield from hands.push("draw_zone")
    corners = [(-3, 0.5, 0.5625), (3, 0.5, 0.5625), (1, 0.5, 4.5)]
    for corner in (*corners, corners[0]):
        yield from hands.click(hands.pixel(corner))
    assert hands.undo_steps()[-1] == "Draw Stage Zone"

    api.select(api.tagged("barrel"))
    yield from hands.open_sidebar("inspector", "behaviors")
    with hands.override():
        bpy.ops.dicey.behavior_add("INVOKE_DEFAULT", True, type="rotator")
    yield 0.4
    hands.screenshot("inspector")
    yield from hands.press("RET")
    assert [api.behaviors(obj) for obj in api.tagged("barrel")] == [
        [{"type": "rotator", "speed": [0, 1, 0]}]
    ] * 2

    api.export(hands.folder / "level.glb")
    api.export(hands.folder / "first.gltf")
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials, *bpy.data.lights])
    api.import_scene(hands.folder / "level.glb")
    api.export(hands.folder / "second.gltf")
    first, second = (
        json.loads((hands.folder / f"{name}.gltf").read_bytes())["nodes"] for name in ("first", "second")
    )
    for key in ("name", "extras", "extensions", "children"):
        assert [node.get(key) for node in first] == [node.get(key) for node in second]
    (zone,) = (node["extensions"]["SW_stage_zone"] for node in first if node["name"] == "Zone")
    assert np.allclose(
        [(p["u"], p["v"]) for p in zone["points"]], [(0.1, 0.9), (0.7, 0.9), (0.5, 0.2)], atol=0.01
    )


def overwriting_a_prefab_asks(hands):
    bpy.context.scene.dicey.project_dir = str(hands.folder)
    api.prefab_save([api.add("CUBE")], "crate")
    path = hands.folder / "prefabs" / "crate.gltf"
    before = path.read_bytes()
    yield from hands.open_sidebar("build", "prefabs")
    yield from _save_prefab(hands, api.add("CONE"), "crate")
    yield 0.3
    assert (path.read_bytes(), list(hands.window.modal_operators)) == (before, [])
    yield from hands.press("RET")
    yield from hands.until(lambda: path.read_bytes() != before)


def the_keys_can_be_changed_in_blenders_keymap_editor(hands):
    hands.area.ui_type = "PREFERENCES"
    area = next(area for area in hands.window.screen.areas if area.type == "PREFERENCES")
    with bpy.context.temp_override(window=hands.window, area=area):
        bpy.context.preferences.active_section = "KEYMAP"
        area.spaces[0].filter_text = "dicey"
    yield 0.5
    keymap = bpy.context.window_manager.keyconfigs.user.keymaps["3D View Tool: Object, Dicey"]
    (floor,) = (item for item in keymap.keymap_items if item.idname == "dicey.snap_to_floor")
    floor.type = "HOME"
    area.ui_type = "VIEW_3D"
    cube = api.add("CUBE", (0, 0, 2))
    yield from hands.take_tool()
    yield from hands.move((400, 400))
    yield from hands.press("HOME")
    assert cube.location.z == 0
    keymap.restore_to_default()


def a_behaviors_dialog_shows_mixed_values_and_leaves_them_alone(hands):
    enemies = [api.add("CUBE", (x, 0, 0)) for x in range(3)]
    for number, enemy in enumerate(enemies):
        api.behavior_add([enemy], "enemy", health=number, speed=1.5)
    before = list(map(api.behaviors, enemies))
    api.select([*enemies, newcomer := api.add("CONE")])
    bpy.context.view_layer.objects.active = enemies[2]
    yield from hands.move((500, 400))
    with hands.override():
        bpy.ops.dicey.behavior_add("INVOKE_DEFAULT", True, type="enemy")
    yield 0.4
    hands.screenshot("mixed")
    yield from hands.press("RET")
    assert (list(map(api.behaviors, enemies)), api.behaviors(newcomer)) == (before, before[2])


def physics_a_type_and_a_reference(hands):
    bpy.context.scene.dicey.project_dir = str(hands.folder)
    api.behavior_define(
        "lever",
        door=api.Field("REFERENCE"),
        seconds=api.Field("INTEGER", 2, 1, 9),
        mood=api.Field("CHOICE", choices=("stiff", "loose")),
        tint=api.Field("COLOR"),
    )
    lever, door, *others = (
        api.add(thing, (x, 0, 0)) for x, thing in zip((-5, -1, -3, 1), ("CYLINDER", "CUBE", "SPHERE", "CONE"))
    )
    api.set_physics(others[:1], "DYNAMIC"), api.set_physics(others[1:], "TRIGGER", "CAPSULE")
    api.behavior_add([lever], "lever")
    api.select([lever, door])
    bpy.context.view_layer.objects.active = lever
    yield from hands.look("perspective", 12)
    yield from hands.open_sidebar("physics", "behaviors")
    yield from hands.checkpoint()
    yield from hands.push("pick_reference", across=(0.7,))
    yield from hands.click(hands.pixel((-1, 0, 0.5)))
    assert api.behaviors(lever)[0]["door"] == door
    yield from hands.push("integer_1", across=(0.7,))
    yield from hands.press("SEVEN", "7")
    yield from hands.press("RET")
    assert (api.behaviors(lever)[0]["seconds"], api.behaviors(door)) == (7, [])
    point = yield from hands.find("set_marker", across=(0.7,))
    yield from hands.click((point[0], point[1] + 66))
    yield from hands.press("S", "s")
    assert (lever["dt_physics"], door["dt_physics"]) == ("static", "static")
    api.select([lever, *others])
    yield 0.3
    hands.screenshot("gameplay")
    name = lever.name
    for _ in range(2):
        yield from hands.undo()
    assert api.behaviors(bpy.data.objects[name])[0]["seconds"] == 2
    with hands.override():
        bpy.ops.dicey.behavior_define("INVOKE_DEFAULT", type="lever")
    yield 0.4
    hands.screenshot("type")
    yield from hands.press("ESC")
