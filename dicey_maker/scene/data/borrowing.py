"""Borrows datablocks from another .blend file, and keeps only those that end up being used."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import ID, Library, Scene

from ...rules import hierarchy
from ...rules.refusal import Refusal
from . import datablocks


@contextmanager
def borrowed(path: Path, kind: str) -> Iterator[dict[str, ID]]:
    """Link all the datablocks of one kind, by the names that they have in that file, to make copies of.

    Afterwards, what the copies still use becomes local, and the rest goes.
    Appending would be simpler, but takes 5 ms for each object in a large scene.
    """
    with tempfile.TemporaryDirectory() as folder:
        try:
            # A copy, since the artist may have linked the file itself.
            source = shutil.copy(path, Path(folder, f"{Path(folder).name}.blend"))
            with bpy.data.libraries.load(str(source), link=True) as (available, wanted):
                names = list(getattr(available, kind))
                setattr(wanted, kind, list(names))
        except OSError as error:
            raise Refusal(
                f'Blender cannot read "{path.name}". It is damaged, or from a later version.'
            ) from error
    library = bpy.data.libraries[Path(source).name]
    try:
        yield dict(zip(names, getattr(wanted, kind)))
        _keep_what_is_used(library)
    finally:
        bpy.data.batch_remove(
            [*(block for block in datablocks.everything() if block.library == library), library]
        )


def make_local(blocks: list[ID]) -> list[ID]:
    """Users go before what they use. Otherwise Blender would leave them a linked original and make a copy."""
    return [block.make_local() for block in hierarchy.users_first(blocks, datablocks.uses_among(blocks))]


def _keep_what_is_used(library: Library) -> None:
    lent = [block for block in datablocks.everything() if block.library == library]
    # A driver that reads its scene would bring all of that scene along. Here it reads this one.
    scenes = [block for block in lent if isinstance(block, Scene)]
    uses = {
        user: [block for block in used if block not in scenes]
        for user, used in datablocks.uses_among(lent).items()
    }
    needed = hierarchy.with_descendants(uses.get(None, []), uses)
    bpy.data.batch_remove(set(lent).difference(needed, scenes))
    make_local(needed)
    for scene in scenes:
        scene.user_remap(bpy.context.scene)
