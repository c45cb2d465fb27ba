"""Reads F-curves in bulk, and evaluates many of them at many times at once."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count, filterfalse
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
from bpy.types import Action, FCurve

from ...gltf.elements import digest_of
from ...rules.keyframes import INSTANT, Indices
from ...rules.matrices import Floats
from ...scene.quirks import versions
from ...scene.quirks.columns import fill

_CONSTANT, _LINEAR, _BEZIER = range(3)
# Far more than any frame, so that one sorted array can hold the keys of all curves.
_APART = 2.0**22


class Curves:
    """The curves of one slot of an action that are in effect. `rows` finds each by its data path and index.

    `keys` has a row for each key: its left handle, itself and its right handle.
    """

    def __init__(self, action: Action, slot: str) -> None:
        found = filterfalse(attrgetter("mute"), versions.curves(action, versions.slot_named(action, slot)))
        if muted := {curve for group in versions.groups(action) if group.mute for curve in group.channels}:
            found = filterfalse(muted.__contains__, found)
        self.action, self.curves = action, list(filterfalse(attrgetter("is_empty"), found))
        self.rows = dict(zip(map(attrgetter("data_path", "array_index"), self.curves), count()))
        self.paths = set(map(itemgetter(0), self.rows))

    @cached_property
    def arrays(self) -> tuple[Indices, Floats, Indices, Any]:
        """How many keys each curve has, the keys, their interpolations, and which curves do more than their keys."""
        points = list(map(attrgetter("keyframe_points"), self.curves))
        counts = np.fromiter(map(len, points), np.intp, len(points))
        keys, kinds = np.empty((3, counts.sum() * 2), np.float32), np.empty(counts.sum(), np.intc)
        (lefts, centers, rights), start = keys, 0
        for items, end in zip(points, counts.cumsum().tolist()):
            pairs = slice(start * 2, end * 2)
            fill(items, "co", centers[pairs])
            fill(items, "handle_left", lefts[pairs])
            fill(items, "handle_right", rights[pairs])
            fill(items, "interpolation", kinds[start:end])
            start = end
        is_open = np.array(
            [bool(c.modifiers) or c.extrapolation != "CONSTANT" for c in self.curves], bool
        ) | (counts == 0)
        return counts, keys.reshape(3, -1, 2).transpose(1, 0, 2).astype(np.float64, order="C"), kinds, is_open

    @property
    def is_self_contained(self) -> bool:
        """Whether the arrays hold all that the curves' values depend on."""
        _, _, kinds, is_open = self.arrays
        return not is_open.any() and kinds.max(initial=0) <= _BEZIER

    @property
    def runs_on(self) -> bool:
        """Whether it goes on changing past its keys, other than by repeating."""
        if not self.arrays[3].any():
            return False
        curves = (self.curves[row] for row in self.arrays[3].nonzero()[0].tolist())
        kinds = ([m.type for m in curve.modifiers if not m.mute] or [curve.extrapolation] for curve in curves)
        return any({*each} & {"LINEAR", "NOISE", "GENERATOR", "FNGENERATOR"} for each in kinds)

    @cached_property
    def digest(self) -> bytes:
        return digest_of(repr(self.rows), *(rows.ravel() for rows in self.arrays))


class Evaluator:
    """The curves of several actions, numbered on from one to the next."""

    def __init__(self, sets: Sequence[Curves]) -> None:
        self._curves: list[FCurve] = [curve for each in sets for curve in each.curves]
        counts, keys, kinds, is_open = map(np.concatenate, zip(*(each.arrays for each in sets)))
        self._owners = np.arange(len(counts)).repeat(counts)
        self._ends, self._counts = counts.cumsum() - 1, counts
        (before, left), (frames, own), (after, right) = keys.transpose(1, 2, 0)
        is_last = np.diff(self._owners, append=-1) != 0
        spans = np.where(is_last, 1, np.roll(frames, -1) - frames)
        # Each span as a cubic. That is exact where the handles lie a third of the way along, as Blender puts them.
        following, arriving = np.roll(own, -1), np.roll(left, -1)
        is_bezier, rise = (
            (kinds == _BEZIER) & ~is_last,
            np.where(is_last | (kinds == _CONSTANT), 0, following - own),
        )
        cubic = (
            3 * (right - own),
            3 * (own - 2 * right + arriving),
            following - own + 3 * (right - arriving),
        )
        self._terms = np.column_stack(
            [own, *(np.where(is_bezier, a, b) for a, b in zip(cubic, (rise, 0, 0)))]
        )
        self._frames, self._spans, self._sorted = (
            frames,
            np.maximum(spans, 1e-9),
            frames + self._owners * _APART,
        )
        thirds = np.maximum(
            np.abs(after - frames - spans / 3), np.abs(frames + spans * 2 / 3 - np.roll(before, -1))
        )
        is_odd = ((kinds > _BEZIER) & ~is_last) | (
            is_bezier & (thirds > 1e-4 * spans) & self._terms[:, 1:].any(axis=1)
        )
        self.is_odd = is_open | (np.bincount(self._owners, is_odd, len(counts)) > 0)
        varies = self._terms[:, 1:].any(axis=1) | ((following != own) & ~is_last)
        self.varies = self.is_odd | (np.bincount(self._owners, varies, len(counts)) > 0)
        self._snaps = (np.roll(kinds, 1) == _CONSTANT) & ~np.roll(is_last, 1)

    def moments(self) -> tuple[Indices, Floats]:
        """The curves and the frames at which they have a key, or are about to snap."""
        snaps = self._snaps
        return np.append(self._owners, self._owners[snaps]), np.append(
            self._frames, self._frames[snaps] - INSTANT
        )

    def at(self, curves: Indices, frames: Floats) -> Floats:
        result = np.empty(len(curves))
        if len(self._frames):
            firsts = self._ends[curves] + 1 - self._counts[curves]
            rows = np.maximum(self._sorted.searchsorted(frames + curves * _APART + 1e-5) - 1, firsts).clip(
                0, len(self._frames) - 1
            )
            share, (a, b, c, d) = (
                ((frames - self._frames[rows]) / self._spans[rows]).clip(0, 1),
                self._terms[rows].T,
            )
            result = a + share * (b + share * (c + share * d))
        # Modifiers, easings and handles of the artist's own are left to Blender.
        odd = self.is_odd[curves].nonzero()[0]
        result[odd] = [
            self._curves[row].evaluate(at) for row, at in zip(curves[odd].tolist(), frames[odd].tolist())
        ]
        return result
