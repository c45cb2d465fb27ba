"""Sets up the virtual environments that the other scripts run in. It runs on any Python 3.8 or later."""

from __future__ import annotations

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import three_js

ROOT = Path(__file__).resolve().parents[1]
# Each Blender's wheel is built for one Python. The first that this machine can run is the default.
PYTHON_FOR = {"5.2": "3.13", "4.5": "3.11", "4.2": "3.11", "5.3": "3.13"}
DEBIAN_LIBRARIES = "libx11-6 libxi6 libxxf86vm1 libxfixes3 libxrender1 libxkbcommon0 libsm6 libgl1 libegl1"


def find_python(version: str) -> str | None:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    candidates = [[sys.executable], [f"python{version}"], ["py", f"-{version}"]]
    candidates += [[str(path)] for path in sorted(pyenv.glob(f"versions/{version}*/bin/python"))]
    probe = "import sys; print('%d.%d' % sys.version_info[:2], sys.executable)"
    for command in candidates:
        if shutil.which(command[0]):
            answer = subprocess.run([*command, "-c", probe], capture_output=True, text=True).stdout
            found, _, path = answer.strip().partition(" ")
            if found == version:
                return path
    return None


def _requirements(groups: list[str]) -> list[str]:
    """The pins in pyproject.toml, where each group is one line. Older Pythons have no TOML reader."""
    text = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    pins = dict(re.findall(r"^([\w-]+) = (\[.*\])$", text.partition("[dependency-groups]")[2], re.MULTILINE))
    return [pin for group in groups for pin in ast.literal_eval(pins[group])]


def environment(name: str, python_versions: list[str], groups: list[str]) -> Path:
    """The Python of an environment that has these dependency groups."""
    home = ROOT / ".venvs" / name
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        base = next(filter(None, map(find_python, python_versions)), None)
        if not base:
            sys.exit(
                f"This needs Python {' or '.join(python_versions)}. Install it from python.org or with pyenv."
            )
        if subprocess.run([base, "-m", "venv", str(home)]).returncode:
            shutil.rmtree(home, ignore_errors=True)
            sys.exit(
                "Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv."
            )
    record = home / "installed.txt"
    installed = record.read_text().split() if record.exists() else []
    missing = [pin for pin in _requirements(groups) if pin not in installed]
    if missing:
        print(f"Installing {' '.join(missing)}", file=sys.stderr)
        if subprocess.run(
            [str(python), "-m", "pip", "install", "--quiet", *missing], stdout=sys.stderr
        ).returncode:
            sys.exit("pip could not install that; its message is above.")
        names = {pin.split("==")[0] for pin in missing}
        record.write_text("\n".join([pin for pin in installed if pin.split("==")[0] not in names] + missing))
    return python


def blender_python(*groups: str) -> Path:
    """A Python that can import bpy. The environment variable DICEY_BPY picks the Blender version."""
    version = os.environ.get("DICEY_BPY") or next((v for v in PYTHON_FOR if find_python(PYTHON_FOR[v])), None)
    if not version:
        sys.exit("Blender's wheels need Python 3.13 or 3.11. Install one from python.org or with pyenv.")
    if version not in PYTHON_FOR:
        sys.exit(f"DICEY_BPY must be one of {', '.join(sorted(PYTHON_FOR))}.")
    name = "bpy-" + version.replace(".", "-")
    python = environment(name, [PYTHON_FOR[version]], [name, *groups])
    if not (works := python.parents[1] / "imports.ok").exists():
        probe = subprocess.run(
            [str(python), "-c", "import bpy, os; os._exit(0)"], capture_output=True, text=True
        )
        if probe.returncode:
            sys.exit(
                f"Blender cannot start: {probe.stderr.strip().rpartition(chr(10))[2]}\n"
                f"It needs some system libraries. On Debian and Ubuntu: sudo apt-get install {DEBIAN_LIBRARIES}"
            )
        works.touch()
    return python


def run(command: list[str | Path]) -> int:
    """Run a command that can import the project."""
    three_js.fetch()
    return subprocess.run(list(map(str, command)), env={**os.environ, "PYTHONPATH": str(ROOT)}).returncode
