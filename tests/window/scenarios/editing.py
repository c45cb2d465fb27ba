"""The Selection, Group Edit, Trash and Hierarchy panels, and Pick Parent."""

import math
from unittest import mock

import bpy
from mathutils import Vector

from dicey_maker import api
from dicey_maker.ui import layouts, overview, preferences, tree
from dicey_maker.ui.tool import pick_parent
from dicey_maker.ui.tool.overlays import gesture
from tests.window.hands import PANELS


def _ring():
    tokens = [api.add("CYLINDER", (2 * math.cos(n), 2 * math.sin(n), 0.5)) for n in range(6)]
    for number, token in enumerate(tokens):
        token.name = f"Token {number}"
    api.select(tokens)
    return tokens


def _selected():
    return sorted(obj.name[-1] for obj in bpy.context.selected_objects)


def _place(name):
    return bpy.data.objects[name].matrix_world.translation.copy()


def spread_lock_and_undo_each(hands):
    _ring()
    yield from hands.open_sidebar("group_edit")
    yield from hands.checkpoint()
    before = [_place(f"Token {n}") for n in range(6)]
    center = sum(before, Vector()) / 6
    yield from hands.push("group_scale", "SPACING", across=(0.47,))
    assert (_place("Token 0") - (center + (before[0] - center) * 1.5)).length < 1e-5
    assert (_place("Token 0").z, bpy.data.objects["Token 0"].scale.x) == (0.5, 1)
    hands.screenshot("group-edit")
    yield from hands.push("group_lock", "True")
    assert all(bpy.data.objects["Token 3"].lock_scale)
    yield from hands.undo()
    assert not any(bpy.data.objects["Token 3"].lock_scale)
    yield from hands.undo()
    assert _place("Token 0") == before[0]


def buttons_are_disabled_for_an_empty_scope(hands):
    _ring()
    yield from hands.open_sidebar("group_edit")
    size = yield from hands.find("group_scale", "SIZE")
    bpy.context.window_manager.dicey.scope = "TAGGED"
    yield from hands.checkpoint()
    hands.area.tag_redraw()
    yield from hands.move(size)
    yield 0.3
    hands.screenshot("disabled")
    with hands.override(), bpy.context.temp_override(dicey_sidebar=hands.region("UI")):
        assert not bpy.ops.dicey.group_scale.poll()
    with hands.override():
        assert bpy.ops.dicey.group_scale.poll()


def show_brings_back_what_hide_hid(hands):
    tokens = _ring()
    yield from hands.open_sidebar("group_edit")
    yield from hands.push("group_hide", "True", across=(0.7,))
    assert all(token.hide_get() for token in tokens)
    yield from hands.push("group_hide", "False")
    assert len(_selected()) == 6


def parent_delete_and_restore(hands):
    _ring()
    yield from hands.open_sidebar("selection", "trash")
    yield from hands.checkpoint()
    hands.screenshot("selection")
    before = _place("Token 1")
    yield from hands.push("parent_to_primary")
    assert bpy.data.objects["Token 1"].parent.name == "Token 5"
    api.select([bpy.data.objects["Token 5"], bpy.data.objects["Token 0"]])
    yield from hands.push("dicey.delete", across=(0.7,))
    assert "Token 5" in bpy.context.scene.objects
    yield from hands.press("RET")
    assert "Token 5" not in bpy.context.scene.objects
    assert (_place("Token 1") - before).length < 1e-5
    yield from hands.push("trash_restore")
    assert bpy.data.objects["Token 1"].parent.name == "Token 5"
    assert hands.undo_steps()[-3:] == ["Parent to Primary", "Delete to Trash", "Restore from Trash"]


def losing_shear_is_offered_and_not_done(hands):
    parent, child, other = api.add("CUBE"), api.add("CONE"), api.add("SPHERE", (3, 0, 0))
    parent.scale.x, child.parent, child.rotation_euler.z = 3, parent, 0.6
    api.select([child, other])
    yield from hands.open_sidebar("selection")
    yield from hands.push("dicey.detach", across=(0.7,))
    assert child.parent == parent
    yield 0.3
    hands.screenshot("shear")
    yield from hands.press("G")
    assert child.parent is None
    assert hands.undo_steps()[-1] == "Detach All"


def _row(hands, name):
    index = [getattr(row.item, "name", row.item) for row in tree.rows(bpy.context)].index(name)
    return (yield from hands.find("tree_click", f"index={index})", across=(0.5,)))


def hierarchy_clicks(hands):
    tokens = _ring()
    api.tag_add(tokens[:2], "red")
    api.group_lock(tokens[4:5])
    yield from hands.open_sidebar("hierarchy")
    yield from hands.click((yield from _row(hands, "Token 1")))
    assert _selected() == ["1"]
    yield from hands.click((yield from _row(hands, "Token 4")), shift=True)
    assert (_selected(), api.primary().name) == (["1", "2", "3", "4"], "Token 1")
    yield from hands.click((yield from _row(hands, "Token 1")), ctrl=True)
    assert _selected() == ["2", "3", "4"]
    assert bpy.context.view_layer.objects.active.select_get()
    yield from hands.click((yield from _row(hands, "Tag Groups")))
    yield 0.3
    hands.screenshot("hierarchy")
    yield from hands.click((yield from _row(hands, "red")), shift=True)
    assert _selected() == ["0", "1"]
    yield from hands.click((yield from _row(hands, "Collection")), ctrl=True)
    assert (_selected(), bpy.context.window_manager.dicey.folder) == ([], "Collection")
    yield from hands.push("tree_switch", "index=1,", "EYE", across=(0.72, 0.75))
    assert [token.hide_get() for token in tokens[:2]] == [True, False]


