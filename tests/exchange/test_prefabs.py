import base64
import io
import json
import shutil
from pathlib import Path

import addon_utils
import bpy
import numpy as np
import pytest
from PIL import Image

from dicey_maker import api
from dicey_maker.ui import prefab_palette
from tests.support import compare, make, node
from tests.support.gltf_file import Gltf
from tests.support.make import obj, place
from tests.support.snapshots import snapshot
from tests.support.state import act, refused


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "mon jeu é").mkdir()
    bpy.context.scene.dicey.project_dir = str(folder)
    return folder


def another_file(project):
    make.new_file()
    bpy.context.scene.dicey.project_dir = str(project)


def save_chest(project, name="chest"):
    chest = make.cube("Chest", (5, 5, 3), make.textured(make.png(project / "wood.png")), dt_tags="loot")
    chest.modifiers.new("Bevel", "BEVEL")
    make.cube("Lid", (0, 0, 1), parent=chest, dt_prefab="lid")
    api.prefab_save([chest], name)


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
    with bpy.data.libraries.load(str(path.with_suffix(".blend")), assets_only=True) as (assets, _):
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
    path = project / "prefabs" / "chest.blend"
    if blend == "outdated":
        path.with_suffix(".gltf").write_text(path.with_suffix(".gltf").read_text() + "\n")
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
    prefab_palette.refresh()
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


def test_update_keeps_transforms_parents_and_added_tags(project):
    save_chest(project)
    bpy.data.batch_remove(bpy.data.objects)
    first, second = api.prefab_place("chest", (3, 0, 0)), api.prefab_place("chest")
    api.parent_to_primary([first], make.thing("Cart", at=(0, 4, 0)))
    first.scale, first["hp"], first.name = (2, 2, 2), 9, "Special"
    api.tag_add([first, obj("Lid")], "locked")
    api.parent_to_primary([make.cube("Key", (3, 0, 5))], obj("Lid"))
    obj("Key").constraints.new("TRACK_TO").target = first
    api.tag_remove([second], "loot"), api.tag_add([second], "treasure")
    make.cube("Handle", parent=second)
    api.prefab_save([second], "chest")
    bpy.data.objects.remove(obj("Handle"))
    act("prefab_update", name="chest")
    special = obj("Special")
    assert (place("Special"), special.scale.x, special.parent.name, special["hp"]) == (
        (3, 0, 0.5),
        2,
        "Cart",
        9,
    )
    assert (api.author_tags(special), api.author_tags(obj("Lid"))) == (["treasure", "locked"], ["locked"])
    assert (len(special.children), obj("Key").parent.name, place("Key")) == (2, "Lid", (3, 0, 5))
    assert (obj("Key").constraints[0].target, len(bpy.context.scene.dicey_trash)) == (special, 4)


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


def test_a_map_is_built_tagged_and_shared_in_one_step(tmp_path, export):
    (path := tmp_path / "crypt.txt").write_text("#WG\nP.E")
    act("import_map", filepath=str(path))
    assert {tag: count for tag, count in api.tag_groups().items() if ":" not in tag} == {
        "wall": 3,
        "floor": 3,
        "player-start": 1,
        "enemy": 1,
    }
    (start,) = api.tagged("player-start")
    assert (place(start.name), len(bpy.data.collections["crypt"].objects), len(bpy.data.meshes)) == (
        (-2, -1, 0),
        8,
        5,
    )
    assert np.allclose([start.dimensions, api.tagged("wall")[0].dimensions], [(0.4,) * 3, (2,) * 3])
    colours = {
        each["name"]: each["pbrMetallicRoughness"]["baseColorFactor"][0] for each in export()["materials"]
    }
    assert (colours["wall"], colours["enemy"]) == (pytest.approx(0.089, abs=1e-3), 1)


