"""From 10,000 objects to 100,000, time and memory should grow no faster than the scene."""

import tracemalloc

import bpy

from dicey_maker import api
from dicey_maker.export.cache import memory

from . import scenes
from .measuring import first_and_next, heading, ms, our_export, row, timed, times

dicey = bpy.ops.dicey


def _measure(size: int) -> dict[str, float]:
    objects = scenes.level(size)
    results = dict(zip(("first export", "export after one move"), first_and_next(3)))
    memory.shared.clear()
    tracemalloc.start()
    our_export()
    results["export's peak memory"] = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    for name, action in (
        ("select by tag", lambda: dicey.select_tagged(tags="prop")),
        ("tag all", lambda: dicey.tag_add(tags="extra")),
        ("Blender's translate", lambda: bpy.ops.transform.translate(value=(1, 0, 0))),
        ("nudge all", lambda: dicey.nudge(key="RIGHT")),
        ("rotate all", dicey.group_rotate),
        ("check", dicey.check),
    ):
        results[name] = timed(action, runs=1)
    api.select(objects[:100])
    for name, action in (
        ("group 100", dicey.group),
        ("duplicate 100", dicey.duplicate),
        ("delete 1", dicey.delete),
    ):
        results[name] = timed(action, runs=1)
    return results


def run(*_cases: str) -> None:
    small, large = _measure(10_000), _measure(100_000)
    heading("Growth", "action", "10,000 objects", "100,000", "factor")
    for name, values in ((name, (small[name], large[name])) for name in small):
        shown = (f"{value / 1e6:.0f} MB" if "memory" in name else ms(value) for value in values)
        row(name, *shown, times(values[1] / values[0]))
