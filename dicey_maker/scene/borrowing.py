"""Borrows datablocks from another .blend file, and keeps only those that end up being used."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import ID, Collection, Library, Object, Scene

from ..rules import hierarchy
from ..rules.refusal import Refusal
from . import datablocks


@contextmanager
def borrowed(path: Path, kind: str, home: Collection) -> Iterator[dict[str, ID]]:
    """Link all the datablocks of one kind, by the names that they have in that file, to make copies of.

    Afterwards, what the copies still use becomes local, its objects going into `home`, and the rest
    goes. Appending would be simpler, but takes 5 ms for each object in a large scene.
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
        _keep_what_is_used(library, home)
    finally:
        bpy.data.batch_remove(
            [*(block for block in datablocks.everything() if block.library == library), library]
        )


def _uses(blocks: list[ID]) -> dict[ID, list[ID]]:
    """Which of the blocks each of them uses. Under None is what the rest of the file uses."""
    uses: dict[ID, list[ID]] = {}
    among = set(blocks)
    for block, users in bpy.data.user_map(subset=blocks).items():
        for user in users:
            uses.setdefault(user if user in among else None, []).append(block)
    return uses


def make_local(blocks: list[ID]) -> list[ID]:
    """Users go before what they use. Otherwise Blender would leave them a linked original and make a copy."""
    return [block.make_local() for block in hierarchy.users_first(blocks, _uses(blocks))]


def _keep_what_is_used(library: Library, home: Collection) -> None:
    lent = [block for block in datablocks.everything() if block.library == library]
    # A driver that reads its scene would bring all of that scene along. Here it reads this one.
    scenes = [block for block in lent if isinstance(block, Scene)]
    uses = {user: [block for block in used if block not in scenes] for user, used in _uses(lent).items()}
    needed = hierarchy.with_descendants(uses.get(None, []), uses)
    bpy.data.batch_remove(set(lent).difference(needed, scenes))
    kept = make_local(needed)
    for scene in scenes:
        scene.user_remap(bpy.context.scene)
    housed = {obj for block in kept if isinstance(block, Collection) for obj in block.objects}
    for obj in kept:
        if isinstance(obj, Object) and obj not in housed:
            home.objects.link(obj)
