"""Parenting, grouping, duplicating, and the clipboard."""

import bpy
import numpy as np
import pytest

from dicey_maker import api
from dicey_maker.scene.transforms import bounds
from tests.support import make
from tests.support.make import obj, place, world
from tests.support.state import act, refused


def chain(length, prefix="N"):
    for number in range(length):
        make.thing(f"{prefix}{number}", parent=obj(f"{prefix}{number - 1}") if number else None)


def test_parent_to_primary_takes_only_the_roots_and_nothing_jumps():
    make.cube("P", (1, 2, 3), rotation_euler=(1, 2, 3), scale=(1, -2, 3))
    make.cube("Below", (0, 1, 0), parent=make.cube("A", (5, 0, 0), rotation_euler=(0, 0, 1)))
    before = world("Below")
    make.select("P", "A", "Below")
    act("parent_to_primary")
    assert (obj("A").parent.name, obj("Below").parent.name) == ("P", "A")
    assert np.allclose(world("Below"), before, atol=1e-5)
    act("detach")
    assert (obj("A").parent, obj("Below").parent) == (None, None)
    assert np.allclose(world("Below"), before, atol=1e-5)


def test_a_cycle_or_a_deep_chain_disables_the_button_with_the_reason():
    chain(31), chain(2, "M"), make.thing("Loose")
    make.select("N2", "Loose", "N0")
    assert not bpy.ops.dicey.parent_to_primary.poll()
    refused("parent_to_primary", '"N2" is inside "N0"')
    make.select("N30", "Loose", "M0")
    refused("parent_to_primary", "33 deep, and the limit is 32")
    make.select("N30", "Loose")
    act("parent_to_primary")
    make.select("Loose")
    refused("group", "33 deep")


def test_a_flat_parent_is_refused():
    make.cube("Flat", scale=(1, 0, 1)), make.cube("A")
    make.select("Flat", "A")
    refused("parent_to_primary", '"Flat" has a scale of zero')


@pytest.mark.parametrize(
    ("action", "names"), [("detach", ["Child", "Free"]), ("delete", ["Parent"]), ("ungroup", ["Parent"])]
)
def test_losing_shear_is_refused_unless_forced(action, names):
    child = make.cube(
        "Child", (1, 1, 0), parent=make.thing("Parent", scale=(3, 1, 1)), rotation_euler=(0, 0, 0.6)
    )
    make.cube("Grandchild", (1, 0, 0), parent=child), make.cube("Free", parent=obj("Parent"))
    before = world("Grandchild")
    make.select(*names)
    refused(action, '"Child" would lose the shear')
    act(action, force=True)
    assert (obj("Child").parent, place("Child")) == (None, (3, 1, 0))
    assert np.allclose(world("Grandchild"), before, atol=1e-5)


def test_a_keyed_child_keeps_its_path_under_a_new_parent_and_is_not_freed_silently():
    make.keyed(make.cube("Door", parent=make.thing("Wall", at=(5, 0, 0)))), make.thing("Room", at=(0, 7, 0))
    make.select("Room", "Door")
    act("parent_to_primary")
    bpy.context.scene.frame_set(10)
    assert place("Door") == (5, 0, 2)
    make.select("Door")
    refused("detach", 'animation of "Door"')


def test_bones_and_paths_as_parents():
    rig, _ = make.character()
    make.cube("Sword", (1, 0, 0), parent=rig, parent_type="BONE", parent_bone="Upper")
    bpy.ops.curve.primitive_nurbs_path_add(location=(0, 4, 0))
    before = world("Sword")
    api.delete([rig])
    assert np.allclose(world("Sword"), before, atol=1e-5)
    api.trash_restore()
    assert (obj("Sword").parent_type, obj("Sword").parent_bone) == ("BONE", "Upper")
    assert np.allclose(world("Sword"), before, atol=1e-5)
    api.parent_to_primary([obj("Sword")], obj("NurbsPath"))
    assert np.allclose(world("Sword"), before, atol=1e-5)


