"""What is written, for scenes that need no worker."""

import math

import bpy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dicey_maker import api
from dicey_maker.worker import client
from tests.support import compare, make, node, random_scene
from tests.support.gltf_file import Gltf
from tests.support.make import obj


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr(client, "call", lambda *_: pytest.fail("this left the fast path"))


def test_a_node_with_everything(export):
    crate = make.lock(
        make.cube("Crate", (1, 2, 3), dt_tags="Loot, bad tag, breakable", dt_kind="token", dt_prefab="crate")
    )
    for key, value in {
        "hp": 3,
        "weight": 1.0,
        "open": True,
        "note": '"%s"\\\n宝',
        "_mine": 1,
        "box": {"a": [1, 2]},
    }.items():
        crate[key] = value
    crate["broken"] = math.nan
    make.thing("Plain")
    bpy.context.scene.dicey.project_dir = "/home/artist/secret"
    gltf = export("out.gltf")
    own = {"hp": 3, "weight": 1.0, "open": True, "note": '"%s"\\\n宝', "box": {"a": [1, 2]}}
    assert gltf.node("Crate") == {
        "name": "Crate",
        "mesh": 0,
        "translation": [1, 3, -2],
        "extras": {"dt_tags": ["loot", "breakable"], "dt_kind": "token", "dt_locked": True} | own,
        "extensions": {"SW_prefab_instance": {"source": "crate"}},
    }
    assert [type(gltf.node("Crate")["extras"][key]) for key in ("hp", "weight", "open")] == [int, float, bool]
    assert (gltf.node("Plain"), gltf["extensionsUsed"], gltf["extensionsRequired"]) == (
        {"name": "Plain"},
        ["SW_prefab_instance"],
        [],
    )
    assert gltf["asset"]["generator"].startswith("Dicey Maker")
    assert b"secret" not in gltf.data
    assert '"bad tag"' in gltf.notes
    assert '"broken" is left out' in gltf.notes


def test_three_js_finds_the_tags(export):
    make.cube("Goblin", dt_tags="enemy, boss")
    loaded = {thing["name"]: thing for thing in node.load_in_three(export().path)}
    assert (loaded["Goblin"]["type"], loaded["Goblin"]["userData"]["dt_tags"]) == ("Mesh", ["enemy", "boss"])


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_every_vertex_lands_where_blender_shows_it(export, seed):
    make.new_file()
    random_scene.grow(np.random.default_rng(seed))
    gltf = export()
    compare.assert_shows_viewport(gltf)
    assert not any("matrix" in each for each in gltf["nodes"])


def test_what_would_not_render_is_left_out_also_inside_instances(export):
    make.cube("Excluded", into=make.folder("Off")), make.cube("Unrendered", into=make.folder("Dark"))
    bpy.context.view_layer.layer_collection.children["Off"].exclude = True
    bpy.data.collections["Dark"].hide_render = True
    make.cube("Child", parent=make.cube("Parent", (1, 0, 0), hide_render=True, dt_tags="x"))
    kit = make.folder("Kit", in_scene=False)
    (
        make.cube("Part", into=kit),
        make.cube("Collider", into=kit, hide_render=True),
        make.instance("Instance", kit),
    )
    gltf = export()
    assert gltf.names == ["Child", "Instance", "Parent", "Part"]
    assert gltf.node("Parent") == {
        "name": "Parent",
        "translation": [1, 0, 0],
        "children": [gltf.index("Child")],
    }


def test_the_eye_and_the_monitor_change_nothing(export):
    kit = make.folder("Kit", in_scene=False)
    make.cube("Part", (0, 1, 0), into=kit, rotation_euler=(1, 2, 3))
    make.cube("Child", (1, 0, 0), parent=make.instance("Instance", kit, (2, 0, 0), rotation_euler=(0, 0, 1)))
    visible = export().data
    for each in bpy.context.scene.objects:
        each.hide_set(True)
    assert export().data == visible
    for each in bpy.context.scene.objects:
        each.hide_viewport = True
    assert export().data == visible
    obj("Instance").location.x = 5
    assert export().node("Instance")["translation"] == [5, 0, 0]


