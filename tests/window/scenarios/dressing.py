"""From a folder of models to a dressed level, by the shelf and the pointer."""

import math

import bpy
import numpy as np

from dicey_maker import api
from dicey_maker.ui import picks, reporting
from tests.support import make

ROOM = "#####\n#...#\n#...#\n....."
# Each model's size, and the middle of that.
MODELS = {
    "props/barrel": ((0.8, 0.8, 1), (0, 0, 0.5)),
    "props/plate": ((0.4, 0.4, 0.05), (0, 0, 0.025)),
    "props/table": ((2, 2, 1), (0, 0, 0.5)),
    "walls/torch": ((0.2, 0.4, 0.8), (0, -0.2, 0)),
    "walls/tile": ((4, 4, 0.1), (0, 0, -0.05)),
    "walls/wall": ((4, 1, 4), (0, 0, 2)),
}


def _add_kit(hands, folder=None):
    session = bpy.context.window_manager.dicey
    if not folder:
        folder = hands.folder / "kit"
        for path, (size, middle) in MODELS.items():
            piece = make.cube(path.partition("/")[2])
            for vertex in piece.data.vertices:
                vertex.co = np.multiply(vertex.co, size) + middle
            api.export(folder / f"{path}.glb")
            bpy.data.objects.remove(piece)
        (folder / "broken.glb").write_text("?")
    bpy.context.scene.dicey.project_dir, session.job, session.place_on = str(hands.folder), "BUILD", "SURFACE"
    yield from hands.open_sidebar()
    with hands.override():
        bpy.ops.dicey.add_kit("INVOKE_DEFAULT")
    yield 1
    for window in bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if area.type == "FILE_BROWSER"):
            area.spaces[0].params.directory = bytes(folder) + b"/"
            yield 0.3
            with bpy.context.temp_override(window=window, area=area):
                bpy.ops.file.execute()
    yield from hands.until(api.prefabs)
    yield from hands.until(lambda: not hands.window.modal_operators, 200)
    yield 1.5


def _pick(hands, name, **held):
    """From the shelf, whose items can be told only by clicking them."""
    shelf = hands.region("ASSET_SHELF")
    yield from hands.click(
        (shelf.x + 40 + 77 * api.prefabs().index(name), shelf.y + shelf.height - 40), **held
    )
    assert picks.current[-1:] == [name], picks.current


def _at(name):
    return [root.location[:] for root in api.prefab_instances(name)]


def a_kit_is_placed_on_floors_tables_and_walls(hands):
    yield from _add_kit(hands)
    assert "broken.glb" in reporting.latest_notes[1]
    with bpy.data.libraries.load(str(hands.folder / "prefabs/blend/wall.blend")) as (_, wanted):
        wanted.collections = ["wall"]
    assert any(wanted.collections[0].preview.image_pixels)
    bpy.data.batch_remove([*bpy.data.objects, *wanted.collections])
    bpy.context.scene.dicey.map_cell = 4
    api.build_map(ROOM, prefabs={"#": "wall", ".": "tile"})
    yield from hands.look("perspective", 24)
    yield from hands.checkpoint()
    for name, point in (("table", (-3, -2, 0)), ("plate", (-3.3, -2.2, 1)), ("torch", (1, 5.5, 2.5))):
        yield from _pick(hands, name)
        yield from hands.click(hands.pixel(point))
        assert np.allclose(_at(name), [point], atol=0.06)
    yield from hands.click(hands.pixel((-7.5, 0, 2)))
    assert np.isclose(api.primary().rotation_euler.z, math.pi / 2, atol=1e-3)

    yield from _pick(hands, "barrel")
    yield from _pick(hands, "plate", shift=True)
    session = bpy.context.window_manager.dicey
    session.spacing, session.random_turn, session.random_size = 1, math.pi, 20
    yield from hands.drag(*map(hands.pixel, [(-5, -6, 0), (0, -5.5, 0), (6, -6, 0)]), release=False)
    hands.screenshot("scatter")
    hands.send("LEFTMOUSE", "RELEASE")
    yield from hands.settle()
    props = bpy.context.selected_objects
    assert 9 <= len(props) <= 12 and len({round(each.scale.x, 3) for each in props}) > 5
    assert hands.undo_steps()[-1] == f"Place {len(props)} Prefabs"
    count = len(bpy.context.scene.objects) - len(props)
    yield from hands.press("Z", ctrl=True)
    assert len(bpy.context.scene.objects) == count
    session.spacing = session.random_turn = session.random_size = 0

    session.grid = "CELL"
    yield from _pick(hands, "wall")
    yield from hands.move(hands.pixel((4, -2, 0)))
    yield from hands.press("TAB")
    yield from hands.press("R")
    for _ in range(2):
        yield from hands.drag(hands.pixel((4.4, 2.3, 0)), hands.pixel((4.2, -6.5, 0)))
    yield from hands.press("ESC")
    assert sorted(each.location[:] for each in bpy.context.selected_objects) == [
        (4, y, 0) for y in (-6, -2, 2)
    ]
    assert (len(bpy.context.scene.objects), list(hands.window.modal_operators)) == (count + 3, [])
    session.grid = "0.5"

    api.tag_color("wall", (1, 0.2, 0.2))
    yield 0.5
    hands.screenshot("dressed")

    bpy.ops.wm.save_as_mainfile(filepath=str(hands.folder / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath, load_ui=True)
    yield 1
    yield from hands.push("job", across=(0.35,))
    yield from hands.until(lambda: hands.region("ASSET_SHELF").height > 1)
    yield 1.5
    yield from _pick(hands, "table")
    yield from hands.move(hands.pixel((0, 0, 0)))
    yield from hands.press("ESC")


def each_job_fits_the_screen_and_holds_still(hands):
    bpy.context.scene.dicey.project_dir = str(hands.folder)
    things = [api.add(thing, (x, 0, 0)) for x, thing in enumerate(("CUBE", "POINT", "CONE"))]
    api.tag_add(things[:1], "a, b, c, d, e, f"), api.set_physics(things[:1], "DYNAMIC")
    things[0].rotation_mode, things[0].rotation_quaternion = "QUATERNION", (1, 0, 0, 1)
    yield from hands.open_sidebar()
    for job, command in (("EDIT", "dicey.delete"), ("PLAY", "show_shapes"), ("EXPORT", "dicey.export(")):
        bpy.context.window_manager.dicey.job = job
        api.select(things)
        yield 0.2
        point = yield from hands.find(command, across=(0.4,))
        hands.screenshot(f"job-{job}")
        for chosen in (things[:1], things[1:2]):
            api.select(chosen)
            yield from hands.move((point[0] + 2, point[1]))
            yield from hands.move(point)
            assert command in hands._hovered("UI")
