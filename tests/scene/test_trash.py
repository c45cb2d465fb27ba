import bpy

from dicey_maker import api
from tests.support import compare, make
from tests.support.make import obj, place
from tests.support.snapshots import snapshot
from tests.support.state import act, refused


def family():
    top = make.thing("Top", at=(1, 0, 0))
    holder = make.cube("Holder", (0, 2, 0), parent=top, into=make.folder("Room"), rotation_euler=(0, 0, 1))
    make.cube("Leaf", (0, 0, 3), parent=make.cube("Middle", parent=holder))


def test_children_move_up_to_the_nearest_survivor_without_jumping():
    family()
    make.select("Holder", "Middle")
    act("delete")
    assert (obj("Leaf").parent.name, place("Leaf"), "Holder" in bpy.data.objects) == ("Top", (1, 2, 3), False)


def test_with_children_deletes_the_branch_and_another_member_becomes_primary():
    family()
    make.select("Holder")
    act("delete", with_children=True)
    assert bpy.context.scene.objects.keys() == ["Top"]
    make.cube("A"), make.cube("B")
    make.select("A", "B")
    api.delete([obj("A")])
    assert bpy.context.view_layer.objects.active.name == "B"


def test_the_trash_survives_purging_and_reopening(tmp_path):
    family()
    make.select("Holder")
    before = snapshot()
    act("delete")
    bpy.ops.outliner.orphans_purge(do_recursive=True)
    make.reopen(tmp_path / "level.blend")
    act("trash_restore")
    assert snapshot() == before
    refused("trash_restore", "trash is empty")


def test_a_trashed_cutter_stops_cutting_and_a_trashed_camera_stops_looking():
    make.cube("Wall").modifiers.new("Cut", "BOOLEAN").object = make.cube("Cutter", (0.5, 0.5, 0.5))
    bpy.context.scene.camera = make.thing("Eye", bpy.data.cameras.new("Eye"))
    cut = len(compare.viewport_triangles())
    make.select("Cutter", "Eye")
    act("delete")
    assert (len(compare.viewport_triangles()), bpy.context.scene.camera) == (12, None)
    act("trash_restore")
    assert (len(compare.viewport_triangles()), bpy.context.scene.camera.name) == (cut, "Eye")


def test_restoring_takes_no_name_and_no_reference_from_later_work():
    make.cube("Wall").modifiers.new("Cut", "BOOLEAN").object = make.cube("Cutter")
    api.delete([obj("Cutter")])
    obj("Wall").modifiers[0].object = newer = make.cube("Cutter")
    api.trash_restore()
    assert (newer.name, obj("Wall").modifiers[0].object, make.selected()) == ("Cutter", newer, ["Cutter.001"])


def test_restoring_when_the_parent_and_the_collection_are_gone():
    family()
    api.delete([obj("Holder")], with_children=True)
    api.delete([obj("Top")])
    bpy.data.collections.remove(bpy.data.collections["Room"])
    act("trash_restore", batch=0)
    assert (obj("Holder").parent, place("Leaf"), obj("Holder").users_collection) == (
        None,
        (1, 2, 3),
        (bpy.context.scene.collection,),
    )
    assert [entry.name for entry in bpy.context.scene.dicey_trash] == ["Top"]


def test_restoring_makes_no_cycle():
    family()
    api.delete([obj("Holder")])
    api.detach([obj("Middle")])
    api.parent_to_primary([obj("Top")], obj("Leaf"))
    api.trash_restore()
    assert (obj("Top").parent.name, obj("Holder").parent.name, place("Holder")) == ("Leaf", "Top", (1, 2, 0))


def test_other_scenes_keep_what_they_hold():
    family()
    other = bpy.data.scenes.new("Other")
    other.collection.children.link(bpy.data.collections["Room"])
    api.delete([obj("Holder"), obj("Leaf")])
    assert ("Holder" in bpy.context.scene.objects, other.objects.keys()) == (False, ["Holder"])
    act("trash_empty")
    assert sorted(bpy.data.objects.keys()) == ["Holder", "Middle", "Top"]


def test_every_modifier_and_constraint_keeps_its_settings_through_the_trash():
    owner, target = make.cube("Owner"), make.cube("Target", (1, 2, 3))
    for kind in bpy.types.Modifier.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118 - no dict
        if "GREASE" not in kind and kind not in ("LINEART", "SURFACE", "FLUID", "MESH_TO_VOLUME"):
            owner.modifiers.new(kind, kind)
    for kind in bpy.types.Constraint.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118 - no dict
        if kind not in ("IK", "SPLINE_IK"):
            owner.constraints.new(kind)
    owner.hide_viewport = True
    parts = [*owner.modifiers, *owner.constraints]
    for part in parts:
        for prop in part.bl_rna.properties:
            if prop.type == "POINTER" and prop.fixed_type.identifier == "Object" and not prop.is_readonly:
                setattr(part, prop.identifier, target)
            elif prop.identifier == "subtarget":
                part.subtarget = "Group"
    target.location = (4, 4, 4)

    def settings():
        bpy.context.view_layer.update()
        return {
            (part.name, prop.identifier): str(value[:] if hasattr(value, "foreach_get") else value)
            for part in parts
            for prop in part.bl_rna.properties
            if not prop.is_readonly
            for value in [getattr(part, prop.identifier)]
        }

    before = settings()
    api.delete([target])
    assert settings() != before
    api.trash_restore()
    assert settings() == before


def test_a_collection_that_is_instanced_keeps_what_it_holds():
    make.instance("Instance", kit := make.folder("Kit", in_scene=False))
    kit.objects.link(make.cube("Crate", parent=make.thing("Shelf")))
    api.delete([obj("Crate")])
    assert (obj("Crate").parent.name, "Crate" in bpy.context.scene.objects) == ("Shelf", False)


def test_references_come_back_after_renames_and_removals():
    rig, body = make.character()
    target = make.cube("Target")
    body.modifiers.new("Cut", "BOOLEAN").object = target
    body.constraints.new("TRACK_TO"), body.constraints.new("TRACK_TO")
    body.constraints[1].target = rig.pose.bones["Upper"].constraints.new("DAMPED_TRACK").target = target
    body["links"] = {"all": [rig, target]}
    (
        make.follows_height(body.driver_add("scale", 0), rig),
        make.follows_height(body.driver_add("scale", 1), target),
    )
    api.delete([target])
    assert not body["links"]["all"][1]
    body.modifiers["Cut"].name, body.constraints[1].name, rig.data.bones["Upper"].name = (
        "Hole",
        "Stare",
        "Head",
    )
    body.driver_remove("scale", 0)
    api.trash_restore()
    assert [
        body.modifiers["Hole"].object,
        *(each.target for each in body.constraints),
        rig.pose.bones["Head"].constraints[0].target,
        body.animation_data.drivers[0].driver.variables[0].targets[0].id,
        body["links"]["all"][1],
    ] == [target, None, target, target, target, target]


def test_a_trashed_rigs_action_is_no_clip_of_another(export):
    make.character("Hero")
    api.delete([make.character("Ghost")[0]], with_children=True)
    assert [clip["name"] for clip in export()["animations"]] == ["Hero RigAction"]
