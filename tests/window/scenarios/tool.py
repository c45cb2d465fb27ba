"""The Dicey tool: every row of its selection styles and of its keys, in three views."""

import math

import bpy
import numpy as np
from mathutils import Matrix, Vector

import dicey_maker
from dicey_maker import api
from dicey_maker.ui import preferences
from dicey_maker.ui.tool import overlays, strokes, transform

VIEWS = ("perspective", "orthographic", "top")


def _session():
    return bpy.context.window_manager.dicey


def _selected():
    return "".join(sorted(obj.name for obj in bpy.context.selected_objects))


def _cubes(hands, view, mode="SELECT", **places):
    """Fresh cubes, none selected, under the tool."""
    bpy.data.batch_remove(bpy.data.objects)
    for name, place in places.items():
        api.add("CUBE", place).name = name
    api.select([])
    _session().mode = mode
    yield from hands.look(view)
    yield from hands.take_tool()
    yield from hands.move(hands.pixel((-3, -3, 0)))


def _select(hands, names):
    api.select([bpy.data.objects[name] for name in names])
    yield from hands.checkpoint()


def _box(hands, *points, margin=12, **held):
    pixels = np.array([hands.pixel(point) for point in points])
    yield from hands.drag(pixels.min(axis=0) - margin, pixels.max(axis=0) + margin, **held)


def _near(a, b):
    return np.allclose(a, b, atol=1e-4)


def clicks_in_each_style(hands):
    for view in VIEWS:
        yield from _cubes(hands, view, A=(-2, 0, 0), B=(2, 0, 0))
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
                before = _selected()
                yield from hands.checkpoint()
                yield from hands.click(point, **held)
                assert _selected() == expected, (view, style, held, before)
                steps = hands.undo_steps()
                assert steps[-1:] == ["Set Up"] if before == expected else steps[-2:] == ["Set Up", "Select"]
                if len(expected) > len(before):
                    assert api.primary().name == (set(expected) - set(before)).pop()
    preferences.current().style = "TABLE"


def boxes_in_each_style(hands):
    for view in VIEWS:
        yield from _cubes(hands, view, A=(-3, 0, 0), B=(3, 0, 0), C=(0, 2, 0), L=(0, -2, 0), H=(0, -1, 0))
        # C's origin is far from its geometry.
        bpy.data.objects["C"].data.transform(Matrix.Translation((0, 2, 0)))
        api.group_lock([bpy.data.objects["L"]])
        api.group_hide([bpy.data.objects["H"]])
        for style in ("TABLE", "STAGE", "MAKER"):
            preferences.current().style = style
            yield from _select(hands, "B")
            yield from _box(hands, (-3, 0, 0), (-3, 0, 0.5), shift=True)
            assert (_selected(), api.primary().name) == ("AB", "B")
            yield from _box(hands, (-3, 0, 0), (-3, 0, 0.5), ctrl=True)
            assert _selected() == ("B" if style == "STAGE" else "AB")
            for point, caught_by in (
                ((0, 2, 0), "STAGE"),
                ((0, 4, 0.5), "TABLE MAKER"),
                ((0.45, 4.45, 1), "MAKER"),
            ):
                yield from _box(hands, point, margin=5)
                assert _selected() == ("C" if style in caught_by else ""), (view, style, point)
            yield from _box(hands, (0, -2, 0), (0, -1, 0.5))
            assert _selected() == ""
    preferences.current().style = "TABLE"


def a_box_starts_on_geometry_and_is_drawn(hands):
    yield from _cubes(hands, "top", A=(0, 0, 0), F=(0, 3, -1))
    bpy.data.objects["F"].scale = (12, 12, 1)
    yield from hands.drag(hands.pixel((-1, -1, 0)), hands.pixel((-1, -1, 0)) + Vector((3, 0)))
    assert _selected() == "F"
    yield from hands.drag(hands.pixel((-2, -2, 0)), hands.pixel((1, 1, 0)), release=False)
    assert len(overlays.gesture.in_pixels) == 2
    hands.screenshot("box")
    yield from hands.press("LEFTMOUSE")
    assert (_selected(), overlays.gesture.in_pixels) == ("A", [])


def icons_instances_and_what_is_behind_the_camera(hands):
    yield from _cubes(hands, "perspective", A=(0, 0, 0), Z=(6, -17, 10))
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
        assert _selected() == expected
    light.location = (0, -1, 1)
    yield from hands.click(hands.pixel(light.location))
    assert _selected() == "A"
    region = hands.region()
    yield from hands.drag(
        (region.x + 80, region.y + 5), (region.x + region.width - 5, region.y + region.height - 60)
    )
    assert _selected() == "AGroupPoint Light"


def _grip(hands, pivot, direction):
    """The pixel, and the point, at an offset from the pivot that is measured in gizmo sizes."""
    right = hands.region().data.view_rotation @ Vector((1, 0, 0))
    size = 75 / (hands.pixel(Vector(pivot) + right) - hands.pixel(pivot)).length
    point = Vector(pivot) + Vector(direction) * size
    return hands.pixel(point), point


