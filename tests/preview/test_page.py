"""The preview's page, in Chromium."""

import io
import math
import os
import signal
import subprocess
import sys

import bpy
import numpy as np
import pytest
from PIL import Image

from dicey_maker import api
from dicey_maker.ui import preview_timer
from tests.support import browser, make, rendering
from tests.support.blender_program import ROOT
from tests.support.preview_page import Page

pytestmark = browser.needed
both_targets = pytest.mark.parametrize("target", ["GLTF", "WEB"])


def drawn(page):
    for _ in range(3):
        page.value("new Promise(requestAnimationFrame)")


def screen(page, folder):
    drawn(page)
    page.call("screenshot", {"path": str(path := folder / "screen.png")})
    return np.asarray(Image.open(io.BytesIO(path.read_bytes())).convert("RGB")) / 255


def click_on(page, name):
    drawn(page)
    x, y = page.value(
        f"preview.level.named({name!r}).position.project(preview.stage.camera).toArray().slice(0, 2)"
    )
    page.call("mouse.click", (x + 1) * 640 / 2, (1 - y) * 400 / 2)


@both_targets
def test_a_move_sends_no_mesh_and_no_image_and_keeps_the_camera(target, page, tmp_path):
    bpy.context.scene.dicey.target = target
    mesh = make.cube(material=make.textured(make.pattern(tmp_path / "a.png").filepath)).data
    others = [make.thing(f"Crate {n}", mesh, (n * 2, 2, 0)) for n in range(20)]
    shown = page().until("!preview.news.baking && document.getElementById('state').textContent === 'Live'")
    for step in (("move", 300, 250), ("down",), ("move", 380, 230), ("up",)):
        shown.call(f"mouse.{step[0]}", *step[1:])
    drawn(shown)
    camera, _ = shown.value("preview.stage.camera.position.toArray()"), shown.call("requests")
    api.group_move(others[3:4], (0, 0, 5))
    shown.until("preview.level.named('Crate 3').position.y === 5")
    api.tag_add(others[4:5], "loot")
    shown.until("preview.level.tagged('loot').length === 1")
    fetched = [url.rpartition("/")[2] for url in shown.call("requests") if "/pieces/" in url]
    # The JSON twice, and for the Web target the places of the one batch.
    assert len(",".join(fetched).split(",")) == (2 if target == "GLTF" else 3)
    assert shown.value("preview.stage.camera.position.toArray()") == camera
    assert shown.call("innerText", "#calls") == ("21" if target == "GLTF" else "1")
    assert shown.call("innerText", "#triangles") == "252"


def test_it_is_lit_as_in_blender_with_shadows(page, tmp_path):
    scene, paint = bpy.context.scene, make.material()
    make.node(make.surface(paint), "BsdfDiffuse", 0, (0.3, 0.2, 0.1))
    (
        make.cube("Floor", (0, 0, -0.5), paint, scale=(12, 12, 1)),
        make.cube("Slab", (0, 0, 2), paint, scale=(2, 2, 0.1)),
    )
    make.light("Sun", "SUN", rotation_euler=(0, 0.9, 0)).data.energy = 3
    scene.camera = make.thing("Camera", bpy.data.cameras.new("Camera"), (0, 0, 10))
    scene.camera.data.angle, scene.view_settings.view_transform, scene.cycles.max_bounces = (
        math.radians(45),
        "Standard",
        0,
    )
    shown = page(480, 480)
    shown.value("for (const each of document.querySelectorAll('header, footer')) each.hidden = true")
    shown.value(
        "preview.cameras.orbit.target.set(0, 0, 0), preview.stage.camera.position.set(0, 10, 1e-3),"
        "preview.cameras.orbit.update()"
    )
    pixels = screen(shown, tmp_path)[::-1].reshape(48, 10, 48, 10, 3)
    linear = np.where(pixels > 0.04045, ((pixels + 0.055) / 1.055) ** 2.4, pixels / 12.92).mean(axis=(1, 3))
    wanted = rendering.render()[..., :3]
    assert (wanted.max(axis=2) < 0.01).mean() > 0.03 and np.abs(linear - wanted).sum() < 0.05 * wanted.sum()


@both_targets
def test_walking_is_stopped_by_walls_and_sets_off_triggers(target, page):
    bpy.context.scene.dicey.target = target
    api.build_map("###\n#.#\n#.#\n#.#\n#P#")
    api.set_physics(
        [make.thing("Alarm", at=(0, 0, 1), empty_display_type="CUBE", scale=(1, 0.3, 1))], "TRIGGER"
    )
    shown = page(700, 200)
    shown.call("click", "#colliders"), shown.call("click", "[data-mode=walk]")
    assert (
        shown.value("preview.stage.overlays.children.reduce((sum, each) => sum + (each.count ?? 0), 0)") == 16
    )
    shown.call("keyboard.down", "w")
    shown.until("document.getElementById('fired').innerText.includes('Entered Alarm')").until(
        "preview.walker.feet.z < -2.6"
    )
    shown.call("waitForTimeout", 400)
    assert shown.value("preview.walker.feet.toArray()") == pytest.approx([0, 0, -2.65], abs=0.02)


