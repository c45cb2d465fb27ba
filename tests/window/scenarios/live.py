"""Live Export with real timers and real input, and exports that take long."""

import json
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
from urllib.request import ProxyHandler, build_opener

import bpy
from mathutils import Vector

from dicey_maker import api
from dicey_maker.ui import live_timer, preview_timer
from tests.support import make


def _live(hands):
    cube = api.add("CUBE")
    settings = bpy.context.scene.dicey
    settings.project_dir, settings.live_export = str(hands.folder), True
    yield from hands.look("top")
    yield from hands.take_tool()
    yield from hands.checkpoint()
    yield from hands.until(lambda: _writes() == 1)
    yield from hands.move((400, 300))
    return cube


def _writes():
    return live_timer.current().writes


def _file(hands):
    return json.loads((hands.folder / "scene.gltf").read_bytes())


def ten_quick_nudges_give_one_write(hands):
    yield from _live(hands)
    for _ in range(10):
        hands.send("RIGHT_ARROW", "PRESS")
        hands.send("RIGHT_ARROW", "RELEASE")
        yield 0.05
    assert (_writes(), live_timer.current().status.state) == (1, "PENDING")
    yield from hands.until(lambda: _writes() == 2)
    yield 1.2
    assert (_writes(), _file(hands)["nodes"][0]["translation"]) == (2, [5, 0, 0])
    yield from hands.undo()
    yield from hands.until(lambda: "translation" not in _file(hands)["nodes"][0])


def a_drag_writes_nothing_until_it_ends(hands):
    yield from _live(hands)
    grip = hands.pixel((0, 0, 0)) + Vector((60, 0))
    yield from hands.drag(grip, grip + Vector((200, 0)), release=False)
    yield 1.5
    assert _writes() == 1
    hands.send("LEFTMOUSE", "RELEASE")
    yield from hands.until(lambda: _writes() == 2)
    yield from hands.press("G")
    yield from hands.move((300, 300))
    yield 1.5
    assert _writes() == 2
    yield from hands.press("RET")
    yield from hands.until(lambda: _writes() == 3)


def playback_writes_nothing_until_it_stops(hands):
    bpy.context.scene.render.fps = 1  # Faster frames would each put the write off by themselves.
    cube = yield from _live(hands)
    with hands.override():
        bpy.ops.screen.animation_play()
    api.group_move([cube], (1, 0, 0))
    yield 1.5
    writes_while_playing = _writes()
    with hands.override():
        bpy.ops.screen.animation_cancel()
    assert writes_while_playing == 1
    yield from hands.until(lambda: _writes() == 2)
    assert _file(hands)["nodes"][0]["translation"] == [1, 0, 0]


def a_render_writes_nothing_until_it_ends(hands):
    scene = bpy.context.scene
    scene.camera = make.thing("Camera", bpy.data.cameras.new("Camera"), (0, 0, 5))
    scene.render.engine, scene.cycles.time_limit, scene.cycles.samples = "CYCLES", 4, 100_000
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.render.resolution_percentage, scene.render.threads_mode, scene.render.threads = 10, "FIXED", 1
    bpy.context.preferences.view.render_display_type = "NONE"
    cube = yield from _live(hands)
    with hands.override():
        bpy.ops.render.render("INVOKE_DEFAULT")
    yield from hands.until(lambda: bpy.app.is_job_running("RENDER"))
    api.group_move([cube], (1, 0, 0))
    yield 1.5
    while_rendering = bpy.app.is_job_running("RENDER"), _writes()
    yield from hands.until(lambda: not bpy.app.is_job_running("RENDER"), 120)
    assert while_rendering == (True, 1)
    yield from hands.until(lambda: _writes() == 2)


def an_edit_in_edit_mode_arrives_without_leaving_it(hands):
    yield from _live(hands)
    yield from hands.press("TAB")
    with hands.override():
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(0, 0, 3))
    steps = hands.undo_steps()
    yield from hands.until(lambda: _writes() == 2)
    assert max(accessor["max"][1] for accessor in _file(hands)["accessors"] if "max" in accessor) == 4
    yield 1.5
    assert (bpy.context.mode, hands.undo_steps(), live_timer.current().status.state) == (
        "EDIT_MESH",
        steps,
        "SAVED",
    )


def an_edit_in_the_custom_properties_panel_arrives(hands):
    cube = yield from _live(hands)
    cube["hit_points"] = 3
    # Blender's own panel, moved to where these hands can find it.
    own = bpy.types.OBJECT_PT_custom_props
    fields = {
        "bl_space_type": "VIEW_3D",
        "bl_region_type": "UI",
        "bl_category": "Dicey",
        "bl_label": own.bl_label,
    }
    panel = type(
        "TEST_PT_properties",
        (own.__bases__[1], bpy.types.Panel),
        fields | {"_context_path": "object", "_property_type": bpy.types.Object, "bl_options": set()},
    )
    bpy.utils.register_class(panel)
    yield from hands.open_sidebar("live_export", "export")
    field = yield from hands.find("hit_points", across=(0.55,))
    yield 1
    yield from hands.click(field)
    for key, character in (("FOUR", "4"), ("TWO", "2"), ("RET", None)):
        yield from hands.press(key, character)
    yield from hands.until(lambda: _file(hands)["nodes"][0].get("extras") == {"hit_points": 42})
    bpy.utils.unregister_class(panel)


