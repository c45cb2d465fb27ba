import math

import bpy
import numpy as np
import pytest

from dicey_maker import api
from tests.support import make
from tests.support.make import obj, place
from tests.support.state import act, refused


@pytest.fixture
def tokens():
    make.cube("A", (-1, 0, 1)), make.cube("B", (1, 0, 3)), make.lock(make.cube("Locked", (9, 9, 9)))
    make.select("A", "B", "Locked")


@pytest.mark.usefixtures("tokens")
@pytest.mark.parametrize(("mode", "x", "size"), [("SIZE", 1, 2), ("SPACING", 2, 1), ("BOTH", 2, 2)])
def test_scale_counts_only_movable_objects_and_keeps_heights(mode, x, size):
    act("group_scale", factor=2, mode=mode)
    assert [place(name) for name in ("A", "B", "Locked")] == [(-x, 0, 1), (x, 0, 3), (9, 9, 9)]
    assert (obj("A").scale[:], obj("Locked").scale[:]) == ((size,) * 3, (1, 1, 1))


@pytest.mark.usefixtures("tokens")
@pytest.mark.parametrize("factor", [0, -1, math.inf, math.nan])
def test_a_bad_factor_is_refused(factor):
    refused("group_scale", "finite number above 0", factor=factor)


@pytest.mark.usefixtures("tokens")
def test_a_result_that_blender_cannot_hold_is_refused():
    obj("B").scale = (1e30,) * 3
    refused("group_scale", '"B" past the numbers', factor=1e30, mode="SIZE")
    refused("group_rotate", "not a finite number", angle=math.inf)


@pytest.mark.usefixtures("tokens")
def test_rotate_about_the_center_the_primary_or_in_place():
    act("group_rotate", angle=math.pi / 2)
    assert (place("A"), place("B")) == ((0, -1, 1), (0, 1, 3))
    act("group_rotate", angle=math.pi, in_place=True)
    assert (place("B"), round(math.degrees(obj("B").rotation_euler.z)) % 360) == ((0, 1, 3), 270)
    bpy.context.window_manager.dicey.pivot = "PRIMARY"
    act("group_rotate", angle=math.pi, axis="X", in_place=False)
    assert (place("A"), place("B")) == ((0, -1, 1), (0, -3, -1))


def test_a_locked_child_rides_and_the_children_of_a_locked_parent_hold_still():
    make.lock(make.cube("Rider", (1, 0, 0), parent=make.cube("Cart")))
    make.cube("Piece", parent=make.lock(make.cube("Board", (0, 5, 0))))
    api.group_move(bpy.context.scene.objects, (1, 0, 0))
    assert [place(name) for name in ("Cart", "Rider", "Piece")] == [(1, 0, 0), (2, 0, 0), (0, 5, 0)]
    make.select("Board", "Piece")
    refused("group_scale", 'Locked objects hold still: "Board"')


def test_a_single_locked_channel_keeps_its_value():
    make.cube("A", (-1, -1, 0), lock_location=(True, False, False), lock_scale=(False, False, True))
    make.cube("B", (1, 1, 0), lock_rotation=(False, False, True))
    make.select("A", "B")
    act("group_scale", factor=2)
    assert (place("A"), obj("A").scale[:]) == ((-1, -2, 0), (2, 2, 1))
    act("group_rotate", angle=1)
    assert (obj("A").rotation_euler.z, obj("B").rotation_euler.z) == (pytest.approx(1), 0)


@pytest.mark.parametrize(
    ("arguments", "reached"),
    [
        ({"scope": "SELECTION"}, ["Top"]),
        ({"scope": "CHILDREN"}, ["Child"]),
        ({"scope": "DESCENDANTS"}, ["Child", "Grandchild"]),
        ({"scope": "TAGGED"}, ["Grandchild", "Inner"]),
        ({"scope": "CHILDREN", "folder": "Room"}, ["Outer"]),
        ({"scope": "DESCENDANTS", "folder": "Room"}, ["Inner", "Outer"]),
    ],
)
def test_lock_and_hide_reach_the_whole_scope(arguments, reached):
    make.cube("Grandchild", parent=make.cube("Child", parent=make.cube("Top")), dt_tags="x")
    (
        make.cube("Outer", into=(room := make.folder("Room"))),
        make.cube("Inner", into=make.folder("Nook", room), dt_tags="x"),
    )
    make.select("Top")
    bpy.context.scene.dicey.tag_filter = "x"
    act("group_lock", locked=True, **arguments)
    assert sorted(each.name for each in bpy.data.objects if all(each.lock_rotation)) == reached
    act("group_lock", locked=False, **arguments)
    act("group_hide", hidden=True, **arguments)
    assert sorted(each.name for each in bpy.data.objects if each.hide_get()) == reached
    act("group_hide", hidden=False, **arguments)
    assert (any(each.hide_get() for each in bpy.data.objects), make.selected()) == (False, ["Top"])