def test_walking_faces_as_the_marker_does_and_climbs_stairs_but_no_ledge(page):
    api.set_marker([make.cube("Spawn", rotation_euler=(0, 0, -math.pi / 2))])
    tops = {0: 0, 2: 0.5, 2.5: 1, 3: 1.5, 6: 2.4}
    api.set_physics(
        [make.cube("Step", (x + 4, 0, top - 2), scale=(8 + 2 * (not x), 4, 4)) for x, top in tops.items()],
        "STATIC",
    )
    shown = page(700, 200)
    shown.call("click", "[data-mode=walk]"), shown.call("keyboard.down", "w")
    shown.until("preview.walker.feet.x > 5.6").call("waitForTimeout", 600)
    assert shown.value("preview.walker.feet.toArray()") == pytest.approx([5.65, 1.5, 0], abs=0.03)


@both_targets
def test_filtering_and_inspecting_with_names_as_text(target, page):
    bpy.context.scene.dicey.target, nasty = target, "<img src=x onerror=alert(1)>"
    mesh = make.cube_mesh()
    lever, door, _, _ = (
        make.thing(name, mesh, (at * 2, 0, 0), dt_tags=tag)
        for at, (name, tag) in enumerate(
            (("Lever", "lever"), (nasty, "door"), ("Wall", "wall"), ("Post", "wall"))
        )
    )
    api.behavior_add([lever], "lever", door=door, label=nasty)
    shown = page()
    click_on(shown, "Lever")
    assert shown.call("innerText", "#inspector").split("\n")[:3] == ["Lever", "lever", "lever"]
    shown.call("click", "#inspector dd button")
    assert (shown.call("innerText", "#inspector h2"), shown.value("document.images.length")) == (nasty, 0)
    shown.call("click", "#tags button:has-text('lever')")
    click_on(shown, "Wall")
    assert shown.value("document.getElementById('inspector').hidden")
    shown.call("click", "#tags button:has-text('wall')")
    click_on(shown, "Wall")
    assert shown.call("innerText", "#inspector h2") == "Wall"


def test_a_merged_object_has_its_name_and_a_walk_starts_on_the_ground(page):
    bpy.context.scene.dicey.target = "WEB"
    make.cube("Ground", (0, 0, -1), scale=(9, 9, 1))
    for name, x in (("Rock", -2), ("Tower", 2)):
        make.cube(name, (x, 0, 1)).data.vertices[0].co.x -= x / 20
    shown = page()
    drawn(shown)
    x, y, _ = shown.value(
        "preview.stage.bounds.center.clone().set(2, 1, 0).project(preview.stage.camera).toArray()"
    )
    shown.call("mouse.click", (x + 1) * 320, (1 - y) * 200)
    assert (shown.call("innerText", "#calls"), shown.call("innerText", "#inspector h2")) == (
        "1",
        "Tower (merged)",
    )
    shown.call("click", "[data-mode=walk]")
    shown.until("preview.walker.feet.y < -0.45")


def test_clips_and_behaviors_run_and_it_follows_blenders_view(page):
    make.keyed(make.cube("Lift")), api.behavior_add([make.cube("Gem", (3, 0, 0))], "rotator")
    shown = page().until(
        "preview.level.named('Lift').position.y > 0.5 && preview.level.named('Gem').object.quaternion.y > 0.1"
    )
    view = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D").spaces[0].region_3d
    shown.call("click", "[data-mode=follow]")
    view.view_location = (5, 7, 1)
    shown.until("preview.cameras.orbit.target.toArray().join() === '5,1,-7'")


def test_a_failed_export_keeps_the_scene_and_says_why(page):
    cube, _ = make.cube(), make.light("Panel", "AREA")
    shown = page()
    assert "area lights" in shown.value("document.getElementById('findings').textContent")
    cube.data.vertices[0].co.x = math.nan
    cube.data.update()
    shown.until(
        "document.getElementById('failure').innerText.includes('not a finite number') && preview.level.named('Cube')"
    )
    cube.data.vertices[0].co.x = 0
    cube.data.update()
    shown.until("document.getElementById('failure').hidden")
    make.new_file()
    assert not preview_timer.current()
    Page().until("document.getElementById('state').textContent === 'Stopped'")


@pytest.mark.parametrize("name", ["level.blend", "level.glb", "level.gltf"])
def test_the_command_serves_a_file_and_follows_it(name, tmp_path):
    def save():
        if name.endswith(".blend"):
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / name))
        else:
            api.export(tmp_path / name, target="WEB", separate_files=True)

    make.cube(material=make.textured(make.pattern(tmp_path / "a.png").filepath)), save()
    command = [sys.executable, "-m", "dicey_maker", "preview", tmp_path / name, "--no-browser"]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, text=True, env=dict(os.environ)
    ) as process:
        try:
            address = process.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            browser.open_page(address, 320, 200)
            shown = Page().until("preview.level.named('Cube').object.material.map.image.width === 16")
            make.cube("Second", dt_tags="new"), save()
            shown.until("preview.level.tagged('new').length")
        finally:
            browser.call("open", {"width": 9, "height": 9})
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
