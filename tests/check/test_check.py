import math

import bpy
import numpy as np
import pytest

from dicey_maker import api
from dicey_maker.ui.operators import check
from tests.support import make
from tests.support.make import obj
from tests.support.state import act


def found():
    return {(finding.code, *finding.objects) for finding in api.check().findings}


def test_a_clean_scene_has_only_totals(tmp_path):
    kit = make.folder("Kit", in_scene=False)
    for name in "AB":
        make.cube(name, material=make.textured(make.png(tmp_path / f"{name}.png", size=30)), into=kit)
    make.instance("First", kit), make.instance("Second", kit)
    report = api.check()
    assert (report.findings, report.triangles, report.materials, report.texture_bytes) == ((), 48, 1, 4800)


def test_every_kind_of_problem(tmp_path):
    bpy.context.scene.dicey.project_dir = str(tmp_path)
    (
        make.cube("Typo", dt_tags="Red Team"),
        make.cube("Forged", dt_tags="dt:object"),
        make.cube("Orphan", dt_prefab="gone"),
    )
    mesh = make.cube("Unwrapped", material=make.textured(make.png(tmp_path / "a.png"))).data
    mesh.uv_layers.remove(mesh.uv_layers[0])
    make.cube("Blank", material=make.textured(make.png(tmp_path / "b.png")))
    (tmp_path / "b.png").unlink()
    (
        make.cube("Flat", scale=(1, 0, 1)),
        make.cube("Mirrored", scale=(-1, 1, 1)),
        make.cube("a.1"),
        make.cube("a1"),
    )
    make.cube("Sheared", parent=make.thing("Stretched", scale=(2, 1, 1)), rotation_euler=(0, 0, 1))
    make.cube("Smooth").modifiers.new("Subdivision", "SUBSURF")
    api.add_zone(api.add("STAGE"), [(0, 0), (1.5, 0), (0, 1)])
    make.light("Panel", "AREA")
    expected = {
        ("misspelled-tag", "Typo"),
        ("invalid-tag", "Forged"),
        ("missing-prefab", "Orphan"),
        ("missing-texture", "Blank"),
        ("no-uvs", "Unwrapped"),
        ("zero-scale", "Flat"),
        ("negative-scale", "Mirrored"),
        ("name-collision", "a.1", "a1"),
        ("shear", "Sheared"),
        ("render-differs", "Smooth"),
        ("bad-zone", "Zone"),
    }
    assert found() == expected | {("area-light", "Panel")}
    obj("Typo").data.vertices[0].co.x = obj("Forged").location.x = math.nan
    assert found() == expected | {("non-finite", "Typo"), ("non-finite", "Forged")}


def test_select_and_fix():
    make.cube("Typo", dt_tags="ok, Red Team, dt:child"), make.cube("a.1"), make.cube("a1")
    bpy.ops.dicey.check()
    act("check_select", index=2)
    assert make.selected() == ["a.1", "a1"]
    act("check_fix", index=2)
    act("check_fix", index=0)
    assert (obj("Typo")["dt_tags"], found()) == ("ok, red-team, dt:child", {("invalid-tag", "Typo")})


def test_scattered_objects_count_too(tmp_path):
    kit = make.folder("Kit", in_scene=False)
    make.cube("Tree", material=make.textured(make.png(tmp_path / "bark.png", size=30)), into=kit)
    make.scatter(make.cube("Forest"), kit)
    assert api.check().texture_bytes == 4800
    (tmp_path / "bark.png").unlink()
    assert found() == {("missing-texture", "Tree")}


def test_what_the_export_leaves_out_can_be_selected():
    noisy = make.material("Noisy")
    make.feed(make.shader(noisy).inputs["Base Color"], "ShaderNodeLayerWeight")
    make.cube("Rock", material=noisy), make.light('Panel: "soft"', "AREA")
    assert found() == {("view-dependent", "Rock"), ("area-light", 'Panel: "soft"')}


