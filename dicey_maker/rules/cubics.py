"""Follows a motion that is dear to evaluate with few samples: four to a span, and a cubic through them."""

from collections.abc import Callable

import numpy as np

from .keyframes import INSTANT, Indices
from .matrices import Floats

# What a parabola through three of four samples misses, as a share of their third difference.
_PARABOLA_MISSES = 1 / 16
_AT_THE_MIDDLE = np.array([-1, 9, 9, -1]) / 16


def frames_for(
    evaluate: Callable[[Floats], Floats], moments: Floats, tolerances: Callable[[], Floats]
) -> Floats:
    """The ends of spans in which a cubic is true, and the two frames that cut each into thirds.

    `evaluate` gives a row of numbers for each frame of some spans, and then `tolerances` one for each column.
    """
    done, spans = [moments[-1:]], np.column_stack([moments[:-1], moments[1:]])
    while len(spans):
        frames = spans[:, :1] + np.diff(spans) * np.arange(4) / 3
        frames[:, 3] = spans[:, 1]
        rows = evaluate(np.column_stack([frames, spans.mean(axis=1)]))
        bends = np.diff(rows[:, :4], 2, axis=1)
        bend, change = np.abs(bends).max(axis=1), np.abs(bends[:, 1] - bends[:, 0])
        # Where the bend changes slowly, a cubic is that much better again. At a corner it is no better.
        misses = _PARABOLA_MISSES * change * np.minimum(1, 2 * change / np.maximum(bend, 1e-30))
        # A corner in the middle looks like a parabola to those four.
        misses = np.maximum(misses, np.abs(_AT_THE_MIDDLE @ rows[:, :4] - rows[:, 4]))
        is_true = (misses <= tolerances()).all(axis=1) | (spans[:, 1] - spans[:, 0] <= 1.5 * INSTANT)
        done.append(frames[is_true, :3].ravel())
        spans = np.column_stack([frames[~is_true, :3].ravel(), frames[~is_true, 1:].ravel()])
    return np.sort(np.concatenate(done))


def at(frames: Floats, values: Floats, tracks: Indices, times: Floats) -> Floats:
    """`values` has each track's row at each of the frames from `frames_for`."""
    first = 3 * (frames[::3].searchsorted(times, "right") - 1).clip(0, len(frames) // 3 - 1)
    s = 3 * (times - frames[first]) / (frames[first + 3] - frames[first])
    a, b, c = s - 1, s - 2, s - 3
    weights = np.column_stack([-a * b * c / 6, s * b * c / 2, -s * a * c / 2, s * a * b / 6])
    return np.einsum("nk,nkw->nw", weights, values[tracks[:, None], first[:, None] + np.arange(4)])