def test_nested_and_linked_instances_share_meshes_and_keep_their_tags(tmp_path, export):
    inner, outer = make.folder("Inner"), make.folder("Outer")
    make.cube("Part", (1, 0, 0), into=inner, dt_tags="loot", parent=make.thing("Elsewhere", at=(0, 0, 4)))
    inner.instance_offset = (1, 2, 0)
    make.instance("Nested", inner, (0, 3, 0), into=outer, scale=(1, 2, 1), dt_tags="shelf")
    (outer,) = make.linked(tmp_path, "collections", "Outer")
    make.instance("A", outer), make.instance("B", outer, (5, 0, 0), rotation_euler=(0, 0, 1))
    gltf = export()
    compare.assert_shows_viewport(gltf)
    assert (
        sorted(each["extras"]["dt_tags"] for each in gltf["nodes"] if "extras" in each)
        == [["loot"]] * 2 + [["shelf"]] * 2
    )
    assert len(gltf["meshes"]) == 1


def test_equal_geometry_and_numbered_materials_are_stored_once(export):
    for number in range(3):
        make.cube("Rock", (number, 0, 0), make.material("Stone")).modifiers.new(
            "Smooth", "SUBSURF"
        ).render_levels = 5
    make.cube("Other", material=make.material("Marble")).modifiers.new("Smooth", "SUBSURF")
    gltf = export()
    compare.assert_shows_viewport(gltf)
    assert (
        sorted(each["name"] for each in gltf["materials"]),
        len(gltf["meshes"]),
        len(gltf["accessors"]),
    ) == (["Marble", "Stone"], 2, 4)


def test_curves_text_and_every_kind_of_instance(export):
    bpy.ops.object.text_add()
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.data.bevel_depth = 0.1
    bpy.ops.object.metaball_add(location=(0, 9, 0))
    make.scatter(make.cube("Cones", (3, 0, 0), rotation_euler=(1, 0, 0)))
    make.scatter(make.cube("Trees"), make.cube("Tree", dt_tags="tree", scale=(1, 2, 3)))
    bpy.ops.curve.primitive_bezier_curve_add(location=(0, -4, 0))
    make.scatter(bpy.context.object)
    hair = make.cube("Hairy", (0, 0, 5)).modifiers.new("Hair", "PARTICLE_SYSTEM").particle_system.settings
    hair.type, hair.count, hair.render_type, hair.instance_object = "HAIR", 4, "OBJECT", obj("Tree")
    gltf = export()
    compare.assert_shows_viewport(gltf)
    assert sum(each.get("extras") == {"dt_tags": ["tree"]} for each in gltf["nodes"]) == 1 + 3 + 4


def test_a_scattered_collection_leaves_out_what_is_disabled_in_renders(export):
    kit = make.folder("Kit", in_scene=False)
    make.cube("Tree", into=kit), make.cube("Collider", into=kit, hide_render=True), make.light(into=kit)
    make.scatter(make.cube("Forest"), kit, count=2)
    gltf = export()
    assert (gltf.names, len(gltf.lights)) == (["Forest", "Lamp", "Lamp", "Tree", "Tree"], 1)


def test_a_vertex_instancers_child_appears_only_as_instances(export):
    make.cube("Stud", parent=make.cube("Frame", instance_type="VERTS", show_instancer_for_render=False))
    assert len(export().triangles()) == 8 * 12
    obj("Stud").hide_render = True
    assert len(export().triangles()) == 0


