"""dt_seat: the number of a seat, on its zone and its label."""

from collections.abc import Sequence

from bpy.types import Object

from ..rules import hierarchy, stages
from ..rules.findings import Cause, Findings
from ..scene.storage import stored
from ..scene.things import seats
from .extra import Extra

COLLISION = Cause("seat-collision", fix="Renumber")


def check(objects: Sequence[Object], findings: Findings) -> None:
    numbers = seats.numbers(objects, seats.ZONE)
    for number, twins in hierarchy.children_of(numbers, numbers.get).items():
        if len(twins) > 1:
            findings.add_all(twins, f"{len(twins):,} seats have the number {number}.", COLLISION)


EXTRA = Extra(stored.SEAT, lambda value, _report: stages.read_seat(value))
