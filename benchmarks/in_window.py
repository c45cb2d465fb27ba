"""Scenarios that run inside a windowed Blender. Each leaves a table in its folder."""

import json
import shutil
import statistics
import time
from collections.abc import Callable, Iterator

import bpy
from mathutils import Vector

from dicey_maker import api
from dicey_maker.ui import overview, prefab_palette
from dicey_maker.ui.layouts import InSidebar
from dicey_maker.ui.tool import overlays, transform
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


def palette(hands: Hands) -> Iterator[object]:
    bpy.context.scene.dicey.project_dir = str(hands.folder)
    api.prefab_save([api.add("CUBE")], "0")
    yield from hands.open_sidebar("build", "prefabs")
    seconds, folder = [], hands.folder / "prefabs"
    for count in (5, 7, 500):
        for number in range(1, count):
            for suffix in (".gltf", ".thumb.json"):
                shutil.copy(folder / f"0{suffix}", folder / f"{number}{suffix}")
        prefab_palette.refresh()
        yield 1
        seconds.append((yield from _redraw(hands)))
    _table(
        hands,
        "A redraw of the prefab palette",
        ["5 prefabs", "7: a full page, and the search", "500", "500 beside 5", "500 beside 7"],
        [*map(ms, seconds), *(times(seconds[2] / few) for few in seconds[:2])],
    )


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


def _drag_step(hands: Hands, mode: str, grip: Vector) -> Iterator[object]:
    """One move of the pointer in a real drag, with the update and the overlay that it causes."""
    follow, seconds = transform.DICEY_OT_transform.follow, []

    def clocked(operator: object, context: object, event: object) -> object:
        start = time.perf_counter()
        result = follow(operator, context, event)
        context.view_layer.update()
        overlays.current(context, True)
        seconds.append(time.perf_counter() - start)
        return result

    session = bpy.context.window_manager.dicey
    session.mode, session.snap, transform.DICEY_OT_transform.follow = mode, False, clocked
    yield from hands.settle()
    start = (
        hands.pixel(sum((each.location for each in bpy.context.selected_objects), Vector()) / 10_000) + grip
    )
    yield from hands.drag(*(start + Vector((9, 9)) * n for n in range(8)), release=False)
    transform.DICEY_OT_transform.follow = follow
    yield from hands.press("ESC")
    hands.send("LEFTMOUSE", "RELEASE")
    return statistics.median(sorted(seconds)[-7:])
