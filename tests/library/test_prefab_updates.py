"""Update Instances."""

import addon_utils
import bpy

from dicey_maker import api
from tests.support import make
from tests.support.make import obj, place
from tests.support.prefabs import another_file, save_chest
from tests.support.state import act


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
    assert (obj("Key").constraints[0].target, len(bpy.context.scene.dicey_trash)) == (special, 0)


def test_a_nested_instance_that_was_updated_is_still_part_of_the_outer_one(project):
    api.prefab_save([make.cube("Chair")], "chair")
    api.prefab_save([make.cube("Table"), api.prefab_place("chair", (2, 0, 0))], "set")
    another_file(project)
    api.prefab_place("set")
    for name in ("chair", "set", "chair", "set"):
        api.prefab_update(name)
        assert len(bpy.context.scene.objects) == 3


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