def test_plain_materials_uv_sets_colors_and_slots_agree_with_blenders_exporter(tmp_path, export, bundled):
    painted = make.textured(
        make.png(tmp_path / "a.png", (9, 9, 9, 128)), Emission_Color=(1, 0.5, 0, 1), Emission_Strength=4
    )
    inputs, texture = make.shader(painted).inputs, painted.node_tree.nodes["Image Texture"]
    painted.node_tree.links.new(texture.outputs["Alpha"], inputs["Alpha"])
    texture.extension, texture.interpolation = "MIRROR", "Closest"
    make.feed(texture.inputs[0], "ShaderNodeUVMap", uv_map="Second")
    split = make.feed(inputs["Roughness"], "ShaderNodeSeparateColor", "Green")
    painted.node_tree.links.new(split.outputs["Blue"], inputs["Metallic"])
    make.feed(
        split.inputs[0], "ShaderNodeTexImage", image=make.pattern(tmp_path / "orm.png", space="Non-Color")
    )
    tinted = make.material("Tinted", Roughness=0.2)
    mix = make.feed(
        make.shader(tinted).inputs["Base Color"], "ShaderNodeMix", 2, data_type="RGBA", blend_type="MULTIPLY"
    )
    mix.inputs[0].default_value, mix.inputs[6].default_value = 1, (0.5, 0.2, 1, 1)
    make.feed(mix.inputs[7], "ShaderNodeVertexColor")
    mesh = make.cube(material=painted).data
    mesh.materials.append(make.material("Second"))
    mesh.polygons[2].material_index = mesh.polygons[4].material_index = 1
    mesh.uv_layers.new(name="Second").uv[3].vector = (0.3, 0.9)
    colors = make.cube("Tinted", (3, 0, 0), tinted).data.color_attributes
    colors.new("Col", "BYTE_COLOR", "CORNER").data[2].color = (0.2, 0.4, 0.6, 1)
    colors.default_color_name = "Col"
    own = make.thing("Own", mesh, (0, 3, 0)).material_slots[0]
    own.link, own.material = "OBJECT", make.material("Mine", Metallic=1, Alpha=0.5)
    compare.assert_same_look(export(), bundled())


def test_tangents_are_written_only_under_a_normal_map_and_also_for_ngons(tmp_path, export, bundled):
    bumpy = make.material("Bumpy")
    normal_map = make.feed(make.shader(bumpy).inputs["Normal"], "ShaderNodeNormalMap")
    make.feed(
        normal_map.inputs["Color"],
        "ShaderNodeTexImage",
        image=make.pattern(tmp_path / "n.png", space="Non-Color"),
    )
    make.cube("Bumpy", material=bumpy), make.cube("Flat", (3, 0, 0))
    ours, theirs = (
        [
            np.concatenate([v["POSITION"], v["TANGENT"]], axis=2)
            for _, _, v in gltf.corners()
            if "TANGENT" in v
        ]
        for gltf in (export(), bundled(export_tangents=True))
    )
    assert len(ours) == 1
    compare.assert_same_triangles(ours[0], theirs[0])
    bpy.ops.mesh.primitive_cylinder_add()
    bpy.context.object.data.materials.append(bumpy)
    ((_, _, values),) = export(scope="SELECTION").corners()
    assert np.abs((values["TANGENT"][..., :3] * values["NORMAL"]).sum(axis=2)).max() < 1e-3
    assert len(bpy.context.object.data.polygons) == 34


def test_a_texture_on_a_mesh_without_uvs_and_degenerate_faces_stay_valid(tmp_path, export):
    mesh = make.cube(material=make.textured(make.png(tmp_path / "a.png"))).data
    mesh.uv_layers.remove(mesh.uv_layers[0])
    mesh.polygons[0].material_index = 7
    for vertex in mesh.vertices:
        vertex.co.z = 0
    assert len(export().triangles()) == 12


