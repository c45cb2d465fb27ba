"""Colliders, triggers, markers and paths."""

import bpy
import numpy as np
import pytest

from dicey_maker import api
from dicey_maker.rules import physics
from tests.support import compare, make, omi
from tests.support.make import obj
from tests.support.state import refused


def kinds(gltf):
    return [each[1:3] for each in omi.shapes(gltf)]


def assert_comes_back(gltf, export):
    for _ in range(2):
        make.new_file()
        assert api.import_scene(gltf.path).notes == ()
        before, gltf = gltf, export()
        omi.assert_same(omi.shapes(gltf), omi.shapes(before))
        compare.assert_same_triangles(gltf.triangles(), before.triangles())
    assert gltf.names == before.names


@pytest.mark.parametrize(
    ("thing", "still", "moving"),
    [
        ("cube", "box", "box"),
        ("uv_sphere", "sphere", "sphere"),
        ("cylinder", "cylinder", "cylinder"),
        ("cone", "trimesh", "convex"),
        ("monkey", "trimesh", "convex"),
    ],
)
def test_auto(thing, still, moving, export):
    for body, x in (("STATIC", 0), ("DYNAMIC", 5)):
        getattr(bpy.ops.mesh, f"primitive_{thing}_add")(location=(x, 0, 0))
        bpy.ops.dicey.set_physics(body=body)
    gltf = export()
    assert kinds(gltf) == [("collider", still), ("dynamic", moving)]
    compare.assert_shows_viewport(gltf)
    assert_comes_back(gltf, export)


def test_a_room_without_a_ceiling_is_no_box(export):
    (room := make.cube()).modifiers.new("Open", "BUILD").frame_duration = 6
    bpy.context.scene.frame_set(6)
    api.set_physics([room], "STATIC")
    assert kinds(export()) == [("collider", "trimesh")]


@pytest.mark.parametrize("seed", range(12))
def test_scaled_mirrored_nested_and_instanced(seed, export):
    """Each shape has the extent of its mesh. The turns are right angles, so that a box's is plain to see."""
    random, kit, made = np.random.default_rng(seed), make.folder("Kit", in_scene=False), [None]
    bpy.context.scene.unit_settings.scale_length = meters = random.choice([1, 0.5])

    def placing():
        scale = random.uniform(0.5, 2, 3) * random.choice([1, 1, -1], 3)
        return {"scale": scale, "rotation_euler": random.integers(4, size=3) * np.pi / 2}

    for number in range(4):
        parent = made[random.integers(len(made))]
        made.append(
            cube := make.cube(
                f"Part {number}", random.normal(size=3) * 4, into=kit, parent=parent, **placing()
            )
        )
        cube.data.transform(np.eye(4) + np.eye(4, k=-3) * random.random())
        api.set_physics(
            [cube], random.choice(["STATIC", "DYNAMIC", "KINEMATIC"]), random.choice(["AUTO", "BOX", "HULL"])
        )
    make.instance("A", kit, **placing()), make.instance("B", kit, (40, 0, 0), **placing())
    gltf, cubes = export(), compare.viewport_triangles().reshape(8, -1, 3) * meters
    compare.assert_same_vertices(gltf.triangles())
    wanted = sorted(
        np.stack([cubes.min(axis=1), cubes.max(axis=1)], 1), key=lambda each: each.round(2).tolist()
    )
    assert np.allclose([each[3] for each in omi.shapes(gltf)], wanted, atol=3e-3)
    assert_comes_back(gltf, export)


@pytest.mark.parametrize(("target", "height"), [("GLTF", 2), ("GODOT", 3)])
def test_a_capsule_lies_along_the_longest_axis(target, height, export):
    api.set_physics([make.cube(scale=(3, 1, 1))], "STATIC", "CAPSULE")
    gltf = export(target=target)
    assert gltf["extensions"]["OMI_physics_shape"]["shapes"][0]["capsule"]["height"] == height
    assert omi.shapes(gltf)[0][3][1] == pytest.approx([1.5, 0.5, 0.5])


def test_hand_made_shapes_triggers_and_empties_are_not_drawn(export):
    table, tools = make.ball("Table", (0, 0, 2)), make.folder("Collision")
    tools.hide_render = True
    top = make.cube("Top", (0, 0, 1), parent=table, hide_render=True, scale=(2, 2, 0.2))
    leg = make.thing("Leg", parent=table, empty_display_type="SPHERE", empty_display_size=0.25)
    api.set_physics([table], "DYNAMIC", mass=12)
    api.set_physics([top, leg, make.cube("Fence", (5, 0, 0), into=tools)], "STATIC")
    api.set_physics([make.cube("Alarm", (7, 0, 0), scale=(1, 2, 3)), api.add("CUBE", (9, 0, 0))], "TRIGGER")
    gltf = export()
    assert kinds(gltf) == [
        ("dynamic", "box"),
        ("dynamic", "sphere"),
        ("collider", "box"),
        *[("trigger", "box")] * 2,
    ]
    assert [node["name"] for node in gltf["nodes"] if "mesh" in node] == ["Table Mesh"]
    motion = gltf.node("Table")["extensions"][omi.BODY]["motion"]
    assert (motion["mass"], *motion["centerOfMass"]) == pytest.approx([12, 0, 0.865, 0], abs=1e-3)
    assert gltf.node("Alarm")["extensions"][omi.BODY] == {
        "trigger": {"shape": gltf.node("Alarm")["extensions"][omi.BODY]["trigger"]["shape"]}
    }
    assert_comes_back(gltf, export)


