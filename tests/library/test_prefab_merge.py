"""An update merges in place: what the artist changed stays, and all else follows the prefab."""

import shutil
from pathlib import Path

import addon_utils
import bpy
import pytest

from dicey_maker import api
from dicey_maker.scene.storage import marks
from tests.support import make
from tests.support.make import obj
from tests.support.snapshots import snapshot
from tests.support.state import act, refused


def part(root, stem):
    (found,) = [each for each in root.children_recursive if each.name.startswith(stem)]
    return found


@pytest.fixture
def lamp(project):
    """An instance. The objects that it was saved from are Post, Shade and Bulb."""
    post = make.cube("Post", dt_tags="lamp, metal")
    make.cube("Shade", (0, 0, 1), make.material(), parent=post).modifiers.new("Bevel", "BEVEL")
    make.light("Bulb", parent=obj("Shade"))
    api.prefab_save([post], "lamp")
    return api.prefab_place("lamp", (5, 0, 0))


def resave_and_update():
    api.prefab_save([obj("Post")], "lamp")
    return api.prefab_update("lamp")


def test_both_sides_of_each_part_survive(lamp):
    addon_utils.enable("cycles")
    shade, bulb = make.keyed(part(lamp, "Shade")), part(lamp, "Bulb")
    bulb.data.color, shade.cycles.motion_steps, shade.modifiers["Bevel"].segments = (1, 0, 0), 3, 4
    shade.modifiers.new("Mine", "SOLIDIFY"), api.tag_remove([lamp], "metal"), api.tag_add([lamp], "mine")
    identities = sorted(each.session_uid for each in bpy.data.objects)

    obj("Bulb").data.energy, obj("Shade").modifiers["Bevel"].width, obj("Shade")["hp"] = 77, 0.25, 3
    obj("Shade").data.vertices[0].co.x, obj("Shade").modifiers.new("Row", "ARRAY").count = -2, 5
    obj("Shade").constraints.new("TRACK_TO").target = obj("Post")
    api.tag_add([obj("Post")], "tall")
    assert resave_and_update().changed == 1

    assert (bulb.data.color[:], bulb.data.energy, shade.cycles.motion_steps, shade["hp"]) == (
        (1, 0, 0),
        77,
        3,
        3,
    )
    bevel, _, row = shade.modifiers
    assert (bevel.segments, bevel.width, row.count, shade.data.vertices[0].co.x) == (4, 0.25, 5, -2)
    assert (shade.constraints[0].target, api.author_tags(lamp)) == (lamp, ["lamp", "tall", "mine"])
    assert shade.animation_data.action
    assert (sorted(each.session_uid for each in bpy.data.objects), len(bpy.data.materials)) == (identities, 1)


def test_where_both_changed_one_thing_the_artist_wins_and_is_told(lamp):
    part(lamp, "Bulb").data.energy, obj("Bulb").data.energy = 1, 2
    assert (resave_and_update().remark[:8], part(lamp, "Bulb").data.energy) == ("1 change", 1)


def test_an_own_material_stays_on_a_new_mesh_and_a_new_material_arrives(lamp):
    other, shade = api.prefab_place("lamp"), part(lamp, "Shade")
    shade.material_slots[0].link = "OBJECT"
    shade.active_material = make.material("Gold")
    obj("Shade").data = obj("Shade").data.copy()
    obj("Shade").active_material, obj("Shade").data.vertices[0].co.x = make.material("Tin", Metallic=1), -2
    resave_and_update()
    assert [
        (part(r, "Shade").active_material.name, part(r, "Shade").data.vertices[0].co.x) for r in (lamp, other)
    ] == [
        ("Gold", -2),
        ("Tin", -2),
    ]


def test_drivers_actions_and_tracks_arrive(lamp):
    make.follows_height(obj("Shade").driver_add("scale", 0), obj("Post"))
    track = make.keyed(obj("Bulb")).animation_data.nla_tracks.new()
    track.strips.new("Sway", 20, obj("Bulb").animation_data.action).repeat = 2
    resave_and_update()
    assert part(lamp, "Shade").animation_data.drivers[0].driver.variables[0].targets[0].id == lamp
    assert part(lamp, "Bulb").animation_data.nla_tracks[0].strips[0].frame_end == 38
    bpy.context.scene.frame_set(10)
    assert part(lamp, "Bulb").location.z == 2


@pytest.mark.parametrize("switch", ["exclude", "hide_viewport"])
def test_a_keyed_root_out_of_sight_keeps_its_keys(switch, lamp):
    attic = make.folder("Attic")
    for each in (make.keyed(lamp), *lamp.children_recursive):
        attic.objects.link(each), bpy.context.scene.collection.objects.unlink(each)
    setattr(
        bpy.context.view_layer.layer_collection.children[0] if switch == "exclude" else attic, switch, True
    )
    make.cube("Foot", parent=obj("Post"))
    resave_and_update()
    assert (bool(lamp.animation_data.action), part(lamp, "Foot").users_collection) == (True, (attic,))


