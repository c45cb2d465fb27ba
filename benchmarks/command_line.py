"""Whole commands, with Blender's start."""

import shutil
import subprocess
import sys
from pathlib import Path

import bpy

from . import scenes
from .measuring import heading, ms, row, timed


def _command(*arguments: object) -> str:
    command = [sys.executable, "-m", "dicey_maker", *map(str, arguments)]
    return ms(
        timed(lambda: subprocess.run(command, capture_output=True, check=arguments[0] != "check"), runs=3)
    )


def run(*_cases: str) -> None:
    heading("Command line", "input", "export", "export --target web", "check", "tag --add")
    for size, copies in ((100, 1), (100, 50), (10_000, 1)):
        scenes.level(size)
        bpy.ops.wm.save_as_mainfile(filepath=str(Path("level.blend").absolute()))
        files = [shutil.copy("level.blend", f"level-{number}.blend") for number in range(copies)]
        cells = (
            _command("export", *files),
            _command("export", *files, "--target", "web"),
            _command("check", *files),
            _command("tag", *files, "--add", "x", "-o", "tagged"),
        )
        row(f"{copies} × {size:,} objects", *cells)
    heading("Start", "--version")
    row(_command("--version"))