def test_hiding_many_at_once_touches_no_other_eye_and_keeps_the_selection():
    crowd = [make.thing(f"Crowd {n}", dt_tags="crowd", hide_select=n == 0) for n in range(150)]
    make.thing("Hidden").hide_set(True), make.thing("Selected")
    make.select("Selected", crowd[1].name)
    bpy.context.scene.dicey.tag_filter = "crowd"
    act("group_hide", scope="TAGGED")
    assert ([each.name for each in bpy.data.objects if not each.hide_get()], make.selected()) == (
        ["Selected"],
        ["Selected"],
    )
    act("group_hide", scope="TAGGED", hidden=False)
    assert ([each.name for each in bpy.data.objects if each.hide_get()], make.selected()) == (
        ["Hidden"],
        ["Selected"],
    )


@pytest.mark.parametrize(
    ("scope", "cause"),
    [("SELECTION", "Nothing is selected"), ("CHILDREN", "nor a folder"), ("TAGGED", "filter is empty")],
)
def test_an_empty_scope_is_refused(scope, cause):
    make.cube()
    refused("group_scale", cause, scope=scope)


def test_align_distribute_and_arrange_go_by_the_geometry():
    make.cube("A", (0, 0, 0)), make.cube("B", (2, 3, 1), scale=(3, 3, 1)), make.cube("C", (10, 5, 0))
    make.select("A", "B", "C")
    act("group_align", axis="Y", edge="MIN")
    assert [place(name)[1] for name in "ABC"] == [0, 1, 0]
    act("group_align", axis="Y", edge="MAX")
    assert [place(name)[1] for name in "ABC"] == [2, 1, 2]
    act("group_distribute", axis="X")
    assert [place(name)[0] for name in "ABC"] == [0, 5, 10]
    act("group_arrange", pattern="ROW", gap=1)
    assert [place(name)[::2] for name in "ABC"] == [(1, 0), (5, 1), (9, 0)]
    make.select("A", "B")
    refused("group_distribute", "at least three")


def test_snap_to_floor_is_one_shift_by_the_lowest_evaluated_vertex():
    holder, loose = make.thing("Holder", at=(0, 0, 1)), make.thing("Loose", at=(0, 0, 9))
    child = make.cube("Child", (0, 0, 4), parent=holder, rotation_euler=(math.pi / 4, 0, 0))
    child.modifiers.new("Row", "ARRAY").relative_offset_displace = (0, -1, 0)
    make.select(holder.name, loose.name)
    act("snap_to_floor")
    drop = 5 - 2 * math.sqrt(0.5)
    assert np.allclose([place("Holder")[2], place("Loose")[2]], [1 - drop, 9 - drop], atol=1e-3)
    make.select("Loose")
    act("snap_to_floor")
    assert place("Loose") == (0, 0, 0)


def test_snap_to_floor_sees_instances():
    make.cube(at=(0, 0, -3), into=(kit := make.folder("Kit", in_scene=False)))
    for each in (
        make.instance("Instance", kit),
        make.scatter(make.cube("Scattered", (0, 0, 7)), obj("Cube")),
    ):
        api.snap_to_floor([each])
    assert (place("Instance")[2], place("Scattered")[2]) == (3.5, 0.5)


def test_a_disabled_object_moves_from_where_it_really_is():
    parent = make.thing("Parent", hide_viewport=True)
    child, other = make.cube("Child", parent=parent, hide_viewport=True), make.cube("Other")
    parent.location.x = 4
    api.group_scale([child, other], 2, "SPACING")
    assert (child.location.x, other.location.x) == (2, -2)


def test_a_nudge_that_changes_nothing_makes_no_undo_step():
    make.cube("A").lock_location[2] = True
    make.select("A")
    act("nudge", key="RIGHT")
    refused("nudge", "changes nothing", key="PAGE_UP")
    obj("A").scale = (0.05,) * 3
    refused("nudge", "changes nothing", key="DOWN", alt=True, shift=True)
    obj("A").lock_rotation = (True,) * 3
    refused("nudge", "changes nothing", key="LEFT", alt=True)


@pytest.mark.parametrize("with_overrides", [False, True])
def test_an_edit_of_many_objects_touches_no_other(with_overrides, tmp_path):
    if with_overrides:
        make.cube("A Crate", into=make.folder("Kit"), scale=(7, 7, 7))
        make.overridden(tmp_path, "Kit")
    things = [make.thing(f"B {n}", at=(n, 0, 0), scale=(1 + n, 1, 1)) for n in range(500)]
    api.group_scale(things[::2], 2, "BOTH")
    api.group_rotate(things[::2], 1)
    assert [each.scale.x for each in things] == [(1 + n) * (1 if n % 2 else 2) for n in range(500)]
    assert [round(each.rotation_euler.z, 4) for each in things] == [1, 0] * 250