def test_lights_and_cameras_agree_with_blenders_exporter(export, bundled):
    spot = make.light("Spot", "SPOT", at=(1, 2, 3), rotation_euler=(0.3, 0.2, 1))
    spot.data.use_custom_distance, spot.data.cutoff_distance, spot.data.color = True, 12, (1, 0.5, 0.25)
    make.light("Sun", "SUN", parent=spot), make.light("Point"), make.cube(at=(0, 1, 0), parent=spot)
    for kind in ("PERSP", "ORTHO"):
        make.thing(kind, bpy.data.cameras.new(kind), rotation_euler=(1, 0, 1)).data.type = kind
    for target, mode in (("BEVY", "SPEC"), ("SMALL_WORLD", "COMPAT")):
        ours, theirs = (
            export(target=target),
            bundled(export_lights=True, export_cameras=True, export_import_convert_lighting_mode=mode),
        )
        compare.assert_shows_viewport(ours)
        for name in ("Spot", "Sun", "PERSP"):
            assert np.allclose(
                ours.worlds()[ours.index(name)], theirs.worlds()[theirs.index(name)], atol=1e-5
            )
        for a, b in ((ours.lights, theirs.lights), (ours["cameras"], theirs["cameras"])):
            for mine, other in zip(
                *(sorted(each, key=lambda entry: entry["name"]) for each in (a, b)), strict=True
            ):
                other.pop("spot", None)
                for key, value in other.items():
                    assert mine[key] == (value if isinstance(value, str) else pytest.approx(value, rel=1e-4))


def test_the_small_world_target(export):
    shared = make.light("A", "SPOT", rotation_euler=(math.pi / 2, 0, 0)).data
    make.thing("B", shared), make.cube(dt_prefab="crate")
    api.add("AMBIENT")["dt_ambient_color"] = (0.214041, 0, 1)
    gltf = export(target="SMALL_WORLD")
    assert [light["extras"]["direction"] for light in gltf.lights] == [[0, 0, -1], [0, -1, 0]]
    assert gltf.node("Cube")["extensions"] == {
        f"{prefix}_prefab_instance": {"source": "crate"} for prefix in ("SW", "SWM")
    }
    assert gltf["asset"]["extras"] == {"schemaVersion": 2}
    ambient = {"SWM_lights_ambient": {"color": [0.5, 0, 1], "intensity": 0.4}}
    assert gltf.node("Ambient Light")["extensions"] == export().node("Ambient Light")["extensions"] == ambient


@pytest.mark.parametrize(("size", "blend", "energy"), [(math.pi, 0, -5), (0, 1, 1e30), (math.pi, 1, 0)])
def test_extreme_lights_are_valid(size, blend, energy, export):
    data = make.light(kind="SPOT").data
    data.spot_size, data.spot_blend, data.energy, data.color = size, blend, energy, (5, 1, 0)
    data.use_custom_distance, data.cutoff_distance = True, 0
    assert export().lights[0]["color"] == [1, 0.2, 0]


def test_zones(export):
    stage = api.add("STAGE", (3, 4, 0))
    stage.rotation_euler.z = 1
    zone = api.add_zone(stage, [(0.1, 0.9), (0.9, 0.9), (0.5, 0)], "Path")
    zone.location.x, zone.data.bevel_depth, zone.data.splines[0].points[2].radius = 1, 0.1, 0.5
    points = [
        {"u": 0.2, "v": 0.9, "scale": 1},
        {"u": 1, "v": 0.9, "scale": 1},
        {"u": 0.6, "v": 0, "scale": 0.5},
    ]
    assert export().node("Path") == {
        "name": "Path",
        "translation": [1, 0, 0],
        "extensions": {"SW_stage_zone": {"displayName": "Path", "points": points}},
    }
    assert zone.data.splines[0].points[2].co.z == 5.625
    zone.data.splines.clear()
    zone.data.splines.new("POLY").points.add(1)
    gltf = export()
    assert ("extensions" in gltf.node("Path"), "at least 3 points" in gltf.notes) == (False, True)


def test_what_gltf_cannot_hold_is_named(export):
    make.light("Panel", "AREA"), make.thing("Horn", bpy.data.speakers.new("Horn"))
    bpy.ops.mesh.primitive_circle_add()
    notes = export().notes
    assert all(f'"{name}"' in notes for name in ("Panel", "Horn", "Circle"))


