"""The Dicey tool beside the rest of Blender: other views, undo, loading, other tools and disabling."""

import bpy
import numpy as np
from mathutils import Vector

import dicey_maker
from dicey_maker import api
from dicey_maker.ui.tool import overlays
from tests.window import table


def _keymaps():
    return {
        (keymap.name, item.idname, item.to_string())
        for keymap in bpy.context.window_manager.keyconfigs.user.keymaps
        for item in keymap.keymap_items
    }


def quad_view_local_view_undo_and_loading_during_use(hands):
    yield from table.cubes(hands, "perspective", "MOVE", A=(-2, 0, 0), B=(2, 0, 0))
    yield from table.select(hands, "A")
    yield from hands.press("NUMPAD_SLASH")
    yield 0.5
    yield from hands.look("top")
    yield from table.box(hands, (-3, -1, 0), (3, 1, 0))
    assert table.selected() == "A"
    yield from hands.press("NUMPAD_SLASH")
    yield 0.5
    yield from hands.press("Q", ctrl=True, alt=True)
    for region in [region for region in hands.area.regions if region.type == "WINDOW"]:
        yield from hands.click((region.x + region.width * 0.8, region.y + 20))
        yield from table.select(hands, "B")
        before = table.places()
        yield from hands.press("RIGHT_ARROW")
        assert table.near(np.abs(table.places() - before).sum(), 0.5)
        yield from hands.press("ONE", ctrl=True)
        yield from hands.press("ONE")
    yield from hands.press("Q", ctrl=True, alt=True)
    yield from hands.look("top")
    pixel, _ = table.grip(hands, table.places()[1], (0.8, 0, 0))
    yield from hands.drag(pixel, pixel + Vector((80, 0)), release=False)
    yield from hands.press("Z", ctrl=True)
    assert hands.window.modal_operators
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    yield 0.3
    assert not overlays.gesture.in_world


def other_tools_keep_their_keys_and_disabling_leaves_nothing(hands):
    yield from table.cubes(hands, "top", "MOVE", A=(0, 0, 0))
    yield from table.select(hands, "A")
    yield from hands.take_tool("builtin.select_box")
    yield from hands.press("RIGHT_ARROW")
    assert (bpy.context.scene.frame_current, bpy.data.objects["A"].location.x) == (2, 0)
    yield from hands.press("R")
    assert [operator.bl_idname for operator in hands.window.modal_operators] == ["TRANSFORM_OT_rotate"]
    yield from hands.press("ESC")
    yield from hands.take_tool()
    enabled = _keymaps()
    bpy.ops.preferences.addon_disable(module=dicey_maker.__name__)
    yield from hands.look("perspective")
    assert {name for name, *_ in enabled ^ _keymaps()} == {"3D View Tool: Object, Dicey"}, list(
        enabled ^ _keymaps()
    )[:5]
    assert not [operator for _, operator, _ in _keymaps() if "dicey" in operator.lower()]
    yield from hands.press("RIGHT_ARROW")
    assert bpy.context.scene.frame_current == 3
    yield from hands.click(hands.pixel((4, 4, 0)))
    assert table.selected() == ""
    api.enable()
    yield from table.select(hands, "A")
    yield from hands.take_tool()
    yield from hands.press("RIGHT_ARROW")
    assert bpy.data.objects["A"].location.x == 0.5


def the_gizmo_does_not_outlast_the_tool_in_a_new_file(hands):
    yield from table.cubes(hands, "top", "MOVE", A=(0, 0, 0))
    yield from hands.start_afresh()
    cube = api.add("CUBE")
    yield from hands.look("top")
    start, point = table.grip(hands, (0, 0, 0), (0.6, 0, 0))
    yield from hands.drag(start, start + Vector((30, 0)), hands.pixel(point + Vector((2, 0, 0))))
    assert cube.location.x == 0
