"""What objects carry for the game: their extras, and their extension bodies."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import Any

from bpy.types import Object

from ..gamedata import extensions, extras, reference
from ..gltf.elements import Json
from ..rules.behavior_types import Types
from ..rules.findings import Findings, Subject
from ..rules.steps import Progress, Steps, batches
from ..scene.storage import stored, type_file
from .run import Run

_BATCH = 5000


@dataclass
class GameData:
    """`extras` has an entry for every object that was read, and `extensions` only for those with any."""

    extras: dict[Object, Json] = field(default_factory=dict)
    extensions: dict[Object, Json] = field(default_factory=dict)
    # Every key among the extras, and the objects that refer to others.
    keys: set[str] = field(default_factory=set)
    referring: set[Object] = field(default_factory=set)
    # Each piece of a map has its own, so these join the extras last.
    cells: dict[Object, Any] = field(default_factory=dict)
    _types: Callable[[], Types] = field(default_factory=lambda: cache(type_file.read))

    def add(self, obj: Object, more: Json) -> None:
        self.extras[obj] = self.extras[obj] | more
        self.keys.update(more)

    def add_cells(self) -> None:
        self.extras.update((obj, self.extras[obj] | {stored.CELL: cell}) for obj, cell in self.cells.items())

    def read(self, objects: Sequence[Object], locked: Sequence[bool], run: Run) -> Steps[None]:
        for batch in batches(len(objects), _BATCH):
            groups = _alike(objects[batch], locked[batch], self.cells)
            for found, is_locked, members in groups:
                self._add_extras(members, found, is_locked, run.findings)
            asked = [(found, members) for found, _, members in groups]
            self.extensions |= extensions.write(asked, run.findings)
            yield Progress("Reading tags", 0.05)

    def _add_extras(self, members: list[Object], found: Json, is_locked: bool, findings: Findings) -> None:
        own = Findings()
        self.extras |= dict.fromkeys(
            members, written := extras.of_object(members[0], found, is_locked, own, self._types)
        )
        self.keys.update(written)
        if any(type(value) not in (str, int, float, bool) for value in found.values()) and reference.is_in(
            written
        ):
            self.referring.update(members)
        for finding in own:
            findings.update((replace(finding, subjects=(Subject.of(obj),)), None) for obj in members)


def _alike(
    objects: Sequence[Object], locked: Sequence[bool], cells: dict[Object, Any]
) -> list[tuple[Json, bool, list[Object]]]:
    """Most objects have the same few tags, so those with equal properties are worked out together."""
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    found = extras.properties(objects)
    for row, own in enumerate(found) if stored.CELL in map(itemgetter(0), chain.from_iterable(found)) else ():
        if hasattr(cell := dict(own).get(stored.CELL), "to_list"):
            cells[objects[row]] = cell.to_list()
            found[row] = tuple(item for item in own if item[0] not in (stored.CELL, stored.MAP_PIECE))
    for row, key in enumerate(zip(found, locked)):
        try:
            groups[key].append(row)
        except TypeError:  # A list is no key.
            groups[row].append(row)
    result = []
    for rows in groups.values():
        twins: defaultdict[str, list[int]] = defaultdict(list)
        # 1, 1.0 and True are equal, but are not written alike.
        if len(rows) > 1 and any(type(value) is not str for _, value in found[rows[0]]):
            for row in rows:
                twins[repr(found[row])].append(row)
        result += [
            (dict(found[same[0]]), locked[same[0]], list(map(objects.__getitem__, same)))
            for same in twins.values() or [rows]
        ]
    return result