def _rename_by_double_click(hands, old, new, *panels):
    bpy.context.preferences.inputs.mouse_double_click_time = 1000
    yield from hands.open_sidebar("hierarchy", *panels)
    yield from hands.click((yield from _row(hands, old)))
    yield from hands.press("LEFTMOUSE")
    yield from hands.type(new)
    yield from hands.press("RET")
    bpy.context.preferences.inputs.property_unset("mouse_double_click_time")


def a_double_click_renames(hands):
    tokens = _ring()
    yield from _rename_by_double_click(hands, "Token 2", "Hero")
    assert tokens[2].name == "Hero"


def a_double_click_renames_a_hidden_row_and_the_list_holds_still(hands):
    tokens = _ring()
    api.tag_add(tokens, "a, few, tags, that, make, the-tags, panel, taller")
    tokens[2].hide_set(True)
    yield from _rename_by_double_click(hands, "Token 2", "Ghost", "tags")
    assert tokens[2].name == "Ghost"


def the_hierarchy_scrolls_to_the_primary(hands):
    lamps = [api.add("SPOT") for _ in range(40)]
    api.select(lamps[:1])
    yield from hands.open_sidebar("hierarchy")
    api.select(lamps[-1:])
    yield 0.3
    hands.screenshot("scrolled")
    yield from _row(hands, lamps[-1].name)


def the_panels_follow_edits_during_playback(hands):
    tokens = _ring()
    yield from hands.open_sidebar("hierarchy", "tags")
    with hands.override():
        bpy.ops.screen.animation_play()
    yield 0.2
    bpy.data.objects.remove(tokens[-1])
    yield 0.3
    count = len(overview.of(bpy.context).selected)
    with hands.override():
        bpy.ops.screen.animation_cancel()
    assert count == 5


def pick_parent_marks_parents_and_detaches(hands):
    holder, first, second = api.add("CUBE", (-4, 0, 0)), api.add("CONE"), api.add("SPHERE", (0, 3, 0))
    below = api.add("TORUS", (0, -3, 0))
    api.parent_to_primary([below], first)
    api.select([first, second])
    yield from hands.look("top")
    yield from hands.open_sidebar("selection")
    button = yield from hands.find("pick_parent")
    yield from hands.click(button)
    yield from hands.click(hands.pixel((0.37, -3, 0)))
    assert [stroke.color for stroke in gesture.in_world] == [pick_parent.REFUSED]
    assert first.parent is None
    yield from hands.move(hands.pixel((-4, 0, 0)))
    assert [stroke.color for stroke in gesture.in_world] == [pick_parent.LEGAL]
    hands.screenshot("pick-parent")
    yield from hands.press("LEFTMOUSE")
    assert (first.parent, second.parent, _place("Sphere")[:]) == (holder, holder, (0, 3, 0))
    yield from hands.click(button)
    yield from hands.click(hands.pixel((-3, -3, 0)))
    assert (first.parent, second.parent, gesture.in_world) == (None, None, [])
    assert hands.undo_steps()[-2:] == ["Pick Parent", "Pick Parent"]


def every_panel_draws_in_every_state(hands):
    names = [cls.__name__.removeprefix("DICEY_PT_") for cls in PANELS]
    bpy.context.scene.dicey.project_dir = str(hands.folder)
    yield from hands.open_sidebar(*names)
    for thing in ("CUBE", "SPOT", "AMBIENT", "SEAT", "STAGE", "GROUP"):
        api.behavior_add([api.add(thing)], "pulse")
        yield from hands.settle()
    api.add_zone(bpy.data.objects["Stage"], [(0, 0), (1, 0), (1, 1)])
    yield from hands.settle()
    api.select(bpy.context.scene.objects)
    bpy.context.view_layer.objects.active = bpy.data.objects["Cube"]
    bpy.data.objects["Cube"]["dt_tags"] = 5
    yield from hands.settle()
    with hands.override():
        bpy.ops.object.editmode_toggle()
    yield from hands.settle()
    with hands.override():
        bpy.ops.wm.call_menu(name="DICEY_MT_actions")
    yield 0.3
    hands.screenshot("menu")
    yield from hands.press("ESC")
    assert bpy.context.mode == "EDIT_MESH"


def f3_finds_an_action(hands):
    cube = api.add("CUBE", (0, 0, 3))
    yield from hands.move((600, 600))
    yield from hands.press("F3")
    yield from hands.type("snap to floor")
    hands.screenshot("search")
    yield from hands.press("RET")
    assert cube.location.z == 0


def the_preferences_draw_with_their_keys(hands):
    """In the sidebar, since Blender's own window lists only add-ons that are installed."""
    drawn = []

    class DICEY_PT_preferences_under_test(layouts.InSidebar, bpy.types.Panel):
        bl_label = "Preferences"

        def draw(self, context):
            with mock.patch.object(preferences.DiceyPreferences, "layout", self.layout, create=True):
                preferences.current().draw(context)
            preferences._draw_keymap(self.layout, context)
            drawn.append(True)

    bpy.utils.register_class(DICEY_PT_preferences_under_test)
    yield from hands.open_sidebar("none")
    hands.screenshot("preferences")
    yield from hands.find("primary_colour", across=(0.6,))
    bpy.utils.unregister_class(DICEY_PT_preferences_under_test)
    assert drawn
