"""What Check can mend by itself."""

from collections.abc import Callable, Sequence

import bpy
from bpy.types import Object

from ..gamedata import seat, tags
from ..rules.findings import Finding
from ..rules.refusal import Refusal
from ..scene.edits import tagging
from ..scene.storage import stored
from ..scene.storage.settings import settings_of
from ..scene.things import seats
from . import lint
from .totals import Heavy


def _rename_apart(twins: Sequence[Object]) -> None:
    node_name = settings_of(bpy.context.scene).export_options.engine.node_name
    taken = {node_name(obj.name) for obj in bpy.data.objects}
    for obj in stored.editable(sorted(twins, key=lambda obj: not obj.library)[1:])[0]:
        base = node_name(obj.name)[:56]
        obj.name = next(name for n in range(2, len(taken) + 3) if (name := f"{base}_{n}") not in taken)
        taken.add(obj.name)


_FIXES: dict[str, Callable[[Sequence[Object]], object]] = {
    tags.MISSPELLED.code: tagging.respell,
    lint.NAME_COLLISION.code: _rename_apart,
    seat.COLLISION.code: lambda twins: seats.number_apart(stored.editable(twins[1:])[0]),
}


def objects_of(finding: Finding | Heavy) -> list[Object]:
    wanted = set(finding.objects)
    if not (objects := [obj for obj in bpy.data.objects if obj.name in wanted]):
        raise Refusal("Those objects are gone or renamed. Run Check again.")
    return objects


def fix(finding: Finding) -> None:
    if not finding.fixable:
        raise Refusal("This has no safe automatic fix.")
    _FIXES[finding.code](objects_of(finding))
