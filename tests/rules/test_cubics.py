"""The keys that are found for a curve stay within the tolerance of it, and are few."""

import numpy as np
import pytest

from dicey_maker.rules import cubics, keyframes, quaternions

TOLERANCE = np.array([1e-3])


def keys_of(curve, is_rotation=False):
    spans = cubics.followed(
        lambda _, at: curve(at), np.zeros(2, int), np.array([0.0, 40]), 4, lambda *_: TOLERANCE / 8
    )
    return keyframes.reduced(*cubics.straightened(spans, TOLERANCE, is_rotation), TOLERANCE, is_rotation)


@pytest.mark.parametrize("seed", range(20))
def test_waves_with_a_corner_and_a_snap(seed):
    random = np.random.default_rng(seed)
    speeds, (corner, snap), times = (
        random.uniform(0, 0.6, 3),
        random.uniform(2, 38, 2),
        random.uniform(0, 40, 2000),
    )

    def curve(at):
        return np.sin(at[:, None] * speeds) + (np.abs(at - corner) / 10 + (at > snap))[:, None]

    keys, times = keys_of(curve), times[np.abs(times - snap) > 0.01]
    played = np.column_stack([np.interp(times, keys.times, column) for column in keys.values.T])
    assert np.linalg.norm(played - curve(times), axis=1).max() < 2 * TOLERANCE


def test_what_is_straight_needs_no_keys_between():
    def spin(at):
        return quaternions.from_eulers(at[:, None] * (0, 0, 0.07), "XYZ")

    counts = [
        len(keys_of(*each).times)
        for each in ((lambda at: at[:, None],), (lambda at: at[:, None] * 0,), (spin, True))
    ]
    assert counts == [2, 1, 2]