def test_an_object_that_a_constraint_carries_moves_and_turns_in_the_world():
    carrier = make.thing("Carrier", rotation_euler=(1, 0, 2), scale=(2, 2, 2))
    constraint = make.cube("A", (1, 0, 0)).constraints.new("CHILD_OF")
    constraint.target, constraint.set_inverse_pending = carrier, False
    before = make.world("A")
    api.group_move([obj("A")], (1, 0, 0))
    assert np.allclose(make.world("A")[:3, 3] - before[:3, 3], (1, 0, 0), atol=1e-5)
    api.group_rotate([obj("A")], math.pi)
    assert np.allclose(make.world("A")[:3, :3], np.diag([-1, -1, 1]) @ before[:3, :3], atol=1e-5)
    (copy,) = api.duplicate([obj("A")])
    assert np.allclose(np.subtract(place(copy.name), place("A")), (0.5, 0, 0), atol=1e-3)


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE"])
def test_three_locks_on_four_values_hold_the_euler_angles(mode):
    piece = make.cube("A", rotation_euler=(0.5, 0, 0), lock_rotation=(True, True, False))
    piece.rotation_mode, piece.lock_rotations_4d = mode, False
    api.group_rotate([piece], 1)
    bpy.context.view_layer.update()
    assert np.allclose(piece.matrix_world.to_euler(), (0.5, 0, 1), atol=1e-5)


@pytest.mark.parametrize("degrees", [45, 135, -45])
def test_scaling_along_one_world_axis_scales_one_own_axis_even_on_a_diagonal(degrees):
    make.cube("A", rotation_euler=(0, 0, math.radians(degrees)))
    make.select("A")
    act("nudge", key="RIGHT", alt=True, shift=True)
    assert sorted(obj("A").scale) == [1, 1, 1.25]


@pytest.mark.parametrize("count", [3, 8, 12])
def test_nothing_overlaps_on_a_ring(count):
    api.group_arrange(cubes := [make.cube(at=(n, n * n, 0)) for n in range(count)], "RING", 0)
    places = np.array([each.location[:2] for each in cubes])
    apart = np.abs(places[:, None] - places).max(axis=2)
    assert apart[~np.eye(count, dtype=bool)].min() > 0.999


def test_show_finds_what_was_renamed_while_hidden():
    make.select(make.cube("A").name)
    act("group_hide", hidden=True)
    obj("A").name = "B"
    act("group_hide", hidden=False)
    assert make.selected() == ["B"]


def test_a_linked_root_is_not_called_locked(tmp_path):
    make.cube("Crate")
    (crate,) = make.linked(tmp_path, "objects", "Crate")
    bpy.context.scene.collection.objects.link(crate)
    make.select("Crate", make.cube("Lid", parent=crate).name)
    refused("group_scale", 'Linked objects cannot be edited: "Crate"')


def test_a_camera_on_a_path_that_tracks_something_moves_in_the_world():
    bpy.ops.curve.primitive_bezier_circle_add()
    camera = make.thing("Camera")
    camera.constraints.new("FOLLOW_PATH").target = bpy.context.object
    camera.constraints.new("TRACK_TO").target = make.thing("Goal", at=(3, 4, -5))
    before = place("Camera")
    api.group_move([camera], (0, 0, 1))
    assert np.allclose(np.subtract(place("Camera"), before), (0, 0, 1), atol=1e-3)


def test_dropping_rests_each_on_what_is_below_and_keeps_stacks():
    make.cube("Table", (0, 0, 0.5), scale=(3, 3, 1))
    make.cube("Shelf", into=(shelves := make.folder("Shelves", in_scene=False)))
    make.instance("Shelves", shelves, (8, 0, 2))
    api.set_physics([make.cube("Alarm", (0, 0, 2))], "TRIGGER")
    starts = {
        "Plate": (0, 0, 5),
        "Cup": (0.2, 0, 7),
        "Sunk": (1, 1, 1.2),
        "Book": (8, 0, 9),
        "Lost": (20, 0, 4),
    }
    api.select([make.cube(name, at) for name, at in starts.items()])
    bpy.ops.dicey.drop_to_surface()
    assert [make.place(name)[2] for name in starts] == [1.5, 2.5, 1.5, 3, 0.5]


def test_a_ring_faces_its_center_and_a_hexagonal_grid_makes_a_board():
    pieces = [make.cube(f"Piece {n}", (n, n % 3, 0), rotation_euler=(0, 0, n)) for n in range(19)]
    api.group_arrange(pieces, "RING", face_center=True)
    worlds = np.array([make.world(each.name) for each in pieces])
    outward = worlds[:, :3, 3] - worlds[:, :3, 3].mean(axis=0)
    assert np.allclose(worlds[:, :3, 1], outward / np.linalg.norm(outward, axis=1, keepdims=True), atol=1e-5)
    bpy.ops.mesh.primitive_cylinder_add(vertices=6, radius=1)
    bpy.ops.dicey.grid_fit()
    api.select(tiles := [make.thing(f"Tile {n}", bpy.context.object.data, (n / 9, 0, 0)) for n in range(19)])
    bpy.ops.dicey.group_arrange(pattern="GRID")
    bpy.ops.dicey.nudge(key="UP")
    places = np.array([each.location for each in tiles])
    gaps = np.linalg.norm(places[:, None] - places, axis=2)
    assert (np.isclose(gaps, 3**0.5, atol=1e-3).sum() // 2, bpy.context.scene.dicey.cell_shape) == (
        42,
        "POINTY",
    )
    bpy.context.window_manager.dicey.grid = "0.5"
