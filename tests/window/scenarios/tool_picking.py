"""The Dicey tool's clicks and boxes, in each selection style and in three views."""

from types import SimpleNamespace
from unittest import mock

import bpy
from mathutils import Matrix, Vector

from dicey_maker import api
from dicey_maker.ui import preferences
from dicey_maker.ui.tool import keys, overlays
from tests.support import make
from tests.window import table


def clicks_in_each_style(hands):
    for view in table.VIEWS:
        yield from table.cubes(hands, view, A=(-2, 0, 0), B=(2, 0, 0))
        a, b, nothing = hands.pixel((-2, 0, 1)), hands.pixel((2, 0, 1)), hands.pixel((0, -3, 0))
        for style in ("TABLE", "STAGE", "MAKER"):
            preferences.current().style = style
            for point, held, expected in (
                (a, {}, "A"),
                (b, {"ctrl": True}, "AB"),
                (a, {}, "AB"),
                (nothing, {"shift": True}, "AB"),
                (b, {"ctrl": True}, "A"),
                (b, {"shift": True}, "AB"),
                (b, {"shift": True}, "A" if style == "MAKER" else "AB"),
                (nothing, {}, ""),
            ):
                before = table.selected()
                yield from hands.checkpoint()
                yield from hands.click(point, **held)
                assert table.selected() == expected, (view, style, held, before)
                steps = hands.undo_steps()
                assert steps[-1:] == ["Set Up"] if before == expected else steps[-2:] == ["Set Up", "Select"]
                if len(expected) > len(before):
                    assert api.primary().name == (set(expected) - set(before)).pop()
    preferences.current().style = "TABLE"


def boxes_in_each_style(hands):
    for view in table.VIEWS:
        yield from table.cubes(
            hands, view, A=(-3, 0, 0), B=(3, 0, 0), C=(0, 2, 0), L=(0, -2, 0), H=(0, -1, 0)
        )
        # C's origin is far from its geometry.
        bpy.data.objects["C"].data.transform(Matrix.Translation((0, 2, 0)))
        api.group_lock([bpy.data.objects["L"]])
        api.group_hide([bpy.data.objects["H"]])
        for style in ("TABLE", "STAGE", "MAKER"):
            preferences.current().style = style
            yield from table.select(hands, "B")
            yield from table.box(hands, (-3, 0, 0), (-3, 0, 0.5), shift=True)
            assert (table.selected(), api.primary().name) == ("AB", "B")
            yield from table.box(hands, (-3, 0, 0), (-3, 0, 0.5), ctrl=True)
            assert table.selected() == ("B" if style == "STAGE" else "AB")
            for point, caught_by in (
                ((0, 2, 0), "STAGE"),
                ((0, 4, 0.5), "TABLE MAKER"),
                ((0.45, 4.45, 1), "MAKER"),
            ):
                yield from table.box(hands, point, margin=5)
                assert table.selected() == ("C" if style in caught_by else ""), (view, style, point)
            yield from table.box(hands, (0, -2, 0), (0, -1, 0.5))
            assert table.selected() == ""
    preferences.current().style = "TABLE"


def a_box_starts_on_geometry_and_is_drawn(hands):
    yield from table.cubes(hands, "top", A=(0, 0, 0), F=(0, 3, -1))
    bpy.data.objects["F"].scale = (12, 12, 1)
    yield from hands.drag(hands.pixel((-1, -1, 0)), hands.pixel((-1, -1, 0)) + Vector((3, 0)))
    assert table.selected() == "F"
    yield from hands.drag(hands.pixel((-2, -2, 0)), hands.pixel((1, 1, 0)), release=False)
    assert len(overlays.gesture.in_pixels) == 2
    hands.screenshot("box")
    yield from hands.press("LEFTMOUSE")
    assert (table.selected(), overlays.gesture.in_pixels) == ("A", [])


