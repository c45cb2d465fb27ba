"""What goes through the background Blender."""

import bpy
import numpy as np
import pytest

from dicey_maker.worker import client
from tests.support import compare, make
from tests.support.make import obj


@pytest.mark.parametrize("hide", ["object", "collection"])
def test_disabled_objects_are_evaluated_after_reopening(hide, tmp_path, export):
    room = make.folder("Room")
    make.cube("Rock", (1, 2, 3), make.material(), into=room).modifiers.new("Smooth", "SUBSURF")
    make.cube("Follower", into=room).constraints.new("COPY_LOCATION").target = obj("Rock")
    make.scatter(make.cube("Cones", into=room))
    visible = export().data
    for block in room.objects if hide == "object" else [room]:
        block.hide_viewport = True
    make.reopen(tmp_path / "level.blend")
    assert export().data == visible


def test_geometry_nodes_instances_that_are_eye_hidden_or_inside_an_instance(export):
    make.scatter(make.cube("Trees", (0, 4, 0)), make.cube("Tree", dt_tags="tree"))
    make.scatter(make.cube("Cones", into=(kit := make.folder("Kit", in_scene=False))))
    make.instance("Instance", kit, (5, 0, 0))
    visible = export()
    compare.assert_shows_viewport(visible)
    obj("Trees").hide_set(True)
    assert export().data == visible.data


@pytest.mark.parametrize("source", ["file", "packed", "generated"])
def test_unsaved_paint_arrives(source, tmp_path, export):
    coated = make.textured(make.png(tmp_path / "a.png"), Coat_Weight=1)
    texture = coated.node_tree.nodes["Image Texture"]
    if source == "generated":
        texture.image = bpy.data.images.new("Canvas", 4, 4)
    elif source == "packed":
        texture.image.pack()
    make.cube(material=coated)
    for color in ((0, 1, 0, 1), (0, 0, 1, 1)):
        texture.image.pixels = color * 16
        gltf = export()
        assert (gltf.pixels(0) == np.array(color) * 255).all()
    assert (texture.image.is_dirty, "KHR_materials_clearcoat" in gltf["extensionsUsed"]) == (True, True)


def test_a_missing_texture_is_named_each_time(tmp_path, export):
    make.cube("B", material=make.textured(make.png(tmp_path / "gone.png")))
    (tmp_path / "gone.png").unlink()
    for gltf in (export(), export()):
        assert '"gone.png" is missing' in gltf.notes


def test_moving_the_rest_of_the_level_does_not_start_the_worker(export, monkeypatch):
    make.character(), make.cube("Crate", material=make.material(Coat_Weight=1))
    make.cube("Hidden", hide_viewport=True).modifiers.new("Smooth", "SUBSURF")
    export()
    monkeypatch.setattr(client, "call", lambda *_: pytest.fail("the worker ran again"))
    obj("Crate").location.x = 2
    make.select("Hero", "Crate")
    assert export().node("Crate")["translation"] == [2, 0, 0]


def test_editing_a_bone_reaches_the_file(export):
    rig, _ = make.character()
    export()
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["Upper"].roll = 1
    bpy.ops.object.mode_set(mode="OBJECT")
    compare.assert_shows_viewport(export())


@pytest.mark.parametrize("hidden", ["Kit", "Tree", "Frame", "Stud", "Mball.001", "Mball"])
def test_hiding_what_an_object_is_made_from_changes_nothing(hidden, export):
    kit = make.folder("Kit", in_scene=False)
    (
        make.cube("Tree", into=kit),
        make.cube("Bush", (0, 2, 0), into=kit),
        make.scatter(make.cube("Forest"), kit),
    )
    make.cube("Stud", parent=make.cube("Frame", (5, 0, 0), instance_type="VERTS"))
    for x in (9, 10):
        bpy.ops.object.metaball_add(location=(x, 0, 0))
    visible = export().triangles()
    if hidden == "Frame":
        obj(hidden).hide_set(True)
    else:
        (bpy.data.objects.get(hidden) or kit).hide_viewport = True
    compare.assert_same_triangles(export().triangles(), visible)