def _places():
    bpy.context.view_layer.update()
    return np.array([bpy.data.objects[name].matrix_world.translation for name in "AB"])


def the_gizmo_moves_turns_and_scales(hands):
    start = np.array([(-1, 0, 1), (1, 0, 1)])
    for view in VIEWS:
        yield from _cubes(hands, view, A=start[0], B=start[1], L=(5, 5, 0))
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
            yield from _select(hands, "ABL")
            _session().scale_gizmo = scale_mode
            yield from hands.press(key)
            pixel, point = _grip(hands, (0, 0, 1), grip)
            target = hands.pixel(pull(point))
            yield from hands.drag(pixel, (pixel + target) / 2, target)
            assert _near(_places(), expected), (view, key, _places())
            assert _near(bpy.data.objects["A"].scale, size)
            assert bpy.data.objects["L"].location[:] == (5, 5, 0)
            assert hands.undo_steps()[-2:] == ["Set Up", "Transform"]
            yield from hands.undo()
            assert _near(_places(), start)
    _session().scale_gizmo = "BOTH"
    yield from hands.press("Q")
    yield from hands.drag(pixel, target)
    assert _near(_places(), start)


def escape_puts_everything_back_exactly(hands):
    for view in VIEWS:
        yield from _cubes(hands, view, A=(-1.1, 0, 0), B=(1.1, 0, 0), P=(0, 6, 0))
        a, b, parent = (bpy.data.objects[name] for name in "ABP")
        parent.scale.x, b.rotation_mode, a.rotation_euler = 3, "QUATERNION", (0.1, 0.2, 7)
        api.parent_to_primary([a], parent)
        yield from _select(hands, "AB")

        def channels(objects=(a, b)):
            names = ("location", "rotation_euler", "rotation_quaternion", "scale", "matrix_parent_inverse")
            return [np.array(getattr(obj, name)).tobytes() for obj in objects for name in names]

        for key, grip in (("W", (0.8, 0, 0)), ("E", (0.707, -0.707, 0)), ("R", (0.9, 0, 0))):
            before = channels()
            yield from hands.press(key)
            pixel, _ = _grip(hands, (0, 0, 0), grip)
            yield from hands.drag(pixel, pixel + Vector((120, 90)), release=False)
            assert channels() != before, (view, key)
            yield from hands.press("ESC")
            hands.send("LEFTMOUSE", "RELEASE")
            assert channels() == before
            assert hands.undo_steps()[-1] == "Set Up"


def the_centre_handle_scales_evenly_and_one_target_scales_in_place(hands):
    yield from _cubes(hands, "top", "SCALE", A=(1, 1, 0))
    _session().scale_gizmo = "SPACING"
    yield from _select(hands, "A")
    pixel, _ = _grip(hands, (1, 1, 0), (-1.25, 0, 0))
    yield from hands.drag(pixel, pixel - Vector((94, 0)))
    assert (bpy.data.objects["A"].scale[:], bpy.data.objects["A"].location[:]) == ((2, 2, 2), (1, 1, 0))


def snapping_and_grid_keys(hands):
    yield from _cubes(hands, "top", "MOVE", A=(0, 0, 0))
    yield from _select(hands, "A")
    steps = []
    for key in ("RIGHT_BRACKET",) * 3 + ("LEFT_BRACKET",) * 5:
        yield from hands.press(key)
        steps.append(_session().grid_step)
    assert steps == [1, 2, 2, 1, 0.5, 0.25, 0.1, 0.1]
    yield from hands.press("X")
    pixel, point = _grip(hands, (0, 0, 0), (0.8, 0, 0))
    yield from hands.drag(pixel, hands.pixel(point + Vector((1.25, 0, 0))))
    assert 1.22 < bpy.data.objects["A"].location.x < 1.28


def nudges_follow_the_view(hands):
    turn = math.radians(15)
    for view in VIEWS:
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
            yield from _cubes(hands, view, mode, A=(0, 0, 0))
            api.select(bpy.data.objects)
            _session().snap = snap
            yield from hands.press(key, **held)
            assert _near(getattr(bpy.data.objects["A"], channel), expected), (view, mode, key, held)
    assert bpy.context.scene.frame_current == 1


def a_quick_run_of_nudges_is_one_undo_step(hands):
    yield from _cubes(hands, "top", "MOVE", A=(0, 0, 0))
    yield from _select(hands, "A")
    for _ in range(2):
        yield transform.RUN_SECONDS + 0.1
        for _ in range(3):
            yield from hands.press("RIGHT_ARROW")
    assert hands.undo_steps()[-3:] == ["Set Up", "Nudge", "Nudge"]
    for expected in (1.5, 0):
        yield from hands.undo()
        assert bpy.data.objects["A"].location.x == expected


