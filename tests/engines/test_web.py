"""A file of the Web target in Chromium."""

import bpy
import numpy as np
import pytest

from tests.support import browser, make

pytestmark = browser.needed


@pytest.fixture
def yard(tmp_path):
    """Textured copies that are turned, mirrored and sheared, and some meshes to merge."""
    paint, random = make.textured(make.pattern(tmp_path / "paint.png").filepath), np.random.default_rng(3)
    paint.use_backface_culling = True
    bpy.ops.mesh.primitive_monkey_add(size=1.5, location=(0, 0, 9))
    (mesh := bpy.context.object.data).materials.append(paint)
    shelf = make.thing("Shelf", dt_tags="shelf")
    for number in range(16):
        each = make.thing(
            f"Head.{number:03}", mesh, (number % 4 * 2 - 3, number // 4 * 2 - 3, 0), dt_tags="head"
        )
        each.rotation_euler, each.scale = random.normal(size=3) * 0.5, random.choice([1, 0.8, -1], 3)
        each.parent = shelf if number < 4 else None
    make.obj("Head.015").parent = make.thing("Stretch", scale=(1.2, 1, 1))
    for number in range(3):
        make.ball(f"Ball {number}", (number * 2 - 2, 5, 0), paint).data.vertices[0].co.z += number / 9
    make.obj("Ball 1").scale.x = -1
    make.light("Sun", "SUN", rotation_euler=(0.5, 0.3, 0)).data.energy = 3
    scene = bpy.context.scene
    scene.render.resolution_x = scene.render.resolution_y
    make.thing("Camera", bpy.data.cameras.new("Camera"), (0, 1, 8)).data.lens = 25


def test_three_draws_the_same_picture_in_fewer_calls(yard, export):
    (web, few), (plain, many) = (browser.draw(export(target=target).path, 256) for target in ("WEB", "GLTF"))
    assert (few, many) == (4, 20)
    assert np.abs(web - plain).sum() < 0.01 * plain[..., :3].sum()


@pytest.mark.parametrize("engine", ["babylon", "playcanvas"])
def test_other_engines_load_it(engine, yard, export):
    web = export(target="WEB")
    found = browser.run("engines", engine, web.path)
    points = np.concatenate([values["POSITION"] for _, _, values in export("plain.glb").corners()]).reshape(
        -1, 3
    )
    assert (found["calls"], found["texture"]) == (4, 16)
    assert np.allclose(found["bounds"], [points.min(axis=0), points.max(axis=0)], atol=3e-3)


HANDLE = """async (url) => {
  const level = await load(url);
  const scene = new THREE.Scene().add(level.scene);
  const at = (x, z) => {
    scene.updateMatrixWorld();
    const ray = new THREE.Raycaster(new THREE.Vector3(x, 5, z), new THREE.Vector3(0, -1, 0));
    const isShown = (object) => !object || (object.visible && isShown(object.parent));
    return level.entityOf(ray.intersectObject(scene).find((hit) => isShown(hit.object)))?.name ?? null;
  };
  const seen = [level.tagged("head").length, level.named("Head.005").position.toArray().map(Math.round)];
  seen.push(at(-1, 1), at(-3, 3));
  level.named("Head.005").object.position.x += 50;
  seen.push(at(-1, 1), at(49, 1));
  level.named("Head.005").object.visible = false;
  seen.push(at(49, 1));
  level.named("Head.005").object.visible = true;
  level.named("Shelf").object.position.z += 20;
  seen.push(at(49, 1), at(-3, 3), at(-3, 23));
  level.named("Shelf").object.removeFromParent();
  return [...seen, at(-3, 23)];
}"""


@pytest.mark.parametrize("target", ["GLTF", "WEB"])
def test_an_instance_is_an_entity_like_any_other(target, yard, export):
    five, first = "Head.005", "Head.000"
    found = browser.run("draw", HANDLE, export(target=target).path)
    assert found == [16, [-1, 0, 1], five, first, None, five, None, five, None, first, None]
