"""Tagging in the sidebar, and exporting from it."""

import bpy

from dicey_maker import api
from dicey_maker.ui import tag_field


def _tags():
    return [api.author_tags(bpy.data.objects[name]) for name in ("Cube", "Cone", "Sphere")]


def _two_of_three_selected(hands, *panels):
    things = [api.add(thing, (x, 0, 0)) for thing, x in (("CUBE", -2), ("CONE", 0), ("SPHERE", 2))]
    api.select(things[:2])
    yield from hands.open_sidebar(*panels)
    yield from hands.checkpoint()


def a_comma_and_enter_each_commit_one_undo_step(hands):
    yield from _two_of_three_selected(hands)
    yield from hands.push("tag_entry")
    yield from hands.type("Enemy")
    assert _tags() == [[], [], []]
    yield from hands.type(",")
    assert _tags() == [["enemy"], ["enemy"], []]
    yield from hands.type(" boss")
    yield from hands.press("RET")
    assert _tags() == [["enemy", "boss"], ["enemy", "boss"], []]
    assert bpy.context.window_manager.dicey.tag_entry == ""
    assert hands.undo_steps()[-3:] == ["Set Up", "Tag All", "Tag All"]
    assert bpy.context.window_manager.operators[-1].name == "Tag All"
    yield from hands.undo()
    assert _tags() == [["enemy"], ["enemy"], []]
    yield from hands.undo()
    assert _tags() == [[], [], []]


def a_platform_tag_is_refused_with_the_reason(hands):
    yield from _two_of_three_selected(hands)
    api.tag_add(bpy.context.selected_objects, "enemy, boss")
    api.tag_add([bpy.data.objects["Sphere"], bpy.data.objects["Cone"]], "loot")
    yield from hands.push("tag_entry")
    yield from hands.type("dt:internal")
    yield from hands.press("RET")
    assert "platform tag" in tag_field.typing.refusal
    assert bpy.context.window_manager.dicey.tag_entry == "dt:internal"
    assert hands.undo_steps()[-1] == "Set Up"
    yield 0.3
    hands.screenshot("refused")


def a_pasted_list_is_taken_whole_or_not_at_all(hands):
    yield from _two_of_three_selected(hands)
    field = yield from hands.find("tag_entry")
    for text, expected in (("a, Red Team", []), ("a, B ,c", ["a", "b", "c"])):
        bpy.context.window_manager.clipboard = text
        yield from hands.click(field)
        yield from hands.press("V", ctrl=True)
        yield from hands.press("RET")
        assert _tags()[0] == expected
        yield 0.4


def escape_drops_what_was_typed(hands):
    yield from _two_of_three_selected(hands)
    yield from hands.push("tag_entry")
    yield from hands.type("oops")
    yield from hands.press("ESC")
    assert _tags() == [[], [], []]
    assert bpy.context.window_manager.dicey.tag_entry == ""


def a_click_elsewhere_commits_like_enter(hands):
    yield from _two_of_three_selected(hands)
    yield from hands.push("tag_entry")
    yield from hands.type("crate")
    yield from hands.click(hands.pixel((2, 0, 0.5)))
    assert _tags() == [["crate"], ["crate"], []]


def chips_pills_and_groups(hands):
    yield from _two_of_three_selected(hands, "tags", "tag_filter", "tag_groups")
    api.tag_add(bpy.context.selected_objects, "enemy")
    api.tag_add([bpy.data.objects["Sphere"]], "loot")
    yield from hands.push("filter_toggle", "enemy")
    assert bpy.context.scene.dicey.tag_filter == "enemy"
    yield from hands.push("tag_color", "loot", across=(0.66, 0.6))
    assert bpy.context.scene.dicey.tag_colors.keys() == ["loot"]
    yield 0.3
    hands.screenshot("groups")
    yield from hands.push("select_tagged", "loot", shift=True)
    assert len(bpy.context.selected_objects) == 3
    yield from hands.push("select_tagged()", across=(0.7,))
    assert {obj.name for obj in bpy.context.selected_objects} == {"Cube", "Cone"}
    yield from hands.push("tag_remove", "enemy")
    assert _tags() == [[], [], ["loot"]]
    yield from hands.undo()
    assert _tags() == [["enemy"], ["enemy"], ["loot"]]


def check_lists_selects_and_fixes(hands):
    yield from _two_of_three_selected(hands, "export", "check")
    bpy.data.objects["Sphere"]["dt_tags"] = "Red Team"
    bpy.data.objects["Cone"].scale.x = -1
    yield from hands.push("dicey.check(")
    yield 0.3
    hands.screenshot("check")
    yield from hands.push("check_select")
    assert [obj.name for obj in bpy.context.selected_objects] == ["Sphere"]
    yield from hands.push("check_fix", across=(0.7,))
    assert _tags()[2] == ["red-team"]


def the_kind_menu_sets_the_kind_of_the_selection(hands):
    yield from _two_of_three_selected(hands, "tags")
    x, y = yield from hands.find("tag_entry")
    yield from hands.click((x + 120, y - 28))
    yield 0.3
    hands.screenshot("kinds")
    yield from hands.press("T")
    assert [api.kind(bpy.data.objects[name]) for name in ("Cube", "Cone", "Sphere")] == [
        "token",
        "token",
        "custom",
    ]
    assert hands.undo_steps()[-2:] == ["Set Up", "Set Kind"]
