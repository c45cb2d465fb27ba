"""Follows many tracks with few samples: four to a span, and a cubic through them. Lines are then cut from that."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import quaternions
from .keyframes import INSTANT, Indices, Samples
from .matrices import Floats

# Shares of a span: the four that make the cubic, and two that check it. They are ninths, so a third reuses them.
_PROBES = np.array([0, 3, 6, 9, 1, 5]) / 9
# From four samples to a cubic's terms, to its second derivative at both ends, and to its values at the checks.
_TERMS = np.linalg.inv(np.vander(_PROBES[:4], increasing=True))
_BENDS = np.array([[0, 0, 2, 0], [0, 0, 2, 6]]) @ _TERMS
_CHECKS = np.vander(_PROBES[4:], 4, increasing=True) @ _TERMS


class Spans(NamedTuple):
    """A row for each span, by track and then by time. `frames` are its ends and thirds, and `values` those there."""

    tracks: Indices
    frames: Floats
    values: Floats


def _counted(counts: Indices) -> tuple[Indices, Floats]:
    """For things that are each cut into so many parts: the thing of each part, and the share at which it starts."""
    things = np.arange(len(counts)).repeat(counts)
    return things, (np.arange(len(things)) - (counts.cumsum() - counts)[things]) / counts[things]


def followed(
    evaluate: Callable[[Indices, Floats], Floats],
    tracks: Indices,
    moments: Floats,
    longest: Floats | float,
    tolerances: Callable[[Indices, Floats], Floats],
) -> Spans:
    """Spans in which a cubic is true. They end at each of the sorted `moments`, and none is past the `longest`.

    `tolerances` is asked after `evaluate`, with the spans' tracks and lengths. It gives a row for each.
    """
    pairs = (tracks[1:] == tracks[:-1]).nonzero()[0]
    lengths = moments[pairs + 1] - moments[pairs]
    counts = np.ceil(lengths / np.broadcast_to(longest, len(tracks))[pairs] - 1e-6).clip(1).astype(np.intp)
    cut, shares = _counted(counts)
    tracks, starts, lengths = (
        tracks[pairs][cut],
        moments[pairs][cut] + lengths[cut] * shares,
        (lengths / counts)[cut],
    )
    done = []
    while len(tracks):
        frames = (starts[:, None] + lengths[:, None] * _PROBES).round(7)
        values = evaluate(tracks.repeat(len(_PROBES)), frames.ravel()).reshape(*frames.shape, -1)
        misses = np.abs(_CHECKS @ values[:, :4] - values[:, 4:]).max(axis=1)
        is_true = (misses <= tolerances(tracks, lengths)).all(axis=1) | (lengths <= 1.5 * INSTANT)
        done.append(Spans(tracks[is_true], frames[is_true, :4], values[is_true, :4]))
        tracks, starts, lengths = (
            tracks[~is_true].repeat(3),
            frames[~is_true, :3].ravel(),
            lengths[~is_true].repeat(3) / 3,
        )
    spans = Spans(*map(np.concatenate, zip(*done)))
    order = np.lexsort((spans.frames[:, 0], spans.tracks))
    return Spans(spans.tracks[order], spans.frames[order], spans.values[order])


def straightened(spans: Spans, tolerances: Floats, is_rotation: bool) -> tuple[Samples, NDArray[np.bool_]]:
    """Samples between which a line stays within its track's tolerance, and which of them a curve surely needs."""
    tracks, frames, values = spans
    bends = _BENDS @ values
    if is_rotation:
        # A steady turn bends toward the origin, and so does the arc between two keys.
        ends = values[:, ::3]
        bends = 2 * (bends - ends * np.einsum("nkw,nkw->nk", bends, ends)[..., None])
    sags = np.sqrt(np.einsum("nkw,nkw->nk", bends, bends).max(axis=1)) / 8
    lengths = frames[:, 3] - frames[:, 0]
    counts = (
        np.minimum(np.ceil(np.sqrt(sags / tolerances[tracks])), lengths / (2 * INSTANT))
        .clip(1)
        .astype(np.intp)
    )
    # The last span of a track also gives its end.
    is_last = np.diff(tracks, append=-1) != 0
    own, shares = _counted(counts + is_last)
    shares *= (1 + is_last / counts)[own]
    terms, share = (_TERMS @ values).transpose(1, 0, 2), shares[:, None]
    rows = terms[3].take(own, 0)
    for term in terms[2::-1]:
        rows *= share
        rows += term.take(own, 0)
    samples = Samples(
        tracks[own],
        frames[own, 0] + lengths[own] * shares,
        quaternions.normalized(rows) if is_rotation else rows,
    )
    return samples, (counts > 1)[own]
