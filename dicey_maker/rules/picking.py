"""What a click or a box in the viewport does to the selection."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from .matrices import Floats

T = TypeVar("T", bound=Hashable)

CLICK_PIXELS = 5
ICON_PIXELS = 16


class Keys(NamedTuple):
    ctrl: bool = False
    shift: bool = False


@dataclass(frozen=True)
class Style:
    """`box_tests` is CENTRE (of the bounds), ORIGIN or OVERLAP."""

    shift_click_toggles: bool
    ctrl_box_toggles: bool
    box_tests: str


STYLES = {
    "TABLE": Style(shift_click_toggles=False, ctrl_box_toggles=False, box_tests="CENTRE"),
    "STAGE": Style(shift_click_toggles=False, ctrl_box_toggles=True, box_tests="ORIGIN"),
    "MAKER": Style(shift_click_toggles=True, ctrl_box_toggles=False, box_tests="OVERLAP"),
}


class Choice(NamedTuple, Generic[T]):
    """The new selection. With no `lead`, the primary stays if it is still in it, else the first takes over."""

    members: list[T]
    lead: T | None = None


def is_click(start: Sequence[float], end: Sequence[float], scale: float = 1) -> bool:
    return bool(np.hypot(end[0] - start[0], end[1] - start[1]) < CLICK_PIXELS * scale)


def click(selected: Sequence[T], hit: T | None, keys: Keys, style: Style) -> Choice[T]:
    if hit is None:
        return Choice(list(selected) if any(keys) else [])
    if hit not in selected:
        return Choice([*selected, hit] if any(keys) else [hit], hit)
    if keys.ctrl or (keys.shift and style.shift_click_toggles):
        return Choice([member for member in selected if member != hit])
    return Choice(list(selected))


def box(selected: Sequence[T], caught: Sequence[T], keys: Keys, style: Style) -> Choice[T]:
    if not any(keys):
        return Choice(list(caught))
    members = list(dict.fromkeys([*caught, *selected]))
    dropped = set(caught).intersection(selected) if keys.ctrl and style.ctrl_box_toggles else ()
    return Choice([member for member in members if member not in dropped])


@dataclass(frozen=True)
class View:
    """`matrix` goes from world space to clip space."""

    matrix: Floats
    width: float
    height: float

    def clip(self, points: Floats) -> Floats:
        return points @ self.matrix[:, :3].T + self.matrix[:, 3]

    def pixels(self, points: Floats) -> Floats:
        """Where points are on the screen; NaN for those behind the camera."""
        clip = self.clip(points)
        depth = np.where(_in_front(clip), clip[..., 3], np.nan)[..., None]
        return (clip[..., :2] / depth + 1) / 2 * (self.width, self.height)


def _in_front(clip: Floats) -> NDArray[np.bool_]:
    return (clip[..., 3] > 0) & (clip[..., 2] >= -clip[..., 3])


def points_in_box(
    view: View, points: Floats, corner: Sequence[float], other: Sequence[float]
) -> NDArray[np.bool_]:
    pixels = view.pixels(points)
    return np.asarray(
        ((pixels >= np.minimum(corner, other)) & (pixels <= np.maximum(corner, other))).all(axis=-1)
    )


def bounds_touch_box(
    view: View, corners: Floats, corner: Sequence[float], other: Sequence[float]
) -> NDArray[np.bool_]:
    """Bounds, as 8 corners each, miss the box only if all their corners are beyond one of its sides.

    This is decided before the perspective division, so it holds for bounds that reach behind the camera.
    """
    clip = view.clip(corners)
    low, high = (edge(corner, other) / (view.width, view.height) * 2 - 1 for edge in (np.minimum, np.maximum))
    across, depth = clip[..., :2], clip[..., 3:]
    beyond = (across < low * depth).all(axis=1) | (across > high * depth).all(axis=1)
    return np.asarray(~np.any(beyond, axis=1) & _in_front(clip).any(axis=1))


def nearest_icon(view: View, origins: Floats, pointer: Sequence[float], scale: float = 1) -> int | None:
    distances = np.nan_to_num(np.linalg.norm(view.pixels(origins) - pointer, axis=-1), nan=np.inf)
    return int(distances.argmin()) if distances.min(initial=np.inf) <= ICON_PIXELS * scale else None
