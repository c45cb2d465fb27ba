"""What only a real window can time. The scenarios are in in_window.py."""

import json
from pathlib import Path

from dicey_maker import api
from tests.support import blender_program

from . import scenes
from .measuring import heading, row


def run(*cases: str) -> None:
    if not blender_program.COMMAND:
        heading("Skipped, since there is no `blender` on the PATH and BLENDER names none", "window")
        return
    # An older Blender cannot open this one's files, so the kit goes over as glTF.
    scenes.level(60)
    api.export("kit.glb")
    flags = ("--factory-startup", "--enable-event-simulate", "-p", 0, 0, 1600, 1000)
    player = blender_program.ROOT / "tests" / "window" / "player.py"
    done = blender_program.run(
        *flags,
        "--python",
        player,
        "--",
        "benchmarks.in_window",
        Path.cwd(),
        *cases,
        profile=Path("profile").absolute(),
    )
    if any(json.loads(Path("results.json").read_text()).values()):
        raise SystemExit(done.stdout)
    for path in sorted(Path().glob("*/table.json")):
        title, columns, *rows = json.loads(path.read_text())
        heading(title, *columns, version=False)
        for cells in rows:
            row(*cells)