def test_duplicated_grouped_and_deleted_parts(lamp):
    shade, bulb = part(lamp, "Shade"), part(lamp, "Bulb")
    api.delete([bulb])
    (twin,) = api.duplicate([shade])
    group = api.group([shade])
    obj("Shade").scale.x, obj("Bulb").data.energy = 2, 5
    resave_and_update()
    assert ({*lamp.children_recursive}, shade.parent, shade.scale.x, twin.scale.x) == (
        {shade, twin, group},
        group,
        2,
        1,
    )
    assert (len(bpy.context.scene.dicey_trash), marks.read(twin)) == (1, ())


def test_the_instance_that_was_saved_gets_no_second_part(lamp):
    other, foot = api.prefab_place("lamp"), make.cube("Foot", parent=lamp)
    api.prefab_save([lamp], "lamp")
    foot.location.x = 1
    for _ in range(2):
        api.prefab_update("lamp")
        assert (part(lamp, "Foot"), foot.location.x, part(other, "Foot").location.x) == (foot, 1, 0)


def test_a_second_scene_follows_without_doubles(lamp):
    second = bpy.data.scenes.new("Second")
    for each in (lamp, *lamp.children_recursive):
        second.collection.objects.link(each)
    bpy.data.objects.remove(obj("Bulb")), make.cube("Foot", parent=obj("Post"))
    resave_and_update()
    assert sorted(each.name.partition(".")[0] for each in second.objects) == ["Foot", "Post", "Shade"]


def test_a_refusal_leaves_no_debris_and_a_flat_instance_still_updates(lamp):
    make.cube("Moth", parent=part(lamp, "Bulb"))
    lamp.scale, obj("Bulb").data.energy = (0, 0, 0), 5
    api.prefab_save([obj("Post")], "lamp")
    act("prefab_update", name="lamp")
    bpy.data.objects.remove(obj("Bulb")), make.cube("Foot", parent=obj("Post"))
    api.prefab_save([obj("Post")], "lamp")
    refused("prefab_update", "scale of zero", name="lamp")


def test_a_part_that_changes_its_type_keeps_what_the_artist_gave_it(lamp):
    bulb = make.keyed(part(lamp, "Bulb"))
    bulb["mine"], name, make.thing("Moth").constraints.new("TRACK_TO").target = 1, bulb.name, bulb
    bpy.data.objects.remove(obj("Bulb"))
    make.cube("Bulb", parent=obj("Shade"))
    resave_and_update()
    bulb = obj(name)
    assert (bulb.type, bulb["mine"], bool(bulb.animation_data.action), bulb.parent) == (
        "MESH",
        1,
        True,
        part(lamp, "Shade"),
    )
    assert obj("Moth").constraints[0].target == bulb


def test_removing_one_of_like_parts_moves_no_other(project):
    table = make.thing("Table")
    legs = [make.cube("Leg", (x, 0, 0), parent=table) for x in range(3)]
    api.prefab_save([table], "table")
    root = api.prefab_place("table")
    max(root.children, key=lambda leg: leg.location.x)["mine"] = 1
    bpy.data.objects.remove(legs[0])
    api.prefab_save([table], "table")
    api.prefab_update("table")
    assert sorted((leg.location.x, leg.get("mine")) for leg in root.children) == [(1, None), (2, 1)]


class TestInstancesOfVersionOne:
    @pytest.fixture(autouse=True)
    def chest(self, tmp_path):
        folder = shutil.copytree(Path(__file__).parents[1] / "stored/version-1", tmp_path / "sample")
        bpy.ops.wm.open_mainfile(filepath=str(folder / "level.blend"))
        make.keyed(obj("Lid")), api.tag_remove([obj("Chest")], "loot")
        obj("Chest").modifiers[0].thickness = 0.5

    def test_an_unchanged_prefab_changes_only_the_marks(self):
        def without_marks():
            state = snapshot()
            for record in state[0].values():
                record[5].pop("_dt_prefab_part", None)
            return state

        before = without_marks()
        api.prefab_update("chest")
        assert without_marks() == before

    def test_they_merge_like_new_ones(self):
        source = api.prefab_place("chest")
        source.data = source.data.copy()
        source.data.vertices[0].co.x, source.modifiers[0].offset, source.children[0].scale.x = -2, 1, 3
        make.cube("Handle", parent=source)
        api.prefab_save([source], "chest")
        api.prefab_update("chest")
        chest = obj("Chest")
        assert (chest.data.vertices[0].co.x, chest.modifiers[0].offset, chest.modifiers[0].thickness) == (
            -2,
            1,
            0.5,
        )
        assert (len(chest.children), obj("Lid").scale.x, api.author_tags(chest)) == (2, 3, ["added"])
        assert (bool(obj("Lid").animation_data.action), len(bpy.context.scene.dicey_trash)) == (True, 1)


class TestAnInstanceIsOneThing:
    def test_its_parts_go_into_the_export_of_its_root(self, lamp, export):
        api.tag_add([lamp], "placed")
        assert len(export(scope="SELECTION").names) == len(export(tags="placed").names) == 3

    def test_a_name_search_takes_the_root_for_all_its_parts(self, lamp):
        bpy.context.window_manager.dicey.name_filter = ".001"
        bpy.ops.dicey.select_named()
        bpy.context.window_manager.dicey.name_filter = ""
        assert make.selected() == [lamp.name]