def test_scopes(tmp_path, export):
    (
        make.cube("Lid", parent=make.cube("a/Chest", into=make.folder("Room")), dt_tags="x"),
        make.cube("CON", dt_tags="x, y"),
    )
    make.select("Lid")
    assert (export(scope="SELECTION").names, len(export(scope="SELECTION")["meshes"])) == (
        ["Lid", "a/Chest"],
        1,
    )
    assert export(tags="x, y", match_all=True).names == ["CON"]
    assert export(collection="Room").names == ["a/Chest"]
    export("kit.glb", scope="EACH_ROOT")
    assert {path.name: Gltf(path).names for path in (tmp_path / "kit").iterdir()} == {
        "_CON.glb": ["CON"],
        "a_Chest.glb": ["Lid", "a/Chest"],
    }


def test_all_containers_hold_the_same(tmp_path, export):
    make.cube(material=make.textured(make.png(tmp_path / "wood 100%.png")))
    binary = export()
    compare.assert_same_look(export("é mbedded.gltf"), binary)
    compare.assert_same_look(export("sub/a #1.GLTF", separate_files=True), binary)
    assert sorted(path.name for path in (tmp_path / "sub").rglob("*.*")) == [
        "a #1.GLTF",
        "a #1.bin",
        "wood 100%.png",
    ]


def test_other_add_ons_can_register_an_extension_and_their_settings_stay_out(export, bundled):
    def read(each, body):
        each["acme_health"] = body["points"]

    bpy.types.Object.acme_setting = bpy.props.StringProperty()
    api.register_extension(
        api.NodeExtension(
            "ACME_health", lambda each: {"points": each["acme_health"]}, read, marker="acme_health"
        )
    )
    try:
        make.cube(acme_setting="/home/artist")["acme_health"] = 7
        gltf = export()
        assert gltf.node("Cube") == {"name": "Cube", "mesh": 0, "extensions": {"ACME_health": {"points": 7}}}
        assert bundled().node("Cube")["extensions"] == gltf.node("Cube")["extensions"]
        assert api.import_scene(gltf.path).objects[0]["acme_health"] == 7
    finally:
        api.unregister_extension("ACME_health")
        del bpy.types.Object.acme_setting


@pytest.mark.parametrize("with_extras", [False, True])
def test_blenders_own_exporter_writes_the_same_tags_and_extensions(with_extras, export, bundled):
    api.behavior_add([make.lock(make.cube(dt_tags="A, dt:child", dt_kind="die", dt_prefab="crate"))], "hover")
    api.add_zone(api.add("STAGE"), [(0, 0), (1, 0), (0, 1)]).data.bevel_depth = 0.1
    api.delete([make.cube("Trashed")])
    bpy.context.scene.dicey.project_dir = "/home/artist/secret"
    ours, theirs = export(), bundled(export_extras=with_extras)
    node.assert_valid(theirs.path)
    for name in ours.names:
        assert [theirs.node(name).get(key) for key in ("extras", "extensions")] == [
            ours.node(name).get(key) for key in ("extras", "extensions")
        ]
    assert ("mesh" in theirs.node("Zone"), theirs["extensionsRequired"], b"secret" in theirs.data) == (
        False,
        [],
        False,
    )


def test_a_collection_can_have_us_as_its_exporter(tmp_path):
    make.cube("In", into=(room := make.folder("Room"))), make.cube("Out")
    bpy.context.view_layer.active_layer_collection = bpy.context.view_layer.layer_collection.children["Room"]
    bpy.ops.collection.exporter_add(name="DICEY_FH_gltf")
    room.exporters[0].export_properties.filepath = str(tmp_path / "room.glb")
    bpy.ops.collection.export_all()
    assert Gltf(tmp_path / "room.glb").names == ["In"]


def test_a_camera_that_looks_ahead_has_no_rotation(export):
    make.thing("Camera", bpy.data.cameras.new("Camera"), rotation_euler=(np.pi / 2, 0, 0))
    assert "rotation" not in export().node("Camera")