def test_the_legend_maps_characters_to_prefabs(project):
    save_chest(project)
    another_file(project)
    bpy.data.texts.new("Map").write("AbA")
    bpy.ops.dicey.legend_edit(action="ADD")
    row = bpy.context.scene.dicey.legend[-1]
    row.name, row.prefab = "treasure", "gone"
    refused("map_from_text", 'no prefab named "gone"', text="Map")
    row.prefab = "chest"
    act("map_from_text", text="Map")
    assert [(place(each.name), api.author_tags(each)) for each in api.prefab_instances("chest")] == [
        ((x, 0, 0.5), ["loot", "treasure"]) for x in (-2, 2)
    ]
    assert len(api.tagged("floor")) == 3
    bpy.context.scene.dicey.legend[-1].character = "#"
    refused("map_from_text", "twice", text="Map")


def test_a_nested_instance_that_was_updated_is_still_part_of_the_outer_one(project):
    api.prefab_save([make.cube("Chair")], "chair")
    api.prefab_save([make.cube("Table"), api.prefab_place("chair", (2, 0, 0))], "set")
    another_file(project)
    api.prefab_place("set")
    for name in ("chair", "set", "chair", "set"):
        api.prefab_update(name)
        assert len(bpy.context.scene.objects) == 3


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
    bpy.ops.wm.open_mainfile(filepath=str(project / "prefabs" / "Kit.blend"))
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


def test_update_keeps_what_the_artist_gave_an_instance(project):
    make.cube("Lid", parent=(chest := make.cube("Chest")))["hinge"] = 1
    chest["hp"], chest["gold"] = 3, 1
    api.behavior_add([chest], "hover")
    api.prefab_save([chest], "chest")
    chest["gold"] = 2
    root = make.keyed(api.prefab_place("chest"))
    name, root["hp"], root.children[0]["hinge"], root.hide_render = root.name, 99, 5, True
    (
        root.constraints.new("LIMIT_SCALE"),
        make.folder("Also").objects.link(root),
        api.behavior_add([root], "rotator"),
    )
    api.prefab_save([chest], "chest")
    api.prefab_update("chest")
    bpy.context.scene.frame_set(10)
    root = obj(name)
    assert (root["hp"], root["gold"], root.children[0]["hinge"], root.hide_render) == (99, 2, 5, True)
    assert ([each["type"] for each in api.behaviors(root)], place(name)) == (["hover", "rotator"], (0, 0, 2))
    assert (len(root.constraints), len(root.users_collection)) == (1, 2)


def test_update_carries_the_settings_that_add_ons_keep_on_an_object(project):
    addon_utils.enable("cycles")
    (chest := make.cube("Chest")).cycles.motion_steps = 2
    api.prefab_save([chest], "chest")
    placed = api.prefab_place("chest")
    name, placed.cycles.motion_steps, placed["loot"] = placed.name, 3, {"gold": 2}
    api.prefab_update("chest")
    assert obj(name)["loot"].to_dict() == {"gold": 2}


def test_update_keeps_the_artists_children_on_an_imported_instance(project, export):
    save_chest(project)
    another_file(project)
    make.cube("Sign", parent=api.prefab_place("chest"))
    path = export().path
    another_file(project)
    api.import_scene(path)
    api.prefab_update("chest")
    assert (sorted(bpy.context.scene.objects.keys()), obj("Sign").parent.name) == (
        ["Chest", "Lid", "Sign"],
        "Chest",
    )


def test_a_zone_is_not_saved_without_its_stage(project):
    api.add_zone(api.add("STAGE"), [(0, 0), (1, 0), (0, 1)])
    refused("prefab_save", "needs its stage", name="zone")


