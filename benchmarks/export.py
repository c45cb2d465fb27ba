"""Our exporter beside Blender's, in one process, and the peak memory of each in a process of its own."""

import statistics
import subprocess
import sys
from pathlib import Path

import bpy

from . import scenes
from .measuring import bundled_export, chosen, first_and_next, heading, ms, row, timed, times

ROUNDS = 3
_PEAK = """
import os, sys, bpy
from pathlib import Path
from benchmarks import measuring
measuring.api.enable()
bpy.ops.wm.open_mainfile(filepath="scene.blend")
bpy.context.view_layer.update()
before = measuring.memory("VmRSS")
Path("/proc/self/clear_refs").write_text("5")
getattr(measuring, sys.argv[1])()
Path("peak").write_text(f'{(measuring.memory("VmHWM") - before) / 1e6:.0f} MB')
os._exit(0)
"""


def _peak(exporter: str) -> str:
    """How far the export raises the process's peak above what the open file takes."""
    if sys.platform != "linux":
        return "-"
    subprocess.run([sys.executable, "-c", _PEAK, exporter], check=True, capture_output=True)
    return Path("peak").read_text()


def run(*cases: str) -> None:
    heading(
        "Export to .glb",
        "scene",
        "bundled",
        "first export",
        "after one edit",
        "memory: bundled, ours",
    )
    for name in chosen(scenes.DESIGN, cases):
        scenes.DESIGN[name]()
        bpy.ops.wm.save_as_mainfile(filepath=str(Path("scene.blend").absolute()))
        # In turns, so that a slow spell of the machine falls on both exporters.
        rounds = [
            (timed(bundled_export, runs=1), *first_and_next(2 if bpy.data.armatures else 5))
            for _ in range(ROUNDS)
        ]
        theirs, *ours = map(statistics.median, zip(*rounds))
        cells = (f"{ms(seconds)}, {times(theirs / seconds)}" for seconds in ours)
        row(name, ms(theirs), *cells, f"{_peak('bundled_export')}, {_peak('our_export')}")
