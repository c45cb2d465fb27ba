"""Live Export: the time from an edit to the file, its longest pause, and its memory over many edits."""

import gc
import statistics
import time
from pathlib import Path

import bpy

from dicey_maker.ui import live_timer

from . import scenes
from .measuring import bundled_export, chosen, heading, memory, move_one, ms, row, timed

CASES = {
    "100 objects": lambda: scenes.level(100),
    "10,000 objects": lambda: scenes.level(10_000),
    "10,000 objects, two 4K textures": lambda: scenes.with_4k_textures(scenes.level(10_000)),
    "10,000 objects, a rig and a procedural material": scenes.with_a_rig_and_a_bake,
}


def _turn_on() -> None:
    for old in Path().glob("scene.*"):
        old.unlink()
    bpy.context.scene.dicey.project_dir, bpy.context.scene.dicey.live_export = str(Path.cwd()), True
    live_timer.flush()


def _after_a_move() -> tuple[float, float]:
    """The time until the file is written, and the longest tick. This loop stands in for Blender's timer."""
    session = live_timer.current()
    move_one()
    bpy.context.view_layer.update()
    writes, longest, edited = session.writes, 0.0, time.perf_counter()
    while True:
        start = time.perf_counter()
        wait = session.tick()
        longest = max(longest, time.perf_counter() - start)
        if session.writes > writes:
            return time.perf_counter() - edited, longest
        time.sleep(wait)


def run(*cases: str) -> None:
    heading(
        "Live Export to an embedded .gltf",
        "scene",
        "edit to file",
        "longest pause",
        "bundled export",
        "pause as a share of it",
    )
    for name in chosen(CASES, cases):
        CASES[name]()
        _turn_on()
        delay, pause = (statistics.median(column) for column in zip(*(_after_a_move() for _ in range(7))))
        bpy.context.scene.dicey.live_export = False
        theirs = timed(bundled_export, runs=1)
        row(name, ms(delay), ms(pause), ms(theirs), f"1/{theirs / pause:.0f}")
    if not cases:
        mesh, marks = scenes.level(100)[0].data, []
        _turn_on()
        for edit in range(1001):
            mesh.vertices[0].co.x += 0.001
            move_one()
            live_timer.flush()
            if edit in (100, 500, 1000):
                gc.collect()
                marks.append(f"{memory('VmRSS') / 1e6:.0f} MB")
        heading("Memory while editing a mesh under Live Export", "after 100 edits", "500", "1,000")
        row(*marks)
