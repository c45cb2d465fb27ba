"""Every action through its operator, at three sizes, beside what Blender offers for the same job."""

import math
import statistics
from collections.abc import Callable
from itertools import count
from pathlib import Path

import bpy

from dicey_maker import api

from . import scenes
from .measuring import chosen, heading, ms, row, timed, times

SIZES = (100, 1_000, 10_000)
dicey, stock = bpy.ops.dicey, bpy.ops.object
_serial = count()
Action = Callable[[], object]


def _bare_loop() -> None:
    for obj in bpy.context.scene.objects:
        obj["bare"] = "prop, room-1"


def _translate() -> None:
    bpy.ops.transform.translate(value=(0.5, 0, 0))


def _everything() -> None:
    api.select(bpy.context.scene.objects)


def _tagged() -> None:
    _everything()
    api.tag_add(bpy.context.scene.objects, "extra")


def _untagged() -> None:
    _everything()
    api.tag_remove(bpy.context.scene.objects, "extra")


def _fifth(then: Action = lambda: None) -> Action:
    """Start again from the saved level, with a fifth of it selected: 2,000 of 10,000."""

    def prepare() -> None:
        bpy.ops.wm.open_mainfile(filepath=str(Path("level.blend").absolute()))
        api.select(bpy.context.scene.objects[:][::5])
        then()

    return prepare


# What to do first, our action, and Blender's way with its name.
ACTIONS: dict[str, tuple[Action, Action, Action | None, str]] = {
    "tag all": (_untagged, lambda: dicey.tag_add(tags="extra"), _bare_loop, "a bare loop"),
    "untag all": (_tagged, lambda: dicey.tag_remove(tags="extra"), _bare_loop, "a bare loop"),
    "select all by tag": (
        lambda: api.select([]),
        lambda: dicey.select_tagged(tags="prop"),
        _bare_loop,
        "a bare loop",
    ),
    "set the kind of all": (
        lambda: (_everything(), dicey.set_kind(kind="card")),
        lambda: dicey.set_kind(kind="die"),
        None,
        "",
    ),
    "nudge all": (_everything, lambda: dicey.nudge(key="RIGHT"), _translate, "translate"),
    "rotate all": (_everything, lambda: dicey.group_rotate(angle=math.pi / 12), _translate, "translate"),
    "scale all": (_everything, lambda: dicey.group_scale(factor=1.01), _translate, "translate"),
    "snap all to the floor": (
        lambda: (_everything(), dicey.nudge(key="PAGE_UP")),
        dicey.snap_to_floor,
        None,
        "",
    ),
    "align all": (
        _everything,
        lambda: dicey.group_align(axis="Z", edge=("MIN", "MAX")[next(_serial) % 2]),
        None,
        "",
    ),
    "distribute all": (_everything, dicey.group_distribute, None, ""),
    "arrange all": (_everything, lambda: dicey.group_arrange(pattern="GRID", gap=next(_serial)), None, ""),
    "lock a fifth": (_fifth(), dicey.group_lock, None, ""),
    "hide a fifth": (_fifth(), dicey.group_hide, None, ""),
    "show a fifth": (_fifth(dicey.group_hide), lambda: dicey.group_hide(hidden=False), None, ""),
    "parent a fifth": (_fifth(), dicey.parent_to_primary, stock.parent_set, "parent_set"),
    "detach a fifth": (
        _fifth(dicey.parent_to_primary),
        dicey.detach,
        lambda: stock.parent_clear(type="CLEAR_KEEP_TRANSFORM"),
        "parent_clear",
    ),
    "group a fifth": (_fifth(), dicey.group, None, ""),
    "ungroup a fifth": (_fifth(dicey.group), dicey.ungroup, None, ""),
    "duplicate a fifth": (_fifth(), dicey.duplicate, stock.duplicate, "duplicate"),
    "copy a fifth": (_fifth(), dicey.copy, None, ""),
    "paste a fifth": (_fifth(dicey.copy), dicey.paste, None, ""),
    "delete a fifth": (_fifth(), dicey.delete, stock.delete, "delete"),
    "restore a fifth": (_fifth(dicey.delete), dicey.trash_restore, None, ""),
    "empty the trash of a fifth": (_fifth(dicey.delete), dicey.trash_empty, None, ""),
    "check": (_fifth(), dicey.check, None, ""),
}


def _select_in_a_loop() -> None:
    for obj in bpy.context.scene.objects:
        obj.select_set(True)


def _copy_in_a_loop() -> None:
    home = bpy.data.collections["Level"]
    for obj in bpy.context.selected_objects:
        home.objects.link(obj.copy())


def _unlink_one() -> None:
    bpy.data.collections["Level"].objects.unlink(bpy.context.selected_objects[0])


# The least that any add-on would have to ask of Blender for the action.
FLOORS: dict[str, tuple[Action, str]] = {
    "select all by tag": (_select_in_a_loop, "only `select_set` on each object"),
    "duplicate a fifth": (_copy_in_a_loop, "only `copy` and `link` on each object"),
    "delete a fifth": (_unlink_one, "unlinking a single object"),
}


def _beside_blender(name: str) -> list[str]:
    """All ways are timed in turns, so that a slow spell of the machine falls on each."""
    before, ours, theirs, label = ACTIONS[name]
    floor, least = FLOORS.get(name, (None, ""))
    ways = [way for way in (ours, theirs, floor) if way]
    rounds = 3 if name == "delete a fifth" or not theirs else 7
    own, *others = map(
        statistics.median, zip(*([timed(way, before, 1) for way in ways] for _ in range(rounds)))
    )
    beside = f"{times(own / others[0])} the time of {label} ({ms(others[0])})" if theirs else ""
    return [ms(own), beside, f"{least}: {ms(others[-1])}" if floor else ""]


def run(*cases: str) -> None:
    cells: dict[str, list[str]] = {name: [] for name in chosen(ACTIONS, cases)}
    for size in SIZES:
        scenes.level(size)
        bpy.ops.wm.save_as_mainfile(filepath=str(Path("level.blend").absolute()))
        for name in cells:
            before, ours, *_ = ACTIONS[name]
            cells[name] += _beside_blender(name) if size == SIZES[-1] else [ms(timed(ours, before))]
    heading(
        "Editing", "action", *(f"{size:,} objects" for size in SIZES), "beside Blender, at 10,000", "floor"
    )
    for name, values in cells.items():
        row(name, *values)
