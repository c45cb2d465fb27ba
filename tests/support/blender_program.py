"""The Blender program, as opposed to the Python module that the other tests run on."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_given = os.environ.get("BLENDER", "")
COMMAND = (
    [_given]
    if Path(_given).is_file()
    else shlex.split(_given) or list(filter(None, [shutil.which("blender")]))
)

needed = [
    pytest.mark.window,
    pytest.mark.skipif(not COMMAND, reason="there is no `blender` on the PATH, and BLENDER names none"),
]


def run(*arguments, profile):
    profile.mkdir(exist_ok=True)
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(profile)}
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=ROOT,
        env=environment,
        capture_output=True,
        text=True,
        timeout=900,
    )
