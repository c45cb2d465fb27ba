"""The keys of one property in one clip."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...gltf.elements import Json, accessor
from ...rules import keyframes
from ...rules.keyframes import INSTANT, Indices
from ...rules.matrices import Floats
from .targets import ROTATION, WEIGHTS


class Keys(NamedTuple):
    """`frames` count from the clip's origin. A property that never changes has one."""

    frames: Floats
    values: Floats


def fewest(
    evaluate: Callable[[Indices, Floats], Floats],
    tracks: Indices,
    frames: Floats,
    tolerances: Floats,
    is_rotation: bool,
) -> list[Keys]:
    """Each track's keys. It is sampled at its `frames`, and between them as needed."""
    error = (keyframes.turn_error if is_rotation else keyframes.line_error)(tolerances)
    tracks, frames, values = keyframes.reduced(keyframes.refined(evaluate, tracks, frames, error), error)
    starts = np.diff(tracks, prepend=-1).nonzero()[0].tolist()
    return [Keys(frames[start:end], values[start:end]) for start, end in zip(starts, [*starts[1:], None])]


def sampler(keys: Keys, path: str, rate: float) -> Json:
    """With `rate` frames a second. It starts at 0, and steps if it only ever snaps."""
    frames, values = keys
    if frames[0] > 0:
        frames, values = (
            (np.append(0, frames), np.vstack([values[:1], values]))
            if len(frames) > 1
            else (frames * 0, values)
        )
    if path == ROTATION:
        values = keyframes.without_flips(values)
    is_brief = frames[1:] - frames[:-1] < 2 * INSTANT
    is_held = np.abs(values[1:] - values[:-1]).max(axis=1) < 1e-6
    steps = is_brief.any() and (is_brief | is_held).all() and not (is_brief[1:] & is_brief[:-1]).any()
    if steps:
        is_kept = np.append(~is_brief, True)
        is_kept[0] = True
        frames, values = frames[is_kept], values[is_kept]
    # A snap must not come after its frame by a rounding.
    seconds = (exact := frames / rate).astype(np.float32)
    if is_brief.any():
        seconds = np.where(seconds > exact, np.nextafter(seconds, np.float32(0)), seconds)
        is_later = np.append(seconds[1:] > seconds[:-1], True)
        seconds, values = seconds[is_later], values[is_later]
    output = values.astype(np.float32)
    found = {
        "input": accessor(seconds, bounded=True),
        "output": accessor(output.ravel() if path == WEIGHTS or output.shape[1] == 1 else output),
    }
    return found | {"interpolation": "STEP"} if steps else found