def editing_keys(hands):
    for view in VIEWS:
        yield from _cubes(hands, view, "MOVE", A=(0, 0, 2))
        yield from _select(hands, "A")
        yield from hands.press("END")
        assert bpy.data.objects["A"].location.z == 0
        yield from hands.press("D", ctrl=True)
        assert api.primary().data != bpy.data.objects["A"].data
        yield from hands.press("D", alt=True)
        assert (api.primary().data, api.primary().location.x) == (bpy.data.objects["A.001"].data, 1)
        yield from hands.press("G", ctrl=True)
        yield from hands.press("C", ctrl=True)
        yield from hands.press("V", ctrl=True)
        assert (_selected(), len(bpy.context.scene.objects)) == ("Group.001", 6)
        yield from hands.press("F2")
        yield from hands.type("Camp")
        yield from hands.press("RET")
        for key in ("DEL", "BACK_SPACE"):
            yield from hands.press(key)
            yield from hands.press("RET")
            assert "Camp" not in bpy.context.scene.objects
            yield from hands.undo()
            assert _selected() == "Camp"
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
        assert (_selected(), hands.undo_steps()[-1]) == ("Group", "Find by Name")
        yield from hands.press("F", ctrl=True)
        yield from hands.type("a")
        yield from hands.press("ESC")
        assert (_selected(), _session().name_filter) == ("Group", "")
        api.trash_empty()


def bookmarks_glide_and_are_saved_with_the_file(hands):
    yield from _cubes(hands, "top", A=(0, 0, 0))
    digits = ("ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
    saved = {}
    for number, digit in enumerate(digits):
        yield from hands.look(VIEWS[number % 3], 10 + number, (number, 0, 0))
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
            lambda digit=digit: _near(hands.region().data.perspective_matrix, saved[digit]), 3
        )
    yield from hands.push("bookmark_go", "slot=2", kind="TOOL_HEADER")
    yield from hands.until(lambda: _near(hands.region().data.perspective_matrix, saved["TWO"]), 3)
    assert hands.undo_steps() == steps


def overlays_follow_edits_and_cost_nothing_at_rest(hands):
    yield from _cubes(hands, "perspective", "MOVE", A=(-2, 0, 0), B=(0, -2, 0))
    lamp, spot = api.add("POINT", (-4, 2, 0)), api.add("SPOT", (3, 0, 1))
    lamp.data.energy, lamp.data.color = 10, (1, 0.4, 0.1)
    spot.data.use_custom_distance, spot.data.cutoff_distance = True, 3.2
    api.add("AMBIENT", (4, -3, -1))
    api.add_zone(api.add("STAGE", (0, 5, 0)), [(0.1, 0.9), (0.9, 0.9), (0.6, 0.4), (0.3, 0.5)])
    api.select([bpy.data.objects["A"], bpy.data.objects["B"], lamp, spot])
    yield from hands.look("perspective", 20, (0, 1, 1))
    hands.screenshot("overlays")
    drawn = overlays.current(bpy.context, True)
    yield from hands.look("top")
    assert all(a is b for a, b in zip(drawn, overlays.current(bpy.context, True), strict=True))
    lamp.data.use_custom_distance, lamp.data.cutoff_distance = True, 7
    yield from hands.settle()
    sphere = next(s for s in overlays.current(bpy.context, True) if s.width == 1 and s.colour[2] < 0.9)
    assert _near(np.linalg.norm(sphere.points - lamp.location, axis=1), strokes.reach(lamp.data))
    assert strokes.reach(lamp.data) == 7


def quad_view_local_view_undo_and_loading_during_use(hands):
    yield from _cubes(hands, "perspective", "MOVE", A=(-2, 0, 0), B=(2, 0, 0))
    yield from _select(hands, "A")
    yield from hands.press("NUMPAD_SLASH")
    yield 0.5
    yield from hands.look("top")
    yield from _box(hands, (-3, -1, 0), (3, 1, 0))
    assert _selected() == "A"
    yield from hands.press("NUMPAD_SLASH")
    yield 0.5
    yield from hands.press("Q", ctrl=True, alt=True)
    for region in [region for region in hands.area.regions if region.type == "WINDOW"]:
        yield from hands.click((region.x + region.width * 0.8, region.y + 20))
        yield from _select(hands, "B")
        before = _places()
        yield from hands.press("RIGHT_ARROW")
        assert _near(np.abs(_places() - before).sum(), 0.5)
        yield from hands.press("ONE", ctrl=True)
        yield from hands.press("ONE")
    yield from hands.press("Q", ctrl=True, alt=True)
    yield from hands.look("top")
    pixel, _ = _grip(hands, _places()[1], (0.8, 0, 0))
    yield from hands.drag(pixel, pixel + Vector((80, 0)), release=False)
    yield from hands.press("Z", ctrl=True)
    assert hands.window.modal_operators
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    yield 0.3
    assert not overlays.gesture.in_world


def _keymaps():
    return {
        (keymap.name, item.idname, item.to_string())
        for keymap in bpy.context.window_manager.keyconfigs.user.keymaps
        for item in keymap.keymap_items
    }


def other_tools_keep_their_keys_and_disabling_leaves_nothing(hands):
    yield from _cubes(hands, "top", "MOVE", A=(0, 0, 0))
    yield from _select(hands, "A")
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
    assert _selected() == ""
    api.enable()
    yield from _select(hands, "A")
    yield from hands.take_tool()
    yield from hands.press("RIGHT_ARROW")
    assert bpy.data.objects["A"].location.x == 0.5
