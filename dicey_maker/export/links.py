"""Aims each reference at a node: the target's in the same instance, or else in the nearest one around it."""

from typing import NamedTuple

from bpy.types import Object

from ..gamedata import reference
from ..gamedata.reference import Reference
from ..gltf.elements import Json
from ..gltf.nodes import NodeTable
from ..rules.findings import Findings
from ..rules.wording import quoted
from .objects import ObjectSet


class Placed(NamedTuple):
    """A set whose rows begin at `start`. `prefix` names the instances that it is in."""

    members: ObjectSet
    start: int
    prefix: str


def aim(table: NodeTable, obj: Object, sets: tuple[Placed, ...], findings: Findings) -> None:
    """The object is in the first of the sets."""

    def aimed(link: Reference) -> Json:
        if not (home := next((each for each in sets if link.target in each.members.row), None)):
            findings.add(
                obj, f"It refers to {quoted(link.target.name)}, which is not exported.", reference.DANGLING
            )
            return dict(link)
        row, name = home.start + home.members.row[link.target], home.prefix + link.target.name_full
        table.extras[row] = (table.extras[row] or {}) | {reference.ID: name}
        return link | {reference.KEY: name}

    own = sets[0].start + sets[0].members.row[obj]
    changed = reference.replaced(
        table.extras[own], lambda link: aimed(link) if isinstance(link, Reference) else link
    )
    # It may have been given an id meanwhile, if it refers to itself.
    table.extras[own] = table.extras[own] | changed
