"""Saving, placing, renaming and deleting prefabs."""

import base64
import io
import json
import shutil

import bpy
import numpy as np
import pytest
from PIL import Image

from dicey_maker import api
from dicey_maker.ui import prefab_palette
from tests.support import compare, make, node
from tests.support.gltf_file import Gltf
from tests.support.make import obj, place
from tests.support.prefabs import another_file, save_chest
from tests.support.snapshots import snapshot
from tests.support.state import act, refused


def counts():
    return [
        len(getattr(bpy.data, kind)) for kind in ("meshes", "materials", "images", "libraries", "collections")
    ]


def test_saving_writes_three_files_and_leaves_the_scene_alone(project):
    make.cube(
        "Red", (4, 0, 2), make.material(Base_Color=(1, 0, 0, 1)), parent=make.thing("Shelf", at=(0, 3, 0))
    )
    make.cube("Also", (6, 3, 2), obj("Red").active_material)
    make.cube("Unrelated", (5, 3, 2), make.material(Base_Color=(0, 1, 0, 1)), scale=(9, 9, 9))
    make.select("Red", "Also")
    before = snapshot()
    bpy.ops.dicey.prefab_save(name="宝箱 é")
    assert snapshot() == before
    node.assert_valid(path := project / "prefabs" / "宝箱 é.gltf")
    gltf = Gltf(path)
    assert (gltf.names, gltf["scenes"][0]["nodes"]) == (["Also", "Red", "宝箱 é"], [gltf.index("宝箱 é")])
    assert np.allclose(
        [gltf.triangles().min(axis=(0, 1)), gltf.triangles().max(axis=(0, 1))],
        [(-1.5, -0.5, 0), (1.5, 0.5, 1)],
    )
    url = json.loads(path.with_suffix(".thumb.json").read_text())["dataUrl"]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/png;base64,")))))
    red, green, _, _ = pixels[pixels[..., 3] == 255].mean(axis=0)
    assert (pixels.shape, pixels[0, 0, 3], red > 3 * green) == ((128, 128, 4), 0, True)
    with bpy.data.libraries.load(str(path.parent / "blend" / f"{path.stem}.blend"), assets_only=True) as (
        assets,
        _,
    ):
        assert (assets.collections, assets.objects) == (["宝箱 é"], [])
    assert str(path.parent) in [library.path for library in bpy.context.preferences.filepaths.asset_libraries]


def test_a_prefab_keeps_all_in_another_file_and_a_hundred_share_their_data(project, export):
    save_chest(project)
    (project / "wood.png").unlink()
    another_file(project)
    act("prefab_place", name="chest")
    chest = obj("Chest")
    assert (make.selected(), place("Chest"), len(chest.data.polygons), chest.modifiers[0].type) == (
        ["Chest"],
        (0, 0, 0.5),
        6,
        "BEVEL",
    )
    assert (api.author_tags(chest), chest["dt_prefab"], obj("Lid")["dt_prefab"]) == (["loot"], "chest", "lid")
    for number in range(99):
        api.prefab_place("chest", (number, 2, 0))
    assert (counts(), len(bpy.data.objects)) == ([2, 1, 1, 0, 0], 200)
    assert bpy.data.images[0].filepath == "wood.png"
    gltf = export()
    assert (gltf.node("Chest")["extensions"], len(gltf["images"])) == (
        {"SW_prefab_instance": {"source": "chest"}},
        1,
    )
    act("prefab_select", name="chest")
    assert len(make.selected()) == 100


@pytest.mark.parametrize("blend", ["absent", "outdated", "broken"])
def test_without_a_matching_blend_the_gltf_is_placed(blend, project):
    save_chest(project)
    path, gltf = project / "prefabs/blend/chest.blend", project / "prefabs/chest.gltf"
    if blend == "outdated":
        gltf.write_text(gltf.read_text() + "\n")
    else:
        path.unlink() if blend == "absent" else path.write_text("broken")
    another_file(project)
    roots = [api.prefab_place("chest") for _ in range(3)]
    assert ([root["dt_prefab"] for root in roots], len(roots[0].modifiers), counts()) == (
        ["chest"] * 3,
        0,
        [2, 1, 1, 0, 0],
    )


def test_one_broken_prefab_or_thumbnail_hides_no_other(project):
    save_chest(project)
    (project / "prefabs" / "broken.gltf").write_text("{")
    (project / "prefabs" / "broken.thumb.json").write_text("[]")
    prefab_palette.forget()
    assert (prefab_palette.names(project), prefab_palette.icon(project, "broken")) == (["broken", "chest"], 0)
    refused("prefab_place", "cut off", name="broken")
    act("prefab_place", name="chest")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("../x", "cannot hold"),
        ("CON", "device name"),
        ("a/b", "cannot hold"),
        ("", "empty"),
        ("CHEST", "only in case"),
    ],
)
def test_unsafe_names_are_refused(name, words, project):
    (project / "prefabs").mkdir()
    for taken in ("chest", "other"):
        (project / "prefabs" / f"{taken}.gltf").write_text("{}")
    make.cube()
    make.select("Cube")
    refused("prefab_save", words, name=name)
    refused("prefab_rename", words, name="other", new_name=name)
    assert len(list(project.parent.rglob("*.gltf"))) == 2


def test_rename_and_delete(project):
    save_chest(project)
    api.prefab_place("chest")
    bpy.ops.dicey.prefab_rename(name="chest", new_name="Chest")
    assert (api.prefabs(), len(api.prefab_instances("Chest")), len(api.prefab_place("Chest").modifiers)) == (
        ["Chest"],
        1,
        1,
    )
    bpy.ops.dicey.prefab_delete(name="Chest")
    assert (api.prefabs(), len(list(project.glob("prefabs/.deleted/*/*")))) == ([], 3)
    refused("prefab_place", 'no prefab named "Chest"', name="Chest")


