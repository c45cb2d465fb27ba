"""Finds the fewest keys between which a straight line stays within a tolerance, for many tracks at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import quaternions
from .matrices import Floats

Indices = NDArray[np.intp]
# In frames. What changes within this time snaps.
INSTANT = 1 / 256


class Samples(NamedTuple):
    """A row for each sample, by track and then by time."""

    tracks: Indices
    times: Floats
    values: Floats

    def taken(self, rows: Indices | NDArray[np.bool_]) -> "Samples":
        return Samples(self.tracks[rows], self.times[rows], self.values[rows])


# For tracks, the values at both ends, a share of the way, and the true value there: how many tolerances lie between.
Error = Callable[[Indices, Floats, Floats, Floats, Floats], Floats]


def line_error(tolerances: Floats) -> Error:
    def error(tracks: Indices, a: Floats, b: Floats, shares: Floats, true: Floats) -> Floats:
        gaps = a + (b - a) * shares[:, None] - true
        return np.sqrt(quaternions.dots(gaps, gaps)) / tolerances[tracks]

    return error


def turn_error(tolerances: Floats) -> Error:
    """In radians, between rotations."""

    def error(tracks: Indices, a: Floats, b: Floats, shares: Floats, true: Floats) -> Floats:
        # By the chord: a cosine this near to 1 has lost the angle in rounding.
        guess = quaternions.slerp(a, b, shares)
        gaps = guess - true * np.copysign(1, quaternions.dots(guess, true))[:, None]
        return 2 * np.sqrt(quaternions.dots(gaps, gaps)) / tolerances[tracks]

    return error


def reduced(samples: Samples, is_needed: NDArray[np.bool_], tolerances: Floats, is_rotation: bool) -> Samples:
    """Each round keeps the worst sample of each span that has a bad one. A track that never changes keeps one."""
    (tracks, times, values), error = samples, (turn_error if is_rotation else line_error)(tolerances)
    is_first = np.diff(tracks, prepend=-1) != 0
    starts = is_first.nonzero()[0]
    ranges = (np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)).max(axis=1)
    is_moving = (ranges > tolerances[tracks[starts]] / 4).repeat(np.diff(starts, append=len(tracks)))
    is_kept = is_first | (is_moving & (is_needed | np.append(is_first[1:], True)))
    open_rows = (is_moving & ~is_kept).nonzero()[0]
    while len(open_rows):
        kept = is_kept.nonzero()[0]
        spans = kept.searchsorted(open_rows)
        low, high = kept[spans - 1], kept[spans]
        shares = (times[open_rows] - times[low]) / (times[high] - times[low])
        errors = error(tracks[open_rows], values[low], values[high], shares, values[open_rows])
        is_new = np.diff(spans, prepend=-1) != 0
        worst = np.maximum.reduceat(errors, is_new.nonzero()[0])[is_new.cumsum() - 1]
        is_kept[open_rows[(errors == worst) & (worst > 1)]] = True
        open_rows = open_rows[(worst > 1) & (errors < worst)]
    return samples.taken(is_kept)


def without_flips(rotations: Floats) -> Floats:
    """Each with the sign that is nearer to the one before."""
    flips = np.where(quaternions.dots(rotations[1:], rotations[:-1]) < 0, -1.0, 1.0)
    return rotations * np.append(1, flips.cumprod())[:, None]
