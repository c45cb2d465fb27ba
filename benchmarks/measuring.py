"""Clocks, and the tables that they fill."""

import gc
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import bpy

from dicey_maker import api
from dicey_maker.console import take_output
from dicey_maker.export.cache.memory import shared
from dicey_maker.scene.quirks import versions


def heading(title: str, *columns: str, version: bool = True) -> None:
    print(f"\n{title}" + f" (Blender {bpy.app.version_string})" * version + "\n", file=take_output())
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", file=take_output())


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.{1 if seconds < 0.1 else 0}f} ms"


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 2 else 1}f}×"


def chosen(names: Iterable[str], cases: tuple[str, ...]) -> list[str]:
    return [name for name in names if not cases or any(case in name for case in cases)]


def timed(action: Callable[[], object], before: Callable[[], object] = lambda: None, runs: int = 5) -> float:
    """The median time, with the update of Blender's dependency graph that the action causes."""
    seconds = []
    for _ in range(runs):
        before()
        bpy.context.view_layer.update()
        gc.collect()
        start = time.perf_counter()
        action()
        bpy.context.view_layer.update()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def bundled_export(**options: object) -> None:
    """Blender's exporter at its fastest settings that write tags and clips."""
    bpy.ops.export_scene.gltf(
        filepath="bundled.glb",
        **{"export_extras": True, "export_animations": bool(bpy.data.actions)} | options,
    )


def our_export() -> None:
    bpy.ops.dicey.export(filepath="ours.glb")


def move_one() -> None:
    api.group_move(bpy.context.scene.objects[:1], (0.5, 0, 0))


def key_one() -> None:
    curve = next(curve for curve in versions.curves(bpy.data.actions[0]) if "rotation" in curve.data_path)
    curve.keyframe_points.insert(frame := 2 + len(curve.keyframe_points), curve.evaluate(frame) * 0.99)
    curve.update()


def first_and_next(runs: int = 5) -> tuple[float, float]:
    """Our export from an empty cache, and after one edit: a new key if there are any, or else a move."""
    edit = key_one if bpy.data.actions else move_one
    return timed(our_export, shared.clear, runs), timed(our_export, edit, runs)


def memory(field: str) -> int:
    """VmRSS or VmHWM, in bytes; 0 where the system does not tell."""
    lines = Path("/proc/self/status").read_text().splitlines() if sys.platform == "linux" else []
    return next((int(line.split()[1]) * 1024 for line in lines if line.startswith(field)), 0)
