"""Seats: a zone and its label, which share a number that no other seat has."""

from collections.abc import Iterator, Sequence
from itertools import count

import bpy
from bpy.types import Object

from ...rules import hierarchy, stages
from ...rules.refusal import Refusal
from ..edits import tagging
from ..storage import stored
from ..transforms.spaces import parent_of

ZONE, LABEL = stages.SEAT_ROLES


def numbers(objects: Sequence[Object], role: str) -> dict[Object, int]:
    """The number of each of the objects that plays this role in a seat."""
    found = {}
    for obj, value in zip(objects, stored.read_all(objects, stored.SEAT)):
        try:
            if value is not None and (seat := stages.read_seat(value))["role"] == role:
                found[obj] = seat["index"]
        except Refusal:
            continue  # The export's report names it.
    return found


def labels_of(objects: Sequence[Object]) -> list[Object]:
    """The labels on those of the objects that are seats."""
    zones = numbers(objects, ZONE)
    labels = numbers(bpy.context.scene.objects[:], LABEL) if zones else {}
    return [label for label, number in labels.items() if zones.get(label.parent) == number]


def free_numbers() -> Iterator[int]:
    objects = bpy.context.scene.objects[:]
    taken = {number for role in stages.SEAT_ROLES for number in numbers(objects, role).values()}
    return (number for number in count() if number not in taken)


def title(number: int) -> str:
    return f"Seat {number}"


def mark(obj: Object, role: str, number: int) -> None:
    stored.write(obj, stored.SEAT, {"index": number, "role": role})
    tagging.add([obj], f"seat-group, seat-group-{number}")


def number_apart(newcomers: Sequence[Object]) -> None:
    """Give a free number to each of these seats that has the number of another."""
    if not (zones := numbers(newcomers, ZONE)):
        return
    taken = set(numbers([obj for obj in bpy.context.scene.objects if obj not in zones], ZONE).values())
    clashing = []
    for zone, number in zones.items():
        if number in taken:
            clashing.append(zone)
        taken.add(number)
    labels = hierarchy.children_of(labels_of(clashing), parent_of)
    for zone, number in zip(clashing, free_numbers()):
        _renumber(zone, ZONE, zones[zone], number)
        for label in labels.get(zone, ()):
            _renumber(label, LABEL, zones[zone], number)


def _renumber(obj: Object, role: str, old: int, new: int) -> None:
    """The name and the text follow, unless the artist has changed them."""
    tagging.remove([obj], f"seat-group-{old}")
    mark(obj, role, new)
    if obj.name.startswith((f"{title(old)}.", f"{title(old)} Label.")):
        obj.name = title(new) if role == ZONE else f"{title(new)} Label"
    if obj.type == "FONT" and obj.data.body == title(old):
        if obj.data.users > 1:
            obj.data = obj.data.copy()
        obj.data.body = title(new)
