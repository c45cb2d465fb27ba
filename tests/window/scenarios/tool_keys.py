"""The Dicey tool's keys: nudges, editing and view bookmarks."""

import math

import bpy
import numpy as np

from dicey_maker import api
from dicey_maker.ui.tool import transform
from tests.window import table


def nudges_follow_the_view(hands):
    turn = math.radians(15)
    for view in table.VIEWS:
        for mode, snap, key, held, channel, expected in (
            ("MOVE", True, "RIGHT_ARROW", {}, "location", (0.5, 0, 0)),
            ("MOVE", True, "UP_ARROW", {}, "location", (0, 0.5, 0)),
            ("SELECT", True, "DOWN_ARROW", {}, "location", (0, -0.5, 0)),
            ("MOVE", True, "UP_ARROW", {"shift": True}, "location", (0, 0, 0.5)),
            ("ROTATE", True, "PAGE_DOWN", {}, "location", (0, 0, -0.5)),
            ("MOVE", False, "LEFT_ARROW", {}, "location", (-0.01524, 0, 0)),
            ("MOVE", False, "UP_ARROW", {"shift": True}, "location", (0, 0.0762, 0)),
            ("MOVE", False, "PAGE_UP", {}, "location", (0, 0, 0.01524)),
            ("ROTATE", True, "RIGHT_ARROW", {}, "rotation_euler", (0, 0, turn)),
            ("MOVE", True, "UP_ARROW", {"alt": True}, "rotation_euler", (-turn, 0, 0)),
            ("SCALE", True, "UP_ARROW", {}, "scale", (1.25, 1.25, 1.25)),
            ("MOVE", True, "LEFT_ARROW", {"alt": True, "shift": True}, "scale", (0.75, 1, 1)),
        ):
            yield from table.cubes(hands, view, mode, A=(0, 0, 0))
            api.select(bpy.data.objects)
            table.session().snap = snap
            yield from hands.press(key, **held)
            assert table.near(getattr(bpy.data.objects["A"], channel), expected), (view, mode, key, held)
    assert bpy.context.scene.frame_current == 1


def a_quick_run_of_nudges_is_one_undo_step(hands):
    yield from table.cubes(hands, "top", "MOVE", A=(0, 0, 0))
    yield from table.select(hands, "A")
    for _ in range(2):
        yield transform.RUN_SECONDS + 0.1
        for _ in range(3):
            yield from hands.press("RIGHT_ARROW")
    assert hands.undo_steps()[-3:] == ["Set Up", "Nudge", "Nudge"]
    for expected in (1.5, 0):
        yield from hands.undo()
        assert bpy.data.objects["A"].location.x == expected


def editing_keys(hands):
    for view in table.VIEWS:
        yield from table.cubes(hands, view, "MOVE", A=(0, 0, 2))
        yield from table.select(hands, "A")
        yield from hands.press("END")
        assert bpy.data.objects["A"].location.z == 0
        yield from hands.press("D", ctrl=True)
        assert api.primary().data != bpy.data.objects["A"].data
        yield from hands.press("D", alt=True)
        assert (api.primary().data, api.primary().location.x) == (bpy.data.objects["A.001"].data, 1)
        yield from hands.press("G", ctrl=True)
        yield from hands.press("C", ctrl=True)
        yield from hands.press("V", ctrl=True)
        assert (table.selected(), len(bpy.context.scene.objects)) == ("Group.001", 6)
        yield from hands.press("F2")
        yield from hands.type("Camp")
        yield from hands.press("RET")
        for key in ("DEL", "BACK_SPACE"):
            yield from hands.press(key)
            yield from hands.press("RET")
            assert "Camp" not in bpy.context.scene.objects
            yield from hands.undo()
            assert table.selected() == "Camp"
        yield from hands.press("Y", ctrl=True)
        assert "Camp" not in bpy.context.scene.objects
        expected = [
            "Set Up",
            "Snap to Floor",
            "Duplicate",
            "Duplicate",
            "Group",
            "Paste",
            "Group.001",
            "Delete to Trash",
        ]
        assert hands.undo_steps()[-8:] == expected, hands.undo_steps()
        yield from hands.press("F", ctrl=True)
        yield from hands.type("grou")
        yield from hands.press("RET")
        assert (table.selected(), hands.undo_steps()[-1]) == ("Group", "Find by Name")
        yield from hands.press("F", ctrl=True)
        yield from hands.type("a")
        yield from hands.press("ESC")
        assert (table.selected(), table.session().name_filter) == ("Group", "")
        api.trash_empty()


def bookmarks_glide_and_are_saved_with_the_file(hands):
    yield from table.cubes(hands, "top", A=(0, 0, 0))
    digits = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
    saved = {}
    for number, digit in enumerate(digits):
        yield from hands.look(table.VIEWS[number % 3], 10 + number, (number, 0, 0))
        yield from hands.press(digit, ctrl=True)
        saved[digit] = np.array(hands.region().data.perspective_matrix)
    bpy.ops.wm.save_as_mainfile(filepath=str(hands.folder / "views.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(hands.folder / "views.blend"))
    yield 0.3
    yield from hands.move((500, 400))
    steps = hands.undo_steps()
    for digit in digits:
        yield from hands.press(digit)
        yield from hands.until(
            lambda digit=digit: table.near(hands.region().data.perspective_matrix, saved[digit]), 3
        )
    yield from hands.push("bookmark_go", "slot=2", kind="TOOL_HEADER")
    yield from hands.until(lambda: table.near(hands.region().data.perspective_matrix, saved["TWO"]), 3)
    assert hands.undo_steps() == steps


def bookmarks_work_with_emulate_numpad_and_leave_a_real_numpad_alone(hands):
    yield from table.cubes(hands, "top", A=(0, 0, 0))
    inputs, bookmarks = bpy.context.preferences.inputs, lambda: bpy.context.scene.dicey.bookmarks.keys()
    yield from hands.press("NUMPAD_1", ctrl=True)
    assert bookmarks() == []
    inputs.use_emulate_numpad = True
    try:
        yield from hands.look("top", 21)
        yield from hands.press("NUMPAD_1", ctrl=True)
        yield from hands.look("top", 5)
        yield from hands.press("NUMPAD_1")
        yield from hands.until(lambda: table.near(hands.region().data.view_distance, 21), 3)
    finally:
        inputs.use_emulate_numpad = False
