import bpy

from dicey_maker import api
from dicey_maker.ui import tree
from tests.support import make
from tests.support.state import act


def rows():
    bpy.context.view_layer.update()
    return [" " * row.depth + getattr(row.item, "name", row.item) for row in tree.rows(bpy.context)]


def scene():
    room = make.folder("Room")
    make.cube("Lid", parent=make.cube("Chest", into=room, dt_tags="loot"), into=room)
    make.cube("Door", into=room), make.cube("Zombie")


def test_folders_start_open_and_objects_closed():
    scene()
    assert rows() == ["Room", " Chest", " Door", "Zombie", "Tag Groups"]
    bpy.ops.dicey.tree_expand(index=1)
    assert rows()[:3] == ["Room", " Chest", "  Lid"]


def test_a_range_takes_the_visible_rows_from_the_last_plain_click():
    scene()
    act("tree_click", index=3)
    act("tree_click", index=2, ctrl=True)
    assert (make.selected(), api.primary().name) == (["Door", "Zombie"], "Door")
    act("tree_click", index=1, shift=True)
    assert (make.selected(), api.primary().name) == (["Chest", "Door", "Zombie"], "Door")


def test_a_picked_folder_is_a_scope_and_never_part_of_the_selection():
    scene()
    make.select("Zombie")
    act("tree_click", index=0, shift=True)
    act("group_lock", scope="DESCENDANTS")
    assert (make.selected(), [each.name for each in bpy.data.objects if not all(each.lock_scale)]) == (
        [],
        ["Zombie"],
    )
    act("tree_switch", index=0, switch="EYE", on=True)
    assert [each.name for each in bpy.data.objects if each.visible_get()] == ["Zombie"]


def test_the_name_filter_finds_what_is_folded_away():
    scene()
    bpy.context.window_manager.dicey.name_filter = "I"
    assert rows() == ["Lid", "Zombie"]
    act("select_named")
    assert make.selected() == ["Lid", "Zombie"]
