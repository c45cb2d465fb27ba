"""Paths as artists type them."""

from pathlib import Path

import bpy
from bpy.types import Library

from ...rules.refusal import Refusal


def resolve(filepath: str | Path) -> Path:
    """The absolute path, where // stands for the folder of the .blend."""
    if not str(filepath).strip() or "\0" in str(filepath):
        raise Refusal("No file was given. Choose one.")
    if str(filepath).startswith("//") and not bpy.data.filepath:
        raise Refusal(f'"{filepath}" is relative to the .blend, which is not saved yet. Save it first.')
    return in_blend(str(filepath)).expanduser().absolute()


def in_blend(filepath: str, library: Library | None = None) -> Path:
    """A path that a .blend holds. One that was saved on Windows has backslashes."""
    return Path(
        bpy.path.abspath(filepath.replace("\\", "/") if filepath[:2] == "//" else filepath, library=library)
    )


def user_folder() -> Path:
    """Where the add-on keeps what belongs to this user and to no project."""
    return Path(bpy.utils.user_resource("CONFIG", path="dicey_maker", create=True))


def date(path: Path) -> list[int] | None:
    """What changes when a file does; None when there is no file."""
    try:
        status = path.lstat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ino]
