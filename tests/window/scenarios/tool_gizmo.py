"""The Dicey tool's gizmo: moving, turning, scaling and snapping."""

import math

import bpy
import numpy as np
from mathutils import Vector

from dicey_maker import api
from tests.window import table


def the_gizmo_moves_turns_and_scales(hands):
    start = np.array([(-1, 0, 1), (1, 0, 1)])
    for view in table.VIEWS:
        yield from table.cubes(hands, view, A=start[0], B=start[1], L=(5, 5, 0))
        api.group_lock([bpy.data.objects["L"]])
        diagonal = math.sqrt(0.5)
        for key, scale_mode, grip, pull, expected, size in (
            ("W", "BOTH", (0.8, 0, 0), lambda p: p + Vector((1.1, 0, 0)), start + (1, 0, 0), (1, 1, 1)),
            (
                "W",
                "BOTH",
                (0.45, 0.45, 0),
                lambda p: p + Vector((0.9, -1.6, 0)),
                start + (1, -1.5, 0),
                (1, 1, 1),
            ),
            (
                "E",
                "BOTH",
                (diagonal, -diagonal, 0),
                lambda p: p.reflect((0, 1, 0)),
                [(0, -1, 1), (0, 1, 1)],
                (1, 1, 1),
            ),
            ("R", "BOTH", (0.9, 0, 0), lambda p: p * Vector((2, 1, 1)), start * (2, 1, 1), (2, 1, 1)),
            ("R", "SIZE", (0.9, 0, 0), lambda p: p * Vector((2, 1, 1)), start, (2, 1, 1)),
            ("R", "SPACING", (0.9, 0, 0), lambda p: p * Vector((2, 1, 1)), start * (2, 1, 1), (1, 1, 1)),
        ):
            yield from table.select(hands, "ABL")
            table.session().scale_gizmo = scale_mode
            yield from hands.press(key)
            pixel, point = table.grip(hands, (0, 0, 1), grip)
            target = hands.pixel(pull(point))
            yield from hands.drag(pixel, (pixel + target) / 2, target)
            assert table.near(table.places(), expected), (view, key, table.places())
            assert table.near(bpy.data.objects["A"].scale, size)
            assert bpy.data.objects["L"].location[:] == (5, 5, 0)
            assert hands.undo_steps()[-2:] == ["Set Up", "Transform"]
            yield from hands.undo()
            assert table.near(table.places(), start)
    table.session().scale_gizmo = "BOTH"
    yield from hands.press("Q")
    yield from hands.drag(pixel, target)
    assert table.near(table.places(), start)


def escape_puts_everything_back_exactly(hands):
    for view in table.VIEWS:
        yield from table.cubes(hands, view, A=(-1.1, 0, 0), B=(1.1, 0, 0), P=(0, 6, 0))
        a, b, parent = (bpy.data.objects[name] for name in "ABP")
        parent.scale.x, b.rotation_mode, a.rotation_euler = 3, "QUATERNION", (0.1, 0.2, 7)
        api.parent_to_primary([a], parent)
        yield from table.select(hands, "AB")

        def channels(objects=(a, b)):
            names = ("location", "rotation_euler", "rotation_quaternion", "scale", "matrix_parent_inverse")
            return [np.array(getattr(obj, name)).tobytes() for obj in objects for name in names]

        for key, grip in (("W", (0.8, 0, 0)), ("E", (0.707, -0.707, 0)), ("R", (0.9, 0, 0))):
            before = channels()
            yield from hands.press(key)
            pixel, _ = table.grip(hands, (0, 0, 0), grip)
            yield from hands.drag(pixel, pixel + Vector((120, 90)), release=False)
            assert channels() != before, (view, key)
            yield from hands.press("ESC")
            hands.send("LEFTMOUSE", "RELEASE")
            assert channels() == before
            assert hands.undo_steps()[-1] == "Set Up"


def the_center_handle_scales_evenly_and_one_target_scales_in_place(hands):
    yield from table.cubes(hands, "top", "SCALE", A=(1, 1, 0))
    table.session().scale_gizmo = "SPACING"
    yield from table.select(hands, "A")
    pixel, _ = table.grip(hands, (1, 1, 0), (-1.25, 0, 0))
    yield from hands.drag(pixel, pixel - Vector((94, 0)))
    assert (bpy.data.objects["A"].scale[:], bpy.data.objects["A"].location[:]) == ((2, 2, 2), (1, 1, 0))


def snapping_and_grid_keys(hands):
    yield from table.cubes(hands, "top", "MOVE", A=(0, 0, 0))
    yield from table.select(hands, "A")
    steps = []
    for key in ("RIGHT_BRACKET",) * 3 + ("LEFT_BRACKET",) * 5:
        yield from hands.press(key)
        steps.append(table.session().grid_step)
    assert steps == [1, 2, 2, 1, 0.5, 0.25, 0.1, 0.1]
    yield from hands.press("X")
    pixel, point = table.grip(hands, (0, 0, 0), (0.8, 0, 0))
    yield from hands.drag(pixel, hands.pixel(point + Vector((1.25, 0, 0))))
    assert 1.22 < bpy.data.objects["A"].location.x < 1.28