def icons_instances_and_what_is_behind_the_camera(hands):
    yield from table.cubes(hands, "perspective", A=(0, 0, 0), Z=(6, -17, 10))
    light = api.add("POINT", (3, 0, 0))
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(bpy.data.objects["A"].copy())
    instancer = api.add("GROUP", (-3, 0, 0))
    instancer.instance_type, instancer.instance_collection = "COLLECTION", kit
    for point, expected in (
        (hands.pixel(light.location) + Vector((12, 0)), "Point Light"),
        (hands.pixel(light.location) + Vector((22, 0)), ""),
        (hands.pixel((-3, 0, 0.9)), "Group"),
    ):
        yield from hands.click(point)
        assert table.selected() == expected
    light.location = (0, -1, 1)
    yield from hands.click(hands.pixel(light.location))
    assert table.selected() == "A"
    region = hands.region()
    yield from hands.drag(
        (region.x + 80, region.y + 5), (region.x + region.width - 5, region.y + region.height - 60)
    )
    assert table.selected() == "AGroupPoint Light"


def cameras_speakers_probes_and_empties_are_picked_by_their_icons(hands):
    yield from table.cubes(hands, "top")
    data = bpy.data
    kinds = (data.cameras.new("C"), data.speakers.new("S"), data.lightprobes.new("P", "SPHERE"), None)
    for each in [make.thing(f"Icon {x}", kind, (2 * x - 3, 0, 0)) for x, kind in enumerate(kinds)]:
        yield from hands.click(hands.pixel(each.location) + Vector((0, 12)))
        assert table.selected() == each.name


def cmd_click_toggles_with_the_keys_of_a_mac(hands):
    yield from table.cubes(hands, "top", A=(-2, 0, 0), B=(2, 0, 0))
    bpy.ops.preferences.addon_disable(module="dicey_maker")
    with mock.patch.object(keys, "sys", SimpleNamespace(platform="darwin")):
        api.enable()
    yield from hands.take_tool()
    yield from table.select(hands, "A")
    yield from hands.click(hands.pixel((2, 0, 1)), oskey=True)
    after_click = table.selected()
    yield from hands.press("G", oskey=True)
    bpy.ops.preferences.addon_disable(module="dicey_maker")
    assert (after_click, table.selected()) == ("AB", "Group")


def a_click_takes_a_whole_prefab_and_the_next_a_part(hands):
    yield from table.cubes(hands, "top", A=(-2, 0, 0), B=(2, 0, 0))
    bpy.context.scene.dicey.project_dir = str(hands.folder)
    api.prefab_save(bpy.context.scene.objects, "Pair")
    bpy.data.batch_remove(bpy.data.objects)
    api.prefab_place("Pair")
    api.select([])
    for x, expected in ((-2, "Pair"), (-2, "A"), (2, "B"), (5, "")):
        yield from hands.click(hands.pixel((x, 0, 1)))
        assert table.selected() == expected
    for expected in ("Pair", ""):
        yield from hands.click(hands.pixel((2, 0, 1)), ctrl=True)
        assert table.selected() == expected
    yield from hands.click(hands.pixel((2, 0, 1)))
    yield 0.3
    hands.screenshot("whole-prefab")
    yield from hands.press("DEL")
    yield from hands.press("RET")
    assert not bpy.context.scene.objects


def a_box_takes_an_instance_as_one_thing(hands):
    yield from table.cubes(hands, "top", A=(0, 0, 0), B=(1.5, 0, 0))
    bpy.context.scene.dicey.project_dir = str(hands.folder)
    api.prefab_save(bpy.data.objects[:], "pair")
    bpy.data.batch_remove(bpy.data.objects)
    api.prefab_place("pair"), api.select([])
    yield from hands.settle()
    yield from hands.drag(hands.pixel((-3, -3, 0)), hands.pixel((3, 3, 0)))
    assert [obj.name for obj in bpy.context.selected_objects] == ["pair"]