def looking_around_leaves_the_file_the_history_and_the_unsaved_flag(hands):
    yield from _live(hands)
    yield from hands.click(hands.pixel((3, 3, 0)))
    yield from hands.click(hands.pixel((0.2, -0.3, 1)))
    yield from hands.press("NUMPAD_4")
    yield 1.2
    assert _writes() == 1
    yield from hands.press("UP_ARROW")
    bpy.ops.wm.save_as_mainfile(filepath=str(hands.folder / "level.blend"))
    assert _writes() == 2
    yield 0.3
    steps = hands.undo_steps()
    (hands.folder / "scene.gltf").unlink()
    yield from hands.until(lambda: _writes() == 3)
    assert (bpy.data.is_dirty, hands.undo_steps()) == (False, steps)
    bpy.ops.wm.open_mainfile(filepath=str(hands.folder / "level.blend"))
    yield 0.3
    bpy.data.objects["Cube"].name = "Crate"
    yield from hands.until(lambda: _file(hands)["nodes"][0]["name"] == "Crate")


def a_conflict_pauses_and_offers_a_way_out(hands):
    yield from _live(hands)
    yield from hands.open_sidebar("export", "live_export")
    theirs = json.dumps(_file(hands) | {"extras": "theirs"})
    (hands.folder / "scene.gltf").write_text(theirs)
    yield from hands.until(lambda: live_timer.current().status.state == "PAUSED")
    yield 0.3
    hands.screenshot("paused")
    yield from hands.push("import_scene", "scene.gltf", across=(0.7,))
    yield 1
    assert (len(bpy.context.scene.objects), live_timer.current().status.state) == (2, "PAUSED")
    yield from hands.push("live_overwrite")
    assert [path.read_text() for path in hands.folder.glob("scene.backup-*.gltf")] == [theirs]
    assert len(_file(hands)["nodes"]) == 2


def the_format_and_the_name_follow_each_other(hands):
    api.add("CUBE")
    with hands.override():
        bpy.ops.dicey.export("INVOKE_DEFAULT", filepath=str(hands.folder / "level.glb"))
    yield 1
    browser = bpy.context.window_manager.windows[-1]
    area = next(area for area in browser.screen.areas if area.type == "FILE_BROWSER")
    area.spaces[0].active_operator.container = ".gltf"
    with bpy.context.temp_override(window=browser, area=area):
        # This has the browser check its operator, as a click on one of the options does.
        bpy.ops.file.filenum(increment=1)
        assert area.spaces[0].params.filename == "level1.gltf"
        bpy.ops.file.execute()
    yield from hands.until((hands.folder / "level1.gltf").exists)


def a_long_export_shows_progress_and_escape_cancels_it(hands):
    make.cube(material=(paint := make.material()))
    make.node(make.shader(paint).inputs["Base Color"], "TexNoise", "Color")
    path = hands.folder / "level.glb"
    path.write_text("old")
    for cancels in (True, False):
        with hands.override():
            bpy.ops.dicey.export("INVOKE_DEFAULT", filepath=str(path))
        yield 1
        browser = bpy.context.window_manager.windows[-1]
        area = next(area for area in browser.screen.areas if area.type == "FILE_BROWSER")
        hands.screenshot("export-dialog")
        with bpy.context.temp_override(window=browser, area=area):
            bpy.ops.file.execute()
        yield from hands.until(
            lambda: hands.window.modal_operators and len(bpy.context.window_manager.windows) == 1
        )
        if cancels:
            hands.send("ESC", "PRESS")
        else:
            yield 0.1
            hands.screenshot("progress")
        yield from hands.until(lambda: not hands.window.modal_operators)
        assert path.read_bytes()[:4] == (b"old" if cancels else b"glTF")


def a_clip_is_unticked_in_the_list(hands):
    make.keyed(make.cube("Door")), make.character()
    yield from hands.open_sidebar("export", "clips")
    yield from hands.push("clip_toggle", "DoorAction")
    hands.screenshot("clips")
    assert bpy.context.scene.dicey.skipped_clips == '["DoorAction"]'


def _fetched(hands, address):
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(lambda: json.load(build_opener(ProxyHandler({})).open(address, timeout=20)))
        yield from hands.until(answer.done)
    return answer.result()


def the_preview_follows_a_nudge_and_ends_on_a_click(hands):
    api.add("CUBE")
    yield from hands.look("top")
    yield from hands.take_tool()
    yield from hands.open_sidebar("export")
    with mock.patch("webbrowser.open") as browser:
        yield from hands.push("dicey.preview(")
    address = browser.call_args.args[0]
    for wanted in (None, [0.5, 0, 0]):
        yield from hands.until(lambda: preview_timer.current().status.state == "SAVED")
        news = yield from _fetched(hands, f"{address}news/0")
        scene = yield from _fetched(hands, f"{address}pieces/{news['layout']['json']}")
        assert (scene["nodes"][0].get("translation"), news["view"]["perspective"]) == (wanted, False)
        yield from hands.move((400, 300))
        yield from hands.press("RIGHT_ARROW")
    yield from hands.push("dicey.preview_stop(", across=(0.84,))
    assert not preview_timer.current()
