"""Group Edit: one change to all the entities in a scope."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...rules import arrangement, hierarchy, tags
from ...rules.arrangement import AXES, Motion
from ...rules.matrices import Floats
from ...rules.nudges import Nudge
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..storage import stored
from ..transforms import locks
from ..transforms.extents import Extents
from ..transforms.movable import Movable
from ..transforms.spaces import children_in
from . import selection, tagging
from .outcome import Outcome

SCOPES = ("SELECTION", "DESCENDANTS", "CHILDREN", "TAGGED")


def scope(
    name: str, folder: Collection | None = None, tag_filter: str = "", match_all: bool = False
) -> list[Object]:
    """The entities in a scope. Descendants and children are the `folder`'s, or else the primary's."""
    arrangement.choice(name, SCOPES)
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    if name == "SELECTION":
        found, emptiness = selection.selected(view_layer), "Nothing is selected."
    elif name == "TAGGED":
        if not tags.parse_filter(tag_filter):
            raise Refusal("The tag filter is empty. Pick a tag in it first.")
        found, emptiness = (
            tagging.matching(scene, tag_filter, match_all),
            f"Nothing is tagged {quoted(tag_filter)}.",
        )
    elif folder:
        found = (folder.all_objects if name == "DESCENDANTS" else folder.objects)[:]
        emptiness = f"{quoted(folder.name)} holds no objects."
    elif primary := selection.primary(view_layer):
        children = children_in(scene)
        found = (
            hierarchy.with_descendants([primary], children)[1:]
            if name == "DESCENDANTS"
            else children.get(primary, [])
        )
        emptiness = f"{quoted(primary.name)} has no children."
    else:
        found, emptiness = [], "Neither an object nor a folder is picked."
    if not found:
        raise Refusal(f"{emptiness} The scope is empty.")
    return found


def set_locked(objects: Sequence[Object], locked: bool) -> Outcome:
    local, skipped = stored.editable(objects)
    locks.set_locked(local, locked)
    return Outcome(len(local), skipped)


def move(objects: Sequence[Object], offset: Sequence[float]) -> Outcome:
    movable = Movable(objects)
    return movable.apply(arrangement.moved(movable.origins, offset))


def scale(objects: Sequence[Object], factor: float, mode: str) -> Outcome:
    movable = Movable(objects)
    return movable.apply(arrangement.scaled(movable.origins, factor, mode, movable.centre))


def rotate(
    objects: Sequence[Object], angle: float, axis: str, primary: Object | None, in_place: bool
) -> Outcome:
    """About the `primary`'s origin, or without one, the centre."""
    movable = Movable(objects)
    pivot = None if in_place else movable.pivot(primary)
    return movable.apply(arrangement.turned(movable.origins, arrangement.unit(axis), angle, pivot))


def nudge(
    objects: Sequence[Object], key: Nudge, view_rotation: Floats, pivot: Object | None, scale_mode: str
) -> Outcome:
    """About the `pivot`'s origin, or without one, the centre."""
    movable = Movable(objects)
    sizes = movable.sizes(selection.primary(bpy.context.view_layer))
    centre, mode = movable.pivot(pivot), movable.scale_mode(scale_mode)
    outcome = movable.apply(key.motion(movable.origins, centre, view_rotation, sizes, mode))
    # An empty step would take the place of the run's, and Blender would not redraw what undo then puts back.
    if not movable.has_changed:
        raise Refusal("That step changes nothing: its axis is locked, or the scale is at its smallest.")
    return outcome


def _shift(movable: Movable, distances: Floats, axis: str) -> Outcome:
    return movable.apply(Motion(movable.origins + np.outer(distances, arrangement.unit(axis))))


def _spans(movable: Movable, axis: str) -> tuple[Floats, Floats]:
    return Extents(movable.objects).along(arrangement.choice(axis, AXES))


def align(objects: Sequence[Object], axis: str, edge: str) -> Outcome:
    movable = Movable(objects)
    return _shift(movable, arrangement.aligned(*_spans(movable, axis), edge), axis)


def distribute(objects: Sequence[Object], axis: str) -> Outcome:
    movable = Movable(objects)
    return _shift(movable, arrangement.distributed(*_spans(movable, axis)), axis)


def arrange(objects: Sequence[Object], pattern: str, gap: float) -> Outcome:
    """`gap` is left between the widest footprints."""
    movable = Movable(objects)
    extents = Extents(movable.objects)
    footprints = np.array([highs - lows for lows, highs in map(extents.along, (0, 1))])
    # On a ring, neighbours also meet corner to corner.
    widest = float((np.hypot(*footprints) if pattern == "RING" else footprints).max())
    return movable.apply(arrangement.arranged(movable.origins, pattern, widest + gap))


def snap_to_floor(objects: Sequence[Object]) -> Outcome:
    movable = Movable(objects)
    return movable.apply(arrangement.moved(movable.origins, (0, 0, -_spans(movable, "Z")[0].min())))
