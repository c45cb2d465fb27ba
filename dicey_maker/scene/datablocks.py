"""Keeps track of the datablocks that loading a file brings, so that a failed load leaves none behind."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import ID, Collection, Library, Object

from ..rules import hierarchy
from ..rules.refusal import Refusal
from . import selection

_KINDS = (
    *("objects", "meshes", "curves", "lights", "cameras", "armatures", "materials", "images"),
    *("node_groups", "textures", "actions", "collections", "scenes", "particles", "lattices", "metaballs"),
)


def _all() -> list[ID]:
    return [block for kind in _KINDS for block in getattr(bpy.data, kind)[:]]


class Arrivals:
    def __init__(self) -> None:
        self._known = set(_all())

    def blocks(self) -> list[ID]:
        """What is in the file now, and was not at the start."""
        return [block for block in _all() if block not in self._known]

    def remove_unused(self) -> None:
        while unused := [block for block in self.blocks() if not block.users]:
            bpy.data.batch_remove(unused)


@contextmanager
def all_or_nothing() -> Iterator[Arrivals]:
    arrivals, view_layer = Arrivals(), bpy.context.view_layer
    selected, active = selection.selected(view_layer), view_layer.objects.active
    try:
        yield arrivals
    except BaseException:
        bpy.data.batch_remove(arrivals.blocks())
        selection.replace(view_layer, selected, active)
        raise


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
        bpy.data.batch_remove([*(block for block in _all() if block.library == library), library])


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
    lent = [block for block in _all() if block.library == library]
    uses = _uses(lent)
    needed = hierarchy.with_descendants(uses.get(None, []), uses)
    bpy.data.batch_remove(set(lent).difference(needed))
    kept = make_local(needed)
    housed = {obj for block in kept if isinstance(block, Collection) for obj in block.objects}
    for obj in kept:
        if isinstance(obj, Object) and obj not in housed:
            home.objects.link(obj)
