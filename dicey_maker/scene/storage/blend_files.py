"""Opens and saves whole .blend files, for the command line."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

import bpy

from ...files import locking
from ...files.writing import Transaction
from ...rules.refusal import Refusal
from ...rules.wording import last_line
from . import paths


class Outdated(Refusal):
    """Something else has saved the file since it was opened."""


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


def check_version(may_upgrade: bool) -> None:
    """Refuse to save the open file where this Blender is not the one that saved it."""
    saved_by, this = (".".join(map(str, version[:2])) for version in (bpy.data.version, bpy.app.version))
    if bpy.data.version[:2] > bpy.app.version[:2]:
        raise Refusal(f"It is from Blender {saved_by}, and this older one could lose data by saving it.")
    if saved_by != this and not may_upgrade:
        raise Refusal(
            f"It is from Blender {saved_by}, which may not open it once {this} has saved it. "
            f"Run this with Blender {saved_by}, or add --upgrade."
        )


def saver(path: Path) -> Callable[[], None]:
    """Call this before reading what the save rests on. The function that it gives then saves to the path,
    unless something else has written there since. Afterwards, no data of the open file may be used."""
    date = paths.date(path.resolve())

    def save() -> None:
        if path.suffix != ".blend":
            raise Refusal(f'"{path.name}" is no .blend file name.')
        is_in_place = bpy.data.filepath == str(path.absolute())
        with Transaction() as transaction:
            _write(transaction.draft(path), path, is_in_place)
            with locking.locked(path):
                if paths.date(path.resolve()) != date:
                    raise Outdated(f'"{path.name}" was saved by something else meanwhile. Try again.')
                transaction.commit()

    return save


def _write(draft: Path, path: Path, is_in_place: bool) -> None:
    """On a full disk Blender can write half a file and say nothing, so the draft must prove itself."""
    # Blender gives any other name this ending.
    written = draft.with_name(f"{draft.name}.blend")
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(written), copy=True, relative_remap=not is_in_place)
        bpy.ops.wm.open_mainfile(filepath=str(written), use_scripts=False)
        written.rename(draft)
    except RuntimeError as error:
        raise Refusal(f'Cannot save "{path}" whole. Is the disk full? ({last_line(error)})') from error
    finally:
        for leftover in (written, written.with_name(f"{written.name}@")):
            leftover.unlink(missing_ok=True)


def unused_folder(path: Path) -> Path:
    """The path, with the first number after it that makes it free."""
    return next(free for n in count(2) if not (free := path.with_name(f"{path.name}-{n}")).exists())
