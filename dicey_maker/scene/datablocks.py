"""Keeps track of the datablocks that loading a file brings, so that a failed load leaves none behind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import bpy
from bpy.types import ID, Collection, Object

from ..rules import hierarchy
from ..rules.refusal import Refusal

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
    arrivals = Arrivals()
    try:
        yield arrivals
    except BaseException:
        bpy.data.batch_remove(arrivals.blocks())
        raise


def append(path: Path, kind: str) -> dict[str, ID]:
    """Append all the datablocks of one kind, and give them by the names that they have in that file."""
    libraries = set(bpy.data.libraries)
    try:
        with bpy.data.libraries.load(str(path)) as (available, wanted):
            names = list(getattr(available, kind))
            setattr(wanted, kind, list(names))
    except OSError as error:
        raise Refusal(
            f'Blender cannot read "{path.name}". It is damaged, or from a later version.'
        ) from error
    loaded = dict(zip(names, getattr(wanted, kind)))
    # Blender keeps a record of the file, which would be saved as a link to it.
    bpy.data.batch_remove([lib for lib in bpy.data.libraries if lib not in libraries and not lib.users_id])
    return loaded


def keep_only_used(strays: Sequence[Object], members: Sequence[Object], home: Collection) -> None:
    """Of the objects that came along with the members, put those that are needed into `home`, and remove the rest."""
    if not strays:
        return
    uses: dict[ID, list[ID]] = {}
    for block, users in bpy.data.user_map().items():
        for user in users:
            uses.setdefault(user, []).append(block)
    needed = set(hierarchy.with_descendants(members, uses))
    housed = {obj for block in needed if isinstance(block, Collection) for obj in block.objects}
    for obj in strays:
        if obj in needed and obj not in housed:
            home.objects.link(obj)
    bpy.data.batch_remove([obj for obj in strays if obj not in needed])
