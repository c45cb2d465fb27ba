"""Opens and saves whole .blend files, for the command line."""

from itertools import count
from pathlib import Path

import bpy

from ..rules.refusal import Refusal
from ..rules.wording import last_line


def new_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_file(path: Path) -> None:
    """Scripts in the file do not run."""
    if not path.is_file():
        raise Refusal("There is no such file.")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=False)
    except RuntimeError as error:
        raise Refusal(f"Blender cannot open it: {last_line(error)}") from error


def save(path: Path) -> None:
    if path.suffix != ".blend":
        raise Refusal(f'"{path.name}" is no .blend file name.')
    if bpy.data.version[:2] > bpy.app.version[:2]:
        saved_by = ".".join(map(str, bpy.data.version[:2]))
        raise Refusal(f"It is from Blender {saved_by}, and this older one could lose data by saving it.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.save_as_mainfile(filepath=str(path.absolute()))
    except (OSError, RuntimeError) as error:
        raise Refusal(f'Cannot save "{path}": {last_line(error)}') from error


def unused_folder(path: Path) -> Path:
    """The path, with the first number after it that makes it free."""
    return next(free for n in count(2) if not (free := path.with_name(f"{path.name}-{n}")).exists())
