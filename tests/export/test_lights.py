"""Lights, the world and units: the game is lit as Blender is, and as large."""

import math

import bpy
import numpy as np
import pytest

from dicey_maker import api
from dicey_maker.scene.data import images
from tests.support import browser, make, rendering
from tests.support.make import node, obj


def lit_floor(kind, meters=1):
    bpy.context.scene.unit_settings.scale_length = meters
    bpy.ops.mesh.primitive_plane_add(size=20)
    bpy.context.object.data.materials.append(paint := make.material())
    node(make.surface(paint), "BsdfDiffuse", 0, (0.7, 0.5, 0.3))
    camera = bpy.context.scene.camera = make.thing("Camera", bpy.data.cameras.new("Camera"), (0, 0, 6))
    camera.data.type, camera.data.ortho_scale = "ORTHO", 5
    bpy.context.scene.render.resolution_x = bpy.context.scene.render.resolution_y
    light = make.light("Lamp", kind, at=(0.3, 0, 3), rotation_euler=(0.15, 0, 0)).data
    light.energy, light.color = {"SUN": 2, "AREA": 60}.get(kind, 200), (1, 0.9, 0.7)
    if kind == "SPOT":
        light.spot_size, light.spot_blend = 1.2, 0.4
    return light


@browser.needed
@pytest.mark.parametrize(
    ("kind", "meters"), [("POINT", 1), ("SPOT", 1), ("SUN", 1), ("AREA", 1), ("POINT", 0.1)]
)
def test_plain_three_draws_what_cycles_renders(kind, meters, export):
    lit_floor(kind, meters)
    drawn, _ = browser.draw(export().path)
    drawn[..., 3] = (rendered := rendering.render())[..., 3]
    assert rendering.difference(rendered, drawn) < 0.04


@pytest.mark.parametrize(
    ("target", "factor", "has_range"),
    [("GLTF", 1, False), ("WEB", 1, False), ("GODOT", 1, True), ("BEVY", 683, False)],
)
def test_each_targets_lights_come_back_as_they_were(target, factor, has_range, export):
    lit_floor("SPOT")
    gltf = export(target=target)
    (light,) = gltf.lights
    assert (light["intensity"], "range" in light) == (
        pytest.approx(200 / 4 / math.pi * factor, rel=1e-5),
        has_range,
    )
    make.new_file()
    api.import_scene(gltf.path)
    assert (obj("Lamp").data.energy, obj("Lamp").data.spot_blend) == pytest.approx((200, 0.4), rel=1e-4)


def test_a_light_in_candela_from_another_exporter(bundled):
    lit_floor("POINT")
    path = bundled(export_lights=True).path
    make.new_file()
    api.import_scene(path)
    assert obj("Lamp").data.energy == pytest.approx(200, rel=1e-4)


def test_lengths_are_meters_and_come_back_as_they_were(export):
    lit_floor("POINT", 0.01)
    make.keyed(make.cube(at=(100, 0, 0)), (100, 0, 200))
    gltf = export()
    assert gltf.worlds(gltf.posed(gltf["animations"], 1))[gltf.index("Cube")][:3, 3] == pytest.approx(
        [1, 2, 0]
    )
    make.new_file()
    bpy.context.scene.unit_settings.scale_length = 0.01
    api.import_scene(gltf.path)
    found = (*obj("Plane").dimensions.xy, obj("Lamp").data.energy, obj("Camera").data.ortho_scale)
    assert found == pytest.approx((20, 20, 200, 5), rel=1e-3)


def test_the_worlds_color(export):
    bpy.context.scene.world = make.world_of((0.2, 0.3, 0.4), 2)
    make.cube()
    gltf, small = export(), export("small.glb", target="SMALL_WORLD")
    assert gltf["scenes"][0]["extras"] == {"dt_world": {"color": [0.4, 0.6, 0.8]}}
    (ambient,) = small.node("World")["extensions"].values()
    assert (ambient["intensity"], ambient["color"][2]) == (0.8, 1)


def sky():
    """Bright toward Blender's +X, and dark toward -X."""
    world = bpy.context.scene.world = make.world_of((0, 0, 0))
    direction = lambda s: node(s, "SeparateXYZ", 0, lambda s: node(s, "TexCoord", "Generated"))  # noqa: E731
    node(world.node_tree.nodes["Background"].inputs["Color"], "MapRange", 0, direction, -1, 1, 0, 2)


def test_a_world_that_varies_is_a_panorama(export, tmp_path):
    sky(), make.cube()
    gltf = export(max_texture=64)
    body = gltf["scenes"][0]["extras"]["dt_world"]
    (path := tmp_path / "sky.hdr").write_bytes(gltf.view(body["environment"]["bufferView"]))
    row = np.reshape(bpy.data.images.load(str(path)).pixels[:], (32, 64, 4))[16, :, 0]
    assert (*body["color"], row[32], row[16], row[0]) == pytest.approx((1, 1, 1, 2, 1, 0), abs=0.07)


@pytest.mark.parametrize("target", ["GLTF", "WEB"])
def test_a_panorama_comes_back_to_a_scene_without_a_world(target, export):
    def row(gltf):
        view = gltf.view(gltf["scenes"][0]["extras"]["dt_world"]["environment"]["bufferView"])
        return np.reshape(images.packed("Sky", bytes(view)).pixels[:], (32, 64, 4))[16, ::8, 0]

    sky(), make.cube()
    first = export(max_texture=64, target=target)
    make.new_file()
    bpy.context.scene.world = None
    api.import_scene(first.path)
    assert row(export("again.glb", max_texture=64)) == pytest.approx(row(first), abs=0.05)


def test_a_light_without_shadows_says_so_and_comes_back(export):
    make.light("Fill").data.use_shadow = False
    make.light("Key")
    gltf = export()
    assert [light.get("extras") for light in gltf.lights] == [{"dt_shadow": False}, None]
    make.new_file()
    api.import_scene(gltf.path)
    assert [(light.use_shadow, "dt_shadow" in light) for light in bpy.data.lights] == [
        (False, False),
        (True, False),
    ]