def test_a_keyed_door_and_a_character_still_play(export):
    api.set_physics([make.keyed(make.cube("Door")), make.character()[1]], "KINEMATIC")
    gltf = export()
    compare.assert_plays(gltf, (1, 5.5))
    assert kinds(gltf) == [("kinematic", "box")] * 2


def test_blenders_rigid_body_counts_where_ours_is_unset(export):
    for name in "ABC":
        api.select([make.cube(name, ("ABC".index(name) * 2, 0, 0))])
        bpy.context.view_layer.objects.active = obj(name)
        bpy.ops.rigidbody.object_add()
    api.set_physics([obj("B")], "STATIC"), api.set_physics([obj("C")], "NONE")
    assert kinds(export()) == [("dynamic", "convex"), ("collider", "box")]


def test_a_prefab_keeps_its_physics_and_a_map_is_solid(project, export):
    wall = make.cube("Wall", scale=(2, 2, 2))
    api.prefab_save([wall], "wall")
    api.set_physics([wall], "DYNAMIC")
    api.set_physics([make.cube("Hull", parent=wall, hide_render=True)], "STATIC")
    api.prefab_save([wall], "crate")
    api.delete([wall], with_children=True)
    api.build_map("#bP", prefabs={"#": "wall", "b": "crate"})
    gltf = export()
    assert sorted(kinds(gltf)) == [("collider", "box"), *[("collider", "trimesh")] * 2, ("dynamic", "box")]
    (start,) = (node for node in gltf["nodes"] if node.get("extras", {}).get("dt_marker"))
    assert ("mesh" in start, start["extras"]["dt_tags"]) == (False, ["player-start"])
    assert kinds(type(gltf)(project / "prefabs/crate.gltf")) == [("dynamic", "box")]


def test_a_marker_takes_what_it_stands_for_along(export):
    make.character(into=(kit := make.folder("Kit", in_scene=False)))
    api.set_marker([make.instance("Spawn", kit), make.cube("Flag")])
    make.cube("Pole", parent=obj("Flag"))
    assert [node["name"] for node in export()["nodes"] if "mesh" in node] == ["Pole"]


def test_paths(export):
    make.poly("Patrol", [(0, 0, 0), (1, 2, 3)]).data.splines[0].use_cyclic_u = True
    bpy.ops.curve.primitive_bezier_circle_add(radius=2)
    gltf = export()
    ring = np.array(gltf.node("BézierCircle")["extras"]["dt_path"]["points"])
    assert (gltf.node("Patrol")["extras"], gltf.notes) == (
        {"dt_path": {"points": [[0, 0, 0], [1, 3, -2]], "closed": True}},
        "",
    )
    assert (len(ring), np.linalg.norm(ring, axis=1)) == (48, pytest.approx(2, abs=2e-3))
    make.new_file()
    api.import_scene(gltf.path)
    assert (obj("Patrol").type, export()["nodes"]) == ("CURVE", gltf["nodes"])


def test_check():
    (
        api.set_physics([make.ball("Rolling")], "DYNAMIC", "MESH"),
        api.set_physics([make.thing("Nothing")], "STATIC"),
    )
    make.cube("Typo", dt_physics="solid")
    found = {(each.code, *each.objects) for each in api.check().findings}
    assert found == {("moving-mesh", "Rolling"), ("no-shape", "Nothing"), ("not-exported", "Typo")}


def test_one_setting_leaves_the_others():
    api.set_physics([make.cube("A")], "DYNAMIC", "BOX", 5), api.select([obj("A"), make.cube("B")])
    bpy.ops.dicey.set_physics(shape="HULL", only="shape")
    bpy.context.scene.dicey_fields.mass = 7.1
    assert [obj(name).get("dt_physics") for name in "AB"] == ["dynamic hull 7.1", None]
    refused("set_physics", "above 0", mass=0)


@pytest.mark.parametrize("body", physics.BODIES)
def test_settings_come_back_from_their_text(body):
    for settings in (
        physics.Physics(body, shape, mass) for shape in physics.SHAPES for mass in (1, 21, 0.25, 1e9)
    ):
        assert physics.parse(settings.text) == settings


@pytest.mark.parametrize("kind", ["trigger", "empty", "hidden", "marker"])
def test_the_child_of_what_is_not_drawn_stays_through_an_import(kind, export):
    parent = make.thing("Zone", empty_display_type="CUBE") if kind == "empty" else make.cube("Zone")
    parent.scale, parent.hide_render = (3, 3, 3), kind == "hidden"
    make.cube("Coin", parent=parent, scale=(0.1,) * 3)
    api.set_physics([parent], "STATIC" if kind in ("hidden", "marker") else "TRIGGER")
    api.set_marker([parent], kind == "marker")
    gltf = export()
    assert len(gltf.triangles()) == 12
    assert_comes_back(gltf, export)


def test_a_selected_body_brings_its_hand_made_shapes(export):
    api.set_physics([body := make.ball()], "DYNAMIC")
    api.set_physics([make.cube(parent=body, hide_render=True)], "STATIC")
    api.select([body])
    assert kinds(export(scope="SELECTION")) == [("dynamic", "box")]


@pytest.mark.parametrize("way", ["hook", "shape key"])
def test_a_deformed_path(way, export):
    route = make.poly("Route", [(0, 0, 0), (1, 0, 0)])
    if way == "hook":
        (hook := route.modifiers.new("Hook", "HOOK")).object = post = make.thing("Post")
        hook.vertex_indices_set([1])
        post.location.z = 4
    else:
        route.shape_key_add()
        (key := route.shape_key_add()).value = 1
        key.data[1].co.z = 4
    gltf = export()
    assert (gltf.node("Route")["extras"]["dt_path"]["points"], gltf.notes) == ([[0, 0, 0], [1, 4, 0]], "")