@pytest.mark.parametrize("kind", ["BOOLEAN", "MIRROR"])
def test_what_a_modifier_points_at_comes_along(kind, project, export):
    wall, helper = make.cube("Wall", (5, 5, 0.5)), make.cube("Helper", (5.7, 5.5, 1))
    setattr(wall.modifiers.new("Shape", kind), "object" if kind == "BOOLEAN" else "mirror_object", helper)
    make.select("Wall")
    expected = export(scope="SELECTION").triangles() - (5, 5, 0)
    api.prefab_save([wall], "wall")
    compare.assert_same_triangles(Gltf(project / "prefabs" / "wall.gltf").triangles() + (0, 0, 0.5), expected)
    another_file(project)
    api.prefab_place("wall", (9, 0, 0))
    compare.assert_same_triangles(export().triangles() - (9, 0, 0), expected)


def test_linked_and_appended_data_is_made_the_prefabs_own(project, tmp_path, export):
    make.cube("Rock", material=make.textured(make.png(tmp_path / "secret.png")), into=make.folder("Kit"))
    make.material("Appended").use_fake_user = True
    (kit,) = make.linked(tmp_path, "collections", "Kit")
    shutil.copy(tmp_path / "library.blend", tmp_path / "other.blend")
    bpy.ops.wm.append(directory=str(tmp_path / "other.blend" / "Material"), filename="Appended")
    bpy.context.scene.dicey.project_dir = str(project)
    api.prefab_save([make.instance("Rocks", kit), make.cube(material=bpy.data.materials["Appended"])], "Kit")
    for name in ("library.blend", "other.blend", "secret.png"):
        (tmp_path / name).unlink()
    bpy.ops.wm.open_mainfile(filepath=str(project / "prefabs/blend/Kit.blend"))
    assert not [block for block in bpy.data.user_map() if block.library or block.library_weak_reference]
    another_file(project)
    api.prefab_place("Kit")
    assert (len(export().triangles()), len(export()["images"])) == (24, 1)


def test_a_prefabs_own_scale_is_apart_from_its_instances(project):
    table = make.cube("Table", scale=(2, 1, 0.75))
    api.prefab_save([table], "table")
    instance = api.prefab_place("table", (9, 0, 0))
    instance.scale, name, table.scale.x = (2, 2, 2), instance.name, 3
    make.cube("Vase", parent=table)
    api.prefab_save([table], "table")
    api.prefab_update("table")
    api.prefab_save([obj(name)], "table")
    api.prefab_update("table")
    bpy.context.view_layer.update()
    assert np.allclose(obj(name).children[0].dimensions, (6, 2, 1.5))


def test_a_zone_is_not_saved_without_its_stage(project):
    api.add_zone(api.add("STAGE"), [(0, 0), (1, 0), (0, 1)])
    refused("prefab_save", "needs its stage", name="zone")


def test_a_rename_reaches_the_legend_and_outlasts_undo(project):
    save_chest(project)
    api.prefab_place("chest")
    bpy.ops.dicey.legend_edit(action="RESET")
    bpy.context.scene.dicey.legend[0].prefab = "chest"
    bpy.ops.ed.undo_push()
    bpy.ops.dicey.prefab_rename("EXEC_DEFAULT", True, name="chest", new_name="trunk")
    for step in (lambda: None, bpy.ops.ed.undo, bpy.ops.ed.redo):
        step()
        assert (len(api.prefab_instances("trunk")), bpy.context.scene.dicey.legend[0].prefab) == (1, "trunk")


def test_a_prefab_keeps_an_armatures_spare_clips_and_later_keys(project, export):
    rig, _ = make.character()
    rig.animation_data.action.name, rig.animation_data.action.use_fake_user = "Run", True
    rig.animation_data_clear()
    api.prefab_save([rig], "hero")
    another_file(project)
    root = api.prefab_place("hero")
    (rig,) = root.children
    for frame in (1, 9):
        rig.pose.bones["Upper"].rotation_euler.y = frame / 9
        rig.pose.bones["Upper"].keyframe_insert("rotation_euler", frame=frame)
    rig.animation_data.action.name = "Wave"
    api.prefab_save([root], "hero")
    assert sorted(clip["name"] for clip in Gltf(project / "prefabs/hero.gltf")["animations"]) == [
        "Run",
        "Wave",
    ]


def test_placed_seats_are_numbered_apart_and_share_their_font(project):
    api.prefab_save([api.add("SEAT")], "seat")
    api.prefab_place("seat")
    fonts = len(bpy.data.fonts)
    api.prefab_place("seat")
    api.build_map("SS", prefabs={"S": "seat"})
    labels = [each.data.body for each in bpy.context.scene.objects if each.type == "FONT"]
    assert (sorted(labels), len(bpy.data.fonts)) == ([f"Seat {number}" for number in range(5)], fonts)


def test_undo_does_not_carry_a_rename_into_another_project(project, tmp_path):
    api.prefab_save([make.cube()], "crate")
    bpy.ops.dicey.prefab_rename(name="crate", new_name="old")
    bpy.context.scene.dicey.project_dir = str(tmp_path)
    api.prefab_save([obj("Cube")], "crate")
    api.prefab_place("crate")
    act("tag_add", tags="x")
    assert len(api.prefab_instances("crate")) == 1
