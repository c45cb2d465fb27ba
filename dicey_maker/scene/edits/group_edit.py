"""Group Edit: one change to all the entities in a scope."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...rules import arrangement, grids, hierarchy, tags
from ...rules.arrangement import AXES, Motion
from ...rules.grids import Grid
from ...rules.matrices import Floats
from ...rules.nudges import Nudge
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ..storage import stored
from ..transforms import locks
from ..transforms.extents import Extents
from ..transforms.movable import Movable
from ..transforms.spaces import children_in
from ..transforms.surfaces import Surfaces
from . import selection, tagging
from .outcome import Outcome

# Where a drop looks down from, as shares of an object's bounds. From half way up, what has sunk in comes out.
_PROBES = np.array([(0.5, 0.5, 0.5), *((x, y, 0.5) for x in (0.25, 0.75) for y in (0.25, 0.75))])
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
    return movable.apply(arrangement.scaled(movable.origins, factor, mode, movable.center))


def rotate(
    objects: Sequence[Object], angle: float, axis: str, primary: Object | None, in_place: bool
) -> Outcome:
    """About the `primary`'s origin, or without one, the center."""
    movable = Movable(objects)
    pivot = None if in_place else movable.pivot(primary)
    return movable.apply(arrangement.turned(movable.origins, arrangement.unit(axis), angle, pivot))


def nudge(
    objects: Sequence[Object], key: Nudge, view_rotation: Floats, pivot: Object | None, scale_mode: str
) -> Outcome:
    """About the `pivot`'s origin, or without one, the center."""
    movable = Movable(objects)
    sizes = movable.sizes(selection.primary(bpy.context.view_layer))
    center, mode = movable.pivot(pivot), movable.scale_mode(scale_mode)
    outcome = movable.apply(key.motion(movable.origins, center, view_rotation, sizes, mode))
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


def arrange(
    objects: Sequence[Object], pattern: str, gap: float, grid: Grid, face_center: bool = False
) -> Outcome:
    """`gap` is left between the widest footprints. On a hexagonal grid, the cells of a GRID set the gap."""
    movable = Movable(objects)
    extents = Extents(movable.objects)
    footprints = np.array([highs - lows for lows, highs in map(extents.along, (0, 1))])
    if pattern == "GRID" and grid.is_hexagonal:
        return movable.apply(
            arrangement.honeycomb(movable.origins, grid.holding(footprints.min(axis=0).max()))
        )
    # On a ring, neighbors also meet corner to corner.
    widest = float((np.hypot(*footprints) if pattern == "RING" else footprints).max())
    motion = arrangement.arranged(movable.origins, pattern, widest + gap)
    faces = face_center and pattern == "RING"
    return movable.apply(arrangement.facing_center(motion.origins, movable.worlds) if faces else motion)


def snap_to_floor(objects: Sequence[Object]) -> Outcome:
    movable = Movable(objects)
    return movable.apply(arrangement.moved(movable.origins, (0, 0, -_spans(movable, "Z")[0].min())))


def drop_to_surface(objects: Sequence[Object]) -> Outcome:
    """Each rests on the highest thing under its middle, or on the floor. The lowest go first, so stacks stay."""
    movable = Movable(objects)
    lows, highs = np.array(list(map(Extents(movable.objects).along, range(3)))).transpose(1, 2, 0)
    children, surfaces = children_in(bpy.context.scene), Surfaces()
    numbers = {
        obj: at
        for at, root in enumerate(movable.objects)
        for obj in hierarchy.with_descendants([root], children)
    }
    shifts, waiting = np.zeros(len(lows)), set(numbers)
    families = hierarchy.children_of(numbers, numbers.get)
    for at in lows[:, 2].argsort(kind="stable").tolist():
        hits = surfaces.below(lows[at] + _PROBES * (highs[at] - lows[at]), waiting)
        heights = [hit.point[2] + (shifts[numbers[hit.owner]] if hit.owner in numbers else 0) for hit in hits]
        shifts[at] = max(heights, default=0) - lows[at, 2]
        waiting.difference_update(families[at])
    return _shift(movable, shifts, "Z")


def grid_for(objects: Sequence[Object]) -> Grid:
    """The grid that the first of the objects is a tile of."""
    width, depth = (float(np.ptp(span)) for span in map(Extents(objects[:1]).along, (0, 1)))
    if max(width, depth) < 0.01:
        raise Refusal(f"{quoted(objects[0].name)} has no size. Select a floor tile.")
    return grids.fitted(width, depth)