def test_a_deformed_mesh_keeps_its_particles_and_an_armature_parent_is_a_skin(export):
    ground = make.cube("Ground", (5, 0, 0))
    ground.shape_key_add(), ground.shape_key_add()
    hair = ground.modifiers.new("Rocks", "PARTICLE_SYSTEM").particle_system.settings
    hair.type, hair.count, hair.render_type, hair.instance_object = "HAIR", 5, "OBJECT", make.cube("Rock")
    _, body = make.character()
    body.modifiers.clear()
    body.parent_type = "ARMATURE"
    compare.assert_plays(export(), (1, 5, 10))
    hair.display_percentage = 40
    assert "as the viewport shows them" in export().notes


@pytest.mark.parametrize("hidden", [False, True])
def test_a_curve_wears_the_material_that_its_nodes_set(hidden, export):
    rope = make.rope(make.material("Hemp"))
    rope.data.materials.append(make.material("Old"))
    rope.hide_viewport = hidden
    assert [each["name"] for each in export()["materials"]] == ["Hemp"]


def test_uvs_from_an_attribute_in_a_material_that_nodes_set(export, tmp_path):
    paint = make.textured(make.png(tmp_path / "a.png"))
    texture = paint.node_tree.nodes["Image Texture"]
    make.feed(texture.inputs[0], "ShaderNodeAttribute", "Vector", attribute_name="uv")
    store = make.painted_by_nodes(make.cube(), paint, "GeometryNodeStoreNamedAttribute")
    store.data_type, store.domain, store.inputs["Name"].default_value = "FLOAT_VECTOR", "CORNER", "uv"
    make.feed(store.inputs["Value"], "GeometryNodeInputPosition")
    gltf = export()
    index = gltf["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"].get("texCoord", 0)
    uvs = gltf.accessor(gltf["meshes"][0]["primitives"][0]["attributes"][f"TEXCOORD_{index}"])
    assert (set(uvs[:, 0]), gltf.notes) == ({-0.5, 0.5}, "")


def test_a_shape_keys_vertex_group_limits_it(export):
    (cube := make.cube()).shape_key_add()
    key = cube.shape_key_add()
    key.data[0].co.x = key.data[7].co.x = 3
    cube.vertex_groups.new(name="Half").add([0], 0.5, "REPLACE")
    key.value, key.vertex_group = 1, "Half"
    assert export().triangles()[..., 0].max() == pytest.approx(1.25)


def test_a_disabled_curve_that_goes_from_2d_to_3d_is_read_again(export):
    bpy.ops.curve.primitive_bezier_circle_add()
    curve, bpy.context.object.hide_viewport = bpy.context.object.data, True
    curve.dimensions, curve.extrude = "2D", 0.1
    curve.fill_mode = "FRONT"
    filled = len(export().triangles())
    curve.dimensions = "3D"
    assert len(export().triangles()) < filled


@pytest.mark.parametrize("deforms", [False, True])
@pytest.mark.parametrize("coat", [0, 1])
def test_a_texture_on_a_mesh_without_uvs_gives_a_valid_file(coat, deforms, export, tmp_path):
    body = make.character()[1] if deforms else make.cube()
    body.data.materials.append(make.textured(make.png(tmp_path / "a.png"), Coat_Weight=coat))
    body.data.uv_layers.remove(body.data.uv_layers[0])
    assert len(export()["textures"]) == 1


@pytest.mark.parametrize("replaced", [False, True])
def test_uvs_from_an_attribute_that_a_mesh_lacks_do_not_fail_the_export(replaced, export, tmp_path):
    paint = make.textured(make.png(tmp_path / "a.png"))
    make.feed(
        paint.node_tree.nodes["Image Texture"].inputs[0], "ShaderNodeAttribute", "Vector", attribute_name="no"
    )
    cube = make.cube(material=paint)
    if replaced:
        make.painted_by_nodes(cube, paint, "GeometryNodeConvexHull")
    assert len(export()["textures"]) == 1
