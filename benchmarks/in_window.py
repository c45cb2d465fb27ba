"""Scenarios that run inside a windowed Blender. Each leaves a table in its folder."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
from mathutils import Vector

from dicey_maker import api
from dicey_maker.ui import overview
from dicey_maker.ui.layouts import InSidebar
from dicey_maker.ui.tool import overlays, painting, transform
from tests.window.hands import Hands

from .measuring import ms, timed, times
from .scenes import lay_out

SIZES = (100, 1_000, 10_000)


def _level(hands: Hands, size: int) -> None:
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    if not bpy.data.meshes:
        api.import_scene(hands.folder.parent / "kit.glb")
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    api.select(lay_out(bpy.data.meshes[:], size))
    # Software rendering would otherwise spend seconds on each frame.
    for each in bpy.context.scene.objects:
        each.display_type = "BOUNDS"


def _table(hands: Hands, title: str, *rows: list[str]) -> None:
    (hands.folder / "table.json").write_text(
        json.dumps([f"{title} (Blender {bpy.app.version_string}, windowed)", *rows])
    )


def _redraw(hands: Hands, before: Callable[[], object] = lambda: None) -> Iterator[object]:
    """The sidebar's layout and drawing: from the polls that come first, to the handler that comes last."""
    starts, seconds = [], []

    class BENCH_PT_start(InSidebar, bpy.types.Panel):
        bl_label = "Start"
        poll = classmethod(lambda _cls, _context: bool(starts.append(time.perf_counter())))
        draw = lambda _self, _context: None  # noqa: E731

    bpy.utils.register_class(BENCH_PT_start)
    stop = bpy.types.SpaceView3D.draw_handler_add(
        lambda: seconds.append(time.perf_counter() - starts[-1]), (), "UI", "POST_PIXEL"
    )
    while len(seconds) < 21:
        before()
        hands.region("UI").tag_redraw()
        yield
    bpy.types.SpaceView3D.draw_handler_remove(stop, "UI")
    bpy.utils.unregister_class(BENCH_PT_start)
    return statistics.median(seconds)


def sidebar(hands: Hands) -> Iterator[object]:
    rows = []
    # Blender remembers a panel that it has drawn closed, so the whole tab comes last.
    for label, panels in (
        ("tag groups and hierarchy", ("tags", "tag_groups", "hierarchy")),
        ("group edit", ("selection", "group_edit")),
        ("the whole tab", ()),
    ):
        steady, changed = [], 0.0
        for size in SIZES:
            _level(hands, size)
            yield from hands.open_sidebar(*panels)
            steady.append((yield from _redraw(hands)))
            changed = yield from _redraw(hands, overview.forget)
        rows.append([label, *map(ms, steady), times(steady[-1] / steady[0]), ms(changed)])
    _table(
        hands,
        "A sidebar redraw, all selected",
        ["panels", "100 objects", "1,000", "10,000", "ratio", "10,000, first after an edit"],
        *rows,
    )


def placing(hands: Hands) -> Iterator[object]:
    """Beside Blender's move of one object, and its linked duplicate with an undo step."""
    bpy.context.scene.dicey.project_dir, rows = str(hands.folder), []
    api.prefab_save([api.add("CUBE")], "crate")
    bpy.data.batch_remove(bpy.data.meshes)
    for size in (100, 10_000):
        _level(hands, size)
        api.select(bpy.context.scene.objects[:1])
        yield from hands.look("perspective", 30, (20, 20, 0))
        yield from hands.checkpoint()
        with hands.override():
            moving = timed(lambda: bpy.ops.transform.translate(value=(0.5, 0, 0)))
            adding = timed(lambda: (bpy.ops.object.duplicate(linked=True), bpy.ops.ed.undo_push()))
            bpy.ops.dicey.prefab_paint("INVOKE_DEFAULT", name="crate")
        steps, clicks = [], []
        with _clocked(painting.DICEY_OT_prefab_paint) as seconds:
            for number in range(9):
                yield from hands.move(hands.pixel((12 + 2 * number, 20, 0)))
                yield from hands.move(hands.pixel((12 + 2 * number, 21, 0)))
                steps.append(seconds[-1])
                yield from hands.press("LEFTMOUSE")
                yield from hands.move(hands.pixel((12 + 2 * number, 18, 0)))
                clicks.append(sum(seconds[2:]))
                seconds.clear()
        yield from hands.press("ESC")
        for action, own, stock in (("following the pointer", steps, moving), ("a click", clicks, adding)):
            ours = statistics.median(own)
            rows.append([f"{size:,} objects", action, ms(ours), ms(stock), times(ours / stock)])
    _table(hands, "Placing on surfaces", ["scene", "action", "ours", "Blender's", "ratio"], *rows)


def tool(hands: Hands) -> Iterator[object]:
    _level(hands, 10_000)
    yield from hands.look("top", 700, (200, 200, 0))
    yield from hands.take_tool()
    region = hands.region()
    with hands.override():
        box = timed(
            lambda: bpy.ops.dicey.select(start=(0, 0), end=(region.width, region.height), is_box=True),
            lambda: api.select([]),
        )
        count = len(bpy.context.selected_objects)
        stock_box = timed(
            lambda: bpy.ops.view3d.select_box(xmin=0, ymin=0, xmax=region.width, ymax=region.height),
            lambda: api.select([]),
        )
        translate = timed(lambda: bpy.ops.transform.translate(value=(0.5, 0, 0)))
        at_rest = timed(lambda: overlays.current(bpy.context, True))
    rows = [[f"box select of {count:,}", ms(box), f"select_box: {ms(stock_box)}", times(box / stock_box)]]
    for mode, grip in (("MOVE", (60, 0)), ("ROTATE", (53, -53)), ("SCALE", (68, 0))):
        step = yield from _drag_step(hands, mode, Vector(grip))
        rows.append(
            [
                f"a gizmo step: {mode.lower()}",
                ms(step),
                f"translate: {ms(translate)}",
                times(step / translate),
            ]
        )
    rows.append(["an unchanged overlay's Python", f"{at_rest * 1e6:.0f} µs", "", ""])
    _table(hands, "The tool with 10,000 objects selected", ["action", "ours", "Blender's", "ratio"], *rows)


@contextmanager
def _clocked(gesture: type) -> Iterator[list[float]]:
    """The time that each event takes, with the update and the overlay that it causes."""
    follow, seconds = gesture.follow, []

    def clocked(operator: object, context: object, event: object) -> object:
        start = time.perf_counter()
        result = follow(operator, context, event)
        context.view_layer.update()
        overlays.current(context, True)
        seconds.append(time.perf_counter() - start)
        return result

    gesture.follow = clocked
    yield seconds
    gesture.follow = follow


def _drag_step(hands: Hands, mode: str, grip: Vector) -> Iterator[object]:
    """One move of the pointer in a real drag."""
    session = bpy.context.window_manager.dicey
    session.mode, session.snap = mode, False
    yield from hands.settle()
    start = (
        hands.pixel(sum((each.location for each in bpy.context.selected_objects), Vector()) / 10_000) + grip
    )
    with _clocked(transform.DICEY_OT_transform) as seconds:
        yield from hands.drag(*(start + Vector((9, 9)) * n for n in range(8)), release=False)
    yield from hands.press("ESC")
    hands.send("LEFTMOUSE", "RELEASE")
    return statistics.median(sorted(seconds)[-7:])
