"""Rows of quaternions, as x, y, z, w."""

import numpy as np

from .matrices import Floats

IDENTITY = (0.0, 0.0, 0.0, 1.0)


def left(q: Floats) -> Floats:
    """The matrices that multiply another quaternion by these, from the left."""
    x, y, z, w = q.T
    return np.array([[w, -z, y, x], [z, w, -x, y], [-y, x, w, z], [-x, -y, -z, w]]).transpose(2, 0, 1)


def right(q: Floats) -> Floats:
    x, y, z, w = q.T
    return np.array([[w, z, -y, x], [-z, w, x, y], [y, -x, w, z], [-x, -y, -z, w]]).transpose(2, 0, 1)


def dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->i", a, b)


def normalized(q: Floats) -> Floats:
    lengths = np.sqrt(dots(q, q))[:, None]
    return np.where(lengths > 0, q / np.where(lengths > 0, lengths, 1), IDENTITY)


def from_eulers(angles: Floats, order: str) -> Floats:
    """The turns about the fixed axes, in this order."""
    i, j, k = map("XYZ".index, order)
    parity = 1 if (j - i) % 3 == 1 else -1
    (si, sj, sk), (ci, cj, ck) = np.sin(angles.T[[i, j, k]] / 2), np.cos(angles.T[[i, j, k]] / 2)
    result = np.empty((len(angles), 4))
    result[:, i] = si * cj * ck - parity * ci * sj * sk
    result[:, j] = ci * sj * ck + parity * si * cj * sk
    result[:, k] = ci * cj * sk - parity * si * sj * ck
    result[:, 3] = ci * cj * ck + parity * si * sj * sk
    return result


def from_axis_angles(rows: Floats) -> Floats:
    """Each row is an angle and an axis, as Blender has them."""
    axes = rows[:, 1:]
    lengths = np.sqrt(dots(axes, axes))[:, None]
    halves = np.where(lengths > 0, rows[:, :1] / 2, 0)
    return np.hstack([axes / np.where(lengths > 0, lengths, 1) * np.sin(halves), np.cos(halves)])


def slerp(a: Floats, b: Floats, shares: Floats) -> Floats:
    """By the shorter way."""
    cosines = dots(a, b)
    angles = np.arccos(np.abs(cosines).clip(0, 1 - 1e-12))
    first, second = np.sin((1 - shares) * angles), np.copysign(np.sin(shares * angles), cosines)
    return (a * first[:, None] + b * second[:, None]) / np.sin(angles)[:, None]


def to_matrices(q: Floats) -> Floats:
    return (left(q) @ right(q * (-1, -1, -1, 1)))[:, :3, :3]
