"""The keys of one property in one clip."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...gltf import elements
from ...gltf.elements import Json
from ...gltf.weld import Rows
from ...rules import cubics, keyframes
from ...rules.cubics import Spans
from ...rules.keyframes import INSTANT
from ...rules.matrices import Floats
from .targets import WEIGHTS


class Keys(NamedTuple):
    """`frames` count from the clip's origin. A property that never changes has one."""

    frames: Floats
    values: Floats


def fewest(spans: Spans, tolerances: Floats, is_rotation: bool) -> list[Keys]:
    """The keys of each track that has spans."""
    samples, is_needed = cubics.straightened(spans, tolerances, is_rotation)
    tracks, frames, values = keyframes.reduced(samples, is_needed, tolerances, is_rotation)
    starts = np.diff(tracks, prepend=-1).nonzero()[0].tolist()
    return [Keys(frames[start:end], values[start:end]) for start, end in zip(starts, [*starts[1:], None])]


def samplers(channels: Sequence[tuple[Keys, str]], rate: float) -> list[Json]:
    """For each property's keys and its path, with `rate` frames a second."""
    curves, stepping = zip(*(_curve(keys, path, rate) for keys, path in channels))
    return [
        body | {"interpolation": "STEP"} if steps else body
        for body, steps in zip(elements.samplers(curves), stepping)
    ]


def _curve(keys: Keys, path: str, rate: float) -> tuple[tuple[Rows, Rows], bool]:
    """Its times, which start at 0, its values, and whether it only ever snaps."""
    frames, values = keys
    if frames[0] > 0:
        frames, values = (
            (np.append(0, frames), np.vstack([values[:1], values]))
            if len(frames) > 1
            else (frames * 0, values)
        )
    # A snap must not come after its frame by a rounding.
    seconds, steps = (exact := frames / rate).astype(np.float32), False
    if np.count_nonzero(is_brief := frames[1:] - frames[:-1] < 1.6 * INSTANT):
        seconds = np.where(seconds > exact, np.nextafter(seconds, np.float32(0)), seconds)
        is_held = np.abs(values[1:] - values[:-1]).max(axis=1) < 1e-6
        steps = bool((is_brief | is_held).all() and not (is_brief[1:] & is_brief[:-1]).any())
        is_kept = np.append(seconds[1:] > seconds[:-1], True)
        if steps:
            is_kept[1:-1] &= ~is_brief[1:]
        seconds, values = seconds[is_kept], values[is_kept]
    output = values.astype(np.float32)
    return (seconds, output.ravel() if path == WEIGHTS or output.shape[1] == 1 else output), steps