def test_a_kit_is_imported_saved_and_built_along_its_walls(project, tmp_path):
    for name, size in (("wall", (4, 1, 3)), ("tile", (4, 4, 0.2))):
        make.cube(name).data.transform(np.diag([*size, 1]).tolist())
        make.select(name)
        api.export(tmp_path / f"{name}.gltf.glb", scope="SELECTION")
    another_file(project)
    act(
        "import_scene",
        filepath=str(tmp_path / "x"),
        files=[{"name": f"{name}.gltf.glb"} for name in ("wall", "tile")],
    )
    bpy.ops.dicey.prefab_save(each=True)
    another_file(project)
    kit = {"#": "wall", ".": "tile"}
    assert ["is 4 m wide, and a cell is 2 m" in note for note in api.build_map("#.", prefabs=kit).notes] == [
        True
    ] * 2
    another_file(project)
    bpy.context.scene.dicey.map_cell = 4
    assert api.build_map("###\n#..\n#", prefabs=kit).notes == ()
    turned = {place(each.name): round(each.rotation_euler.z, 2) for each in api.prefab_instances("wall")}
    assert turned == {(x, 4, 1.5): 0 for x in (-3, 0, 4)} | {(-4, y, 1.5): 1.57 for y in (3, 0, -4)}
    assert {place(each.name)[2] for each in api.prefab_instances("tile")} == {-0.1}


@pytest.mark.parametrize("how", ["paste", "prefab"])
def test_a_cutter_in_a_disabled_collection_stays_out_of_sight(how, project, export):
    tools, wall = make.folder("Tools"), make.cube("Wall", (0, 0, 0.5))
    make.cube("Cutter", (0, 0, -3), parent=wall, into=tools)
    tools.hide_render = tools.hide_viewport = True
    api.copy([wall]), api.prefab_save([wall], "wall")
    another_file(project)
    api.snap_to_floor(api.paste()[:1] if how == "paste" else [api.prefab_place("wall")])
    assert (export().names, obj("Cutter").visible_get(), place("Wall")[2]) == (["Wall"], False, 0.5)


def test_thin_walls_meet_at_corners_and_stand_on_a_floor(project):
    api.prefab_save([make.cube("Wall", scale=(2, 0.2, 1))], "wall")
    another_file(project)
    api.build_map("###\n#.#\n###", prefabs={"#": "wall"})
    assert len(api.tagged("floor")) == 9
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for angle in np.linspace(0, 2 * np.pi, 48):
        assert bpy.context.scene.ray_cast(depsgraph, (0, 0, 0.5), (np.cos(angle), np.sin(angle), 0))[0]
    walls = compare.viewport_triangles().reshape(-1, 3)
    assert np.allclose(np.abs(walls[np.abs(walls).max(axis=1) < 2.9]).max(), 2.1, atol=1e-4)


def test_building_a_map_again_unticks_the_earlier_build_unless_it_was_moved(export):
    api.build_map("#P#", "Crypt")
    (note,) = api.build_map("#E#", "Crypt").notes
    assert note.startswith('"Crypt" stood in the same place')
    assert [name for name in export().names if "player" in name or "enemy" in name] == ["enemy_1"]
    assert len(api.tagged("player-start")) == 1
    api.group_move(bpy.data.collections["Crypt.001"].objects, (0, 10, 0))
    assert api.build_map("#b#", "Crypt").notes == ()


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


def test_update_brings_new_vertex_weights(project):
    api.prefab_save([make.character()[0]], "hero")
    another_file(project)
    api.prefab_place("hero")
    bpy.ops.wm.save_as_mainfile(filepath=str(project / "level.blend"))
    obj("Hero").vertex_groups["Upper"].add(range(8), 0.25, "REPLACE")
    api.prefab_save(api.prefab_instances("hero"), "hero")
    bpy.ops.wm.open_mainfile(filepath=str(project / "level.blend"))
    api.prefab_update("hero")
    (body,) = [each for each in bpy.context.scene.objects if each.type == "MESH"]
    assert body.vertex_groups["Upper"].weight(7) == 0.25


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
        bpy.ops.wm.open_mainfile(filepath=str(project / "prefabs/thing.blend"))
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