def test_group_and_ungroup():
    table = make.thing("Table", at=(0, 0, 1), scale=(2, 2, 2))
    room = make.folder("Room")
    make.cube("A", (1, 0, 0), parent=table, into=room), make.cube("B", (2, 1, 0), parent=table, into=room)
    make.select("A", "B")
    act("group")
    assert (make.selected(), place("Group"), obj("Group").parent.name) == (["Group"], (3, 1, 1), "Table")
    assert (obj("A").parent.name, place("A"), obj("Group").users_collection[0].name) == (
        "Group",
        (2, 0, 1),
        "Room",
    )
    act("ungroup")
    assert (make.selected(), obj("A").parent.name, place("A")) == (["A", "B"], "Table", (2, 0, 1))
    assert (len(bpy.data.objects), len(bpy.context.scene.dicey_trash)) == (3, 0)
    refused("ungroup", "No group is selected")


def test_a_tagged_group_goes_to_the_trash():
    api.tag_add([group := api.group([make.cube()])], "camp")
    api.ungroup([group])
    assert [entry.name for entry in bpy.context.scene.dicey_trash] == ["Group"]


@pytest.fixture
def assembly(tmp_path):
    shelf = make.thing("Shelf", at=(0, 0, 2), scale=(2, 2, 2))
    root = make.lock(
        make.cube("Root", material=make.textured(make.png(tmp_path / "a.png")), parent=shelf, dt_tags="x")
    )
    cutter = make.cube("Cutter", (0.4, 0, 0), parent=root)
    root.modifiers.new("Cut", "BOOLEAN").object = cutter
    cutter.constraints.new("COPY_ROTATION").target = make.thing("Outside")
    api.behavior_add([root], "hover")
    make.select("Root")


@pytest.mark.usefixtures("assembly")
@pytest.mark.parametrize("how", ["duplicate", "linked", "paste"])
def test_copies_point_at_each_other_and_stand_one_step_aside(how):
    if how == "paste":
        bpy.ops.dicey.copy()
        act("paste")
    else:
        act("duplicate", linked=how == "linked")
    root, copy = obj("Root"), obj("Root.001")
    assert (make.selected(), api.primary(), place("Root.001"), copy.parent.name) == (
        ["Root.001"],
        copy,
        (0.5, 0, 2),
        "Shelf",
    )
    assert (copy.modifiers[0].object.name, obj("Cutter.001").parent) == ("Cutter.001", copy)
    assert obj("Cutter.001").constraints[0].target.name == "Outside"
    assert (api.author_tags(copy), api.behaviors(copy)) == (["x"], api.behaviors(root))
    assert (copy.data == root.data, copy.active_material == root.active_material) == (how == "linked",) * 2
    assert (len(bpy.data.objects), len(bpy.data.images), len(bpy.data.libraries)) == (6, 1, 0)


@pytest.mark.usefixtures("assembly")
def test_paste_works_after_the_originals_are_gone_and_in_another_file():
    bpy.ops.dicey.copy()
    for clear in (lambda: bpy.data.batch_remove(bpy.data.objects), make.new_file):
        clear()
        act("paste")
        assert sorted(bpy.context.scene.objects.keys()) == ["Cutter", "Outside", "Root"]
        assert (place("Root"), obj("Root").scale[:], obj("Root").parent) == ((0.5, 0, 2), (2, 2, 2), None)


def test_geometry_nodes_inputs_and_drivers_point_at_the_copies():
    owner, target = make.cube("Owner"), make.cube("Target")
    variable = owner.driver_add("scale", 0).driver.variables.new()
    variable.targets[0].id = target
    owner["friend"] = target
    group = make.scatter(owner).modifiers[0].node_group
    socket = group.interface.new_socket("Thing", socket_type="NodeSocketObject").identifier
    if inputs := getattr(getattr(owner.modifiers[0], "properties", None), "inputs", None):
        getattr(inputs, socket).value = target
    else:
        owner.modifiers[0][socket] = target
    copy, twin = api.duplicate([owner, target])
    given = (
        getattr(copy.modifiers[0].properties.inputs, socket).value if inputs else copy.modifiers[0][socket]
    )
    assert [given, copy["friend"], copy.animation_data.drivers[0].driver.variables[0].targets[0].id] == [
        twin
    ] * 3


