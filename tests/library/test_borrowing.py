"""What comes along from another file, by Paste or in a prefab."""

import shutil
from pathlib import Path

import bpy
import pytest

from dicey_maker import api
from tests.support import make
from tests.support.make import obj, place
from tests.support.prefabs import another_file


@pytest.mark.parametrize("how", ["paste", "prefab"])
def test_a_cutter_in_a_disabled_collection_stays_out_of_sight(how, project, export):
    tools, wall = make.folder("Tools"), make.cube("Wall", (0, 0, 0.5))
    make.cube("Cutter", (0, 0, -3), parent=wall, into=tools)
    tools.hide_render = tools.hide_viewport = True
    api.copy([wall]), api.prefab_save([wall], "wall")
    another_file(project)
    api.snap_to_floor(api.paste()[:1] if how == "paste" else [api.prefab_place("wall")])
    assert (export().names, obj("Cutter").visible_get(), place("Wall")[2]) == (["Wall"], False, 0.5)


def brought_over(how, root, project):
    api.copy([root]) if how == "paste" else api.prefab_save([root], "thing")
    another_file(project)
    return api.paste()[0] if how == "paste" else api.prefab_place("thing")


@pytest.mark.parametrize("how", ["paste", "prefab"])
def test_every_kind_of_data_comes_along(how, project):
    root = make.thing("Sign", bpy.data.curves.new("Sign", "FONT"))
    font = shutil.copy(next(Path(bpy.utils.system_resource("DATAFILES"), "fonts").glob("Inter*")), project)
    root.data.font = bpy.data.fonts.load(font)
    make.thing("Hair", bpy.data.hair_curves.new("Hair"), parent=root)
    make.thing("Probe", bpy.data.lightprobes.new("Probe", "SPHERE"), parent=root)
    make.thing("Speaker", bpy.data.speakers.new("Speaker"), parent=root)
    brought_over(how, root, project)
    assert sorted(each.type for each in bpy.data.objects if each.data) == [
        "CURVES",
        "FONT",
        "LIGHT_PROBE",
        "SPEAKER",
    ]
    font = obj("Sign").data.font
    assert (font.name.startswith("Inter"), font.library, bpy.data.libraries[:]) == (True, None, [])
    assert how == "paste" or (font.packed_file and project.name not in font.filepath)


@pytest.mark.parametrize("how", ["paste", "prefab"])
def test_a_driver_that_reads_the_scene_brings_none_of_it_along(how, project):
    make.cube("Bystander", into=make.folder("Level"))
    brought_over(how, make.driven_by_scene(make.cube("Door")), project)
    assert ([each.name for each in bpy.data.objects if each.data], len(bpy.data.scenes)) == (["Door"], 1)
    assert obj("Door").animation_data.drivers[0].driver.variables[0].targets[0].id == bpy.context.scene
    if how == "prefab":
        bpy.ops.wm.open_mainfile(filepath=str(project / "prefabs/blend/thing.blend"))
        assert not any(scene.objects or scene.dicey.project_dir for scene in bpy.data.scenes)


@pytest.mark.parametrize("same_file", [False, True])
def test_paste_brings_unsaved_paint(same_file):
    (image := bpy.data.images.new("Sketch", 2, 2)).pixels = [1, 0, 0, 1] * 4
    make.feed(make.shader(paint := make.material()).inputs["Base Color"], "ShaderNodeTexImage", image=image)
    api.copy([make.cube(material=paint)])
    if not same_file:
        make.new_file()
    pasted = api.paste()[0].active_material.node_tree.nodes["Image Texture"].image
    assert (pasted.pixels[:4], len(bpy.data.images)) == ((1, 0, 0, 1), 1)


def test_paste_takes_no_namesake_for_a_parent():
    api.copy([make.cube("Cup", parent=make.thing("Table", at=(0, 0, 1)))])
    assert api.paste()[0].parent == obj("Table")
    make.new_file()
    make.thing("Table", at=(9, 9, 9))
    assert (api.paste()[0].parent, place("Cup")) == (None, (0.5, 0, 1))


def test_a_paste_beside_its_original_shares_the_cutter_and_the_instanced_collection():
    make.cube("Tree", into=(kit := make.folder("Kit", in_scene=False)))
    wall = make.reading_nodes(make.cube("Wall"), make.cube("Door"))
    api.copy([wall, make.instance("Forest", kit)])
    wall, forest = api.paste()
    assert (forest.instance_collection, len(bpy.data.objects), len(bpy.data.node_groups)) == (kit, 6, 1)


@pytest.mark.parametrize("how", ["paste", "prefab"])
def test_a_trashed_object_stays_behind(how, project, export):
    (chest := make.cube("Chest"))["loot"] = {"best": make.cube("Sword")}
    api.delete([obj("Sword")])
    assert chest["loot"]["best"] is None
    # As version 1 left it.
    chest["loot"]["best"] = bpy.context.scene.dicey_trash[0].object
    assert export().node("Chest")["extras"] == {"loot": {"best": None}}
    brought_over(how, chest, project)
    assert [each.name for each in bpy.data.objects] == ["Chest"]