def test_a_report_is_outdated_by_an_edit_and_not_by_selecting():
    make.cube("Typo", dt_tags="Red Team")
    for edit in (lambda: api.tag_add([obj("Typo")], "new"), lambda: api.group_move([obj("Typo")], (1, 0, 0))):
        bpy.ops.dicey.check()
        bpy.ops.dicey.check_select(index=0)
        bpy.context.view_layer.update()
        assert bpy.context.scene.session_uid not in check.outdated
        edit()
        bpy.context.view_layer.update()
        assert bpy.context.scene.session_uid in check.outdated


def test_a_texture_that_geometry_nodes_set_counts(tmp_path):
    make.painted_by_nodes(make.cube(), make.textured(make.png(tmp_path / "a.png", size=30)))
    assert api.check().texture_bytes == 4800


def test_an_invalid_tag_inside_an_instance():
    make.cube("Typo", dt_tags="Red Team", into=(kit := make.folder("Kit", in_scene=False)))
    make.instance("Instance", kit)
    assert found() == {("misspelled-tag", "Typo")}


def test_only_exported_textures_count(tmp_path):
    cube = make.cube(material=make.material())
    cube.data.materials.append(make.textured(make.png(tmp_path / "unused.png", size=30)))
    assert api.check().texture_bytes == 0


def test_a_material_with_the_name_of_a_light():
    make.cube("Wall", material=make.material("Panel"))
    make.light("Panel").data.energy = -1
    assert found() == {("not-exported", "Panel")}


def test_one_card_for_each_cause_and_information_is_no_problem():
    for name in "ABC":
        make.light(name).data.energy = -1
    make.cube("Wire").data.vertices.add(1), obj("Wire").data.edges.add(1)
    obj("Wire").data.edges[-1].vertices = (0, 8)
    report = api.check()
    assert [(f.code, f.severity, f.objects) for f in report.findings] == [
        ("not-exported", "warning", ("A", "B", "C")),
        ("loose-edges", "info", ("Wire",)),
    ]
    assert report.problems == [report.findings[0]]


def test_a_finding_about_a_bone_is_there_each_time(export):
    make.character()[0].pose.bones["Upper"]["weight"] = math.nan
    assert [export().notes.startswith('"Upper"') for _ in range(2)] == [True, True]
    assert found() == {("not-exported", "Hero Rig")}


@pytest.mark.parametrize("body", [{"x": math.nan}, {"x": np.zeros(3)}, [1]])
def test_a_registered_extension_that_gives_no_json(body, export):
    api.register_extension(api.NodeExtension("ACME_x", lambda _: body, lambda *_: None))
    try:
        make.cube("Crate")
        assert export().notes.startswith('"Crate": ACME_x is left out')
    finally:
        api.unregister_extension("ACME_x")


def test_a_missing_library_is_named_with_what_it_took_along(tmp_path, export):
    make.cube("Rock", material=make.material("Moss"), into=make.folder("Kit"))
    make.linked(tmp_path, "collections", "Kit")
    make.instance("Rocks", bpy.data.collections["Kit"]), make.thing("Stone", bpy.data.meshes["Rock"])
    make.cube("Wall", material=bpy.data.materials["Moss"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    (tmp_path / "library.blend").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    gltf = export()
    assert [word in gltf.notes for word in ("library.blend", "Kit", "Rock", "Moss")] == [True] * 4
    assert len(gltf.triangles()) == 12
    assert {name for finding in api.check().problems for name in finding.objects} == {
        "Rocks",
        "Stone",
        "Wall",
    }


def test_check_knows_each_target():
    make.cube("Cart_Wheel.001"), make.cube("a.b"), make.cube("a_b"), make.light("Sun", "SUN")
    make.thing("Camera", bpy.data.cameras.new("Camera"))
    for target, expected in {
        "GLTF": set(),
        "GODOT": {("import-hint", "Cart_Wheel.001"), ("name-collision", "a.b", "a_b")},
        "SMALL_WORLD": {("target-ignores", "Camera"), ("target-ignores", "Sun")},
    }.items():
        bpy.context.scene.dicey.target = target
        assert found() == expected