def test_what_hangs_on_a_bone_stays_on_it():
    rig, _ = make.character()
    sword = make.cube("Sword", (1, 0, 0), parent=rig, parent_type="BONE", parent_bone="Upper")
    make.cube("Gem", (0, 0, 1), parent=sword)

    def path():
        return [bpy.context.scene.frame_set(frame) or world("Gem") for frame in (10, 1)]

    before = path()
    for action in (
        lambda: api.group([sword]),
        lambda: api.ungroup([sword.parent]),
        lambda: api.delete([sword]),
    ):
        action()
        assert np.allclose(path(), before, atol=1e-5)


def test_each_paste_lands_one_step_further():
    api.copy([make.cube()])
    assert [place(api.paste()[0].name)[0] for _ in range(3)] == [0.5, 1, 1.5]


@pytest.mark.parametrize("holder", ["bone", "path", "constraint"])
def test_a_disabled_child_that_only_blender_can_place_does_not_jump(holder, tmp_path):
    if holder == "bone":
        top = make.character()[0]
        make.cube("Gem", (1, 0, 0), parent=top, parent_type="BONE", parent_bone="Upper")
    elif holder == "path":
        bpy.ops.curve.primitive_nurbs_path_add()
        make.cube("Gem", (1, 0, 0), parent=(top := bpy.context.object))
    else:
        (top := make.thing("Top")).constraints.new("COPY_LOCATION").target = make.thing("Goal", at=(5, 5, 5))
        make.cube("Gem", (1, 0, 0), parent=top)
    top.name, top.location = "Top", (0, 3, 0)
    before = world("Gem")
    top.hide_viewport = obj("Gem").hide_viewport = True
    make.reopen(tmp_path / "level.blend")
    count = len(bpy.data.objects)
    api.delete([obj("Top")])
    obj("Gem").hide_viewport = False
    assert np.allclose(world("Gem"), before, atol=1e-5)
    assert len(bpy.data.objects) == count


def test_the_drivers_of_copied_shape_keys_and_materials_point_at_the_copies():
    owner, lever = make.cube("Owner", material=make.material()), make.thing("Lever")
    owner.shape_key_add()
    for struct, path in (
        (owner.shape_key_add(), "value"),
        (make.shader(owner.active_material).inputs["Roughness"], "default_value"),
    ):
        struct.driver_add(path).driver.variables.new().targets[0].id = lever

    def targets(of):
        driven = (of.data.shape_keys, of.active_material.node_tree)
        return [each.animation_data.drivers[0].driver.variables[0].targets[0].id for each in driven]

    copy, twin = api.duplicate([owner, lever])
    assert (targets(owner), targets(copy)) == ([lever] * 2, [twin] * 2)
    api.delete([lever])
    assert targets(owner) == [None] * 2
    api.trash_restore()
    assert targets(owner) == [lever] * 2


def test_only_a_plain_empty_is_a_group():
    make.cube("A", parent=make.thing("Plan", empty_display_type="IMAGE"))
    obj("Plan").data = bpy.data.images.new("Plan", 2, 2)
    bpy.ops.object.effector_add(type="WIND")
    make.cube("B", parent=obj("Wind"))
    make.select("Plan", "Wind")
    refused("ungroup", "No group is selected")


def test_what_was_deleted_from_a_group_comes_back_under_the_groups_parent():
    table = make.thing("Table")
    group = api.group([make.cube("A", parent=table), make.cube("B", parent=table)])
    api.delete([obj("A")])
    api.ungroup([group])
    bpy.ops.dicey.trash_restore(batch=0)
    assert obj("A").parent == table


def test_the_copy_of_an_override_keeps_its_place(tmp_path):
    make.cube("Crate", into=make.folder("Kit"))
    make.overridden(tmp_path, "Kit")
    (copy,) = api.duplicate(bpy.context.scene.objects)
    name = copy.name
    make.reopen(tmp_path / "level.blend")
    assert (place(name), obj(name).override_library) == ((0.5, 0, 0), None)


def test_the_overlays_box_of_a_group_goes_around_its_contents():
    inner = api.group([make.cube("A", (-2, 0, 0)), make.cube("B", (2, 0, 0))])
    outer = api.group([inner, make.cube("C", (0, 4, 0))])
    bpy.context.view_layer.update()
    boxes = bounds.with_contents([obj("A"), outer, inner], 0.1)
    assert np.allclose(np.ptp(boxes, axis=1), [(1, 1, 1), (5, 5, 1), (5, 1, 1)])
