"""Motion that comes from plain F-curves alone. It is worked out here, which moves no frame."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Key

from ...rules import cubics
from ...rules.keyframes import Indices
from ...rules.matrices import Floats
from . import keys
from .curves import Curves, Evaluator
from .keys import Keys
from .targets import ROTATION, WEIGHTS, Property, Tolerance
from .tracks import LINEAR, Channels

# In frames. Curves that do more than their keys say are looked at in every frame.
_LONGEST_SPAN = 27


class Request(NamedTuple):
    """One take. `rows` are the properties that any take of its owner has; `numbers`, what they are without a curve."""

    curves: Curves
    rows: list[int]
    data_paths: list[str]
    numbers: Floats
    span: tuple[float, float]
    tolerance: Tolerance

    def content(self, table: Channels) -> list[Any]:
        """All that its keys depend on."""
        tracks = (
            rows[self.rows].ravel()
            for rows in (table.tracks.modes, table.tracks.matrices, table.tracks.offsets)
        )
        return [
            self.curves.digest,
            repr((self.data_paths, self.span, self.tolerance)),
            self.numbers.ravel(),
            *tracks,
        ]


def request(
    table: Channels,
    owner: object,
    curves: Curves,
    touched: Collection[str],
    is_solo: bool,
    span: tuple[float, float],
    tolerance: Tolerance,
) -> Request:
    """A take that plays alone leaves at rest what the others key."""
    own = table.rows[owner]
    paths = list(own) if isinstance(owner, Key) else [path for path in own if path in touched]
    rows = [own[path] for path in paths]
    numbers = table.tracks.now[rows]
    if is_solo:
        numbers = np.where(
            np.array([path in touched for path in paths], bool)[:, None], table.tracks.rest[rows], numbers
        )
    # What a curve overwrites must not count, or the frame would be part of the key.
    is_keyed = np.array([(path, index) in curves.rows for path in paths for index in range(4)], bool).reshape(
        -1, 4
    )
    return Request(curves, rows, paths, np.where(is_keyed, 0, numbers), span, tolerance)


def sample(table: Channels, requests: Sequence[Request]) -> list[dict[Property, Keys]]:
    """The frames are the action's own."""
    sets = list(dict.fromkeys(each.curves for each in requests))
    evaluator, firsts = (
        Evaluator(sets),
        dict(zip(sets, accumulate((len(each.curves) for each in sets), initial=0))),
    )
    counts = [len(each.rows) for each in requests]
    rows, numbers = (
        np.concatenate([getattr(each, name) for each in requests]) for name in ("rows", "numbers")
    )
    rows = rows.astype(np.intp)
    curves = np.array(
        [
            row + firsts[each.curves] if (row := each.curves.rows.get((path, index))) is not None else -1
            for each in requests
            for path in each.data_paths
            for index in range(4)
        ],
        np.intp,
    ).reshape(-1, 4)
    spans = np.repeat([each.span for each in requests], counts, axis=0)
    props = [table.properties[row][1] for row in rows.tolist()]
    limits = np.array(
        [
            each.tolerance.of(props[i][1])
            for each, start, count in zip(requests, accumulate(counts, initial=0), counts)
            for i in range(start, start + count)
        ]
    )

    def evaluate(tracks: Indices, frames: Floats) -> Floats:
        values, own = numbers[tracks], curves[tracks]
        keyed_rows, columns = (own >= 0).nonzero()
        values[keyed_rows, columns] = evaluator.at(own[keyed_rows, columns], frames[keyed_rows])
        return table.tracks.values(rows[tracks], values)

    tracks, frames = _moments(evaluator, curves, spans)
    everyone, is_rotation = np.arange(len(rows)), table.tracks.modes[rows] < LINEAR
    found = list(map(Keys, spans[:, :1], evaluate(everyone, spans[:, 0])[:, None]))
    moves = np.bincount(tracks, minlength=len(rows)) > 1
    longest = np.where(np.append(evaluator.is_odd, False)[curves].any(axis=1), 1, _LONGEST_SPAN)
    for turns in (True, False):
        if (chosen := moves & (is_rotation == turns)).any():
            own = chosen[tracks]
            followed = cubics.followed(
                evaluate,
                tracks[own],
                frames[own],
                longest[tracks[own]],
                lambda each, _: limits[each, None] / 8,
            )
            for track, made in zip(everyone[chosen].tolist(), keys.fewest(followed, limits, turns)):
                found[track] = made
    results = []
    for start, count in zip(accumulate(counts, initial=0), counts):
        own_keys = {props[track]: found[track] for track in range(start, start + count)}
        if own_keys and props[start][1] == WEIGHTS:
            results.append({("", WEIGHTS): _side_by_side(list(own_keys.values()))})
        else:
            results.append(
                {p: k if p[1] == ROTATION else Keys(k.frames, k.values[:, :3]) for p, k in own_keys.items()}
            )
    return results


def _moments(evaluator: Evaluator, curves: Indices, spans: Floats) -> tuple[Indices, Floats]:
    """Each track that can change has its span's ends, and every key."""
    varies = np.append(evaluator.varies, False)[curves].any(axis=1)
    tracks, frames = varies.nonzero()[0].repeat(2), spans[varies].ravel()
    owners, moments = evaluator.moments()
    order = owners.argsort(kind="stable")
    owners, moments = owners[order], moments[order]
    users, columns = ((curves >= 0) & varies[:, None]).nonzero()
    low, high = (
        owners.searchsorted(curves[users, columns]),
        owners.searchsorted(curves[users, columns], "right"),
    )
    picked = np.arange((high - low).sum()) + (low - ((high - low).cumsum() - (high - low))).repeat(high - low)
    tracks, frames = np.append(tracks, users.repeat(high - low)), np.append(frames, moments[picked])
    frames = frames.clip(spans[tracks, 0], spans[tracks, 1])
    order = np.lexsort((frames, tracks))
    tracks, frames = tracks[order], frames[order]
    is_new = (np.diff(tracks, prepend=-1) != 0) | (np.diff(frames, prepend=0) > 1e-4)
    return tracks[is_new], frames[is_new]


def _side_by_side(weights: list[Keys]) -> Keys:
    """glTF has one channel for all of a mesh's shape keys."""
    frames = np.unique(np.concatenate([each.frames for each in weights]))
    return Keys(
        frames, np.column_stack([np.interp(frames, each.frames, each.values[:, 0]) for each in weights])
    )
