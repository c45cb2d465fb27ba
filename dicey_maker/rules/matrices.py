"""Stacks of 4 x 4 matrices: taking them apart, and telling when that would lose something."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# Cosine between two axes above which they no longer count as square. Single precision leaves about 1e-7.
SHEAR_TOLERANCE = 2e-5
_FLAT = 1e-12
# The numbers that Blender can hold.
LARGEST, SMALLEST = float(np.finfo(np.float32).max), float(np.finfo(np.float32).tiny)


@dataclass(frozen=True)
class Placements:
    """Translation, rotation and scale, a row each. Quaternions are x, y, z, w."""

    translations: Floats
    rotations: Floats
    scales: Floats


def identities(count: int) -> Floats:
    return np.tile(np.eye(4), (count, 1, 1))


def translation(offset: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def rotation(axis: Floats, angle: float) -> Floats:
    """The 3 x 3 matrix that turns about a unit axis."""
    cross = np.cross(np.eye(3), axis)
    return np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross


def transformed(matrix: Floats, points: Floats) -> Floats:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def transformed_by_each(stack: Floats, points: Floats) -> Floats:
    """A set of points for each matrix, from one set for all or from one for each."""
    return points @ stack[:, :3, :3].transpose(0, 2, 1) + stack[:, None, :3, 3]


def determinants(matrices: Floats) -> Floats:
    (a, b, c), (d, e, f), (g, h, i) = matrices[:, :3, :3].transpose(1, 2, 0)
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)


def scales(matrices: Floats) -> Floats:
    """The length of each axis."""
    return np.sqrt(np.einsum("nij,nij->nj", matrices[:, :3, :3], matrices[:, :3, :3]))


def finite(matrices: Floats) -> NDArray[np.bool_]:
    """Which matrices hold only finite numbers."""
    return np.asarray(np.isfinite(matrices).all(axis=(1, 2)))


def flat(matrices: Floats) -> NDArray[np.bool_]:
    """Which matrices squash space to a plane or less, and so have no inverse."""
    return np.abs(determinants(matrices)) <= _FLAT * scales(matrices).max(axis=1, initial=0) ** 3


def inverses(matrices: Floats) -> Floats:
    """The inverses; for a flat matrix, the nearest thing to one."""
    squashed = flat(matrices)
    result = np.empty_like(matrices)
    result[~squashed] = np.linalg.inv(matrices[~squashed])
    if squashed.any():
        result[squashed] = np.linalg.pinv(matrices[squashed])
    return result


def rigid_inverses(matrices: Floats) -> Floats:
    """For matrices that only turn and move."""
    result = matrices.copy()
    result[:, :3, :3] = matrices[:, :3, :3].transpose(0, 2, 1)
    result[:, :3, 3] = -np.einsum("nij,nj->ni", result[:, :3, :3], matrices[:, :3, 3])
    return result


def shears(matrices: Floats) -> Floats:
    """The largest cosine between two of each matrix's axes."""
    lengths, result = scales(matrices), np.zeros(len(matrices))
    for a, b in ((0, 1), (0, 2), (1, 2)):
        dots = np.einsum("ij,ij->i", matrices[:, :3, a], matrices[:, :3, b])
        result = np.fmax(result, np.abs(dots) / np.maximum(lengths[:, a] * lengths[:, b], 1e-300))
    return result


def sheared(matrices: Floats) -> NDArray[np.bool_]:
    """Which matrices have axes that are not square to each other."""
    return shears(matrices) > SHEAR_TOLERANCE


def stretched(matrices: Floats) -> NDArray[np.bool_]:
    """Which matrices change angles, so that turning something inside them shears it."""
    lengths = scales(matrices)
    return sheared(matrices) | (np.ptp(lengths, axis=1) > SHEAR_TOLERANCE * lengths.max(axis=1, initial=0))


def nearest_axes(matrices: Floats) -> NDArray[np.intp]:
    """The world axis that each of a matrix's own axes is nearest to. No two share one, not even at 45°."""
    pairings = np.array(list(permutations(range(3))))
    cosines = np.abs(matrices[:, :3, :3]) / np.maximum(scales(matrices), SMALLEST)[:, None, :]
    # Rounded, so that objects that are turned alike are paired alike.
    return pairings[cosines[:, pairings, range(3)].sum(axis=2).round(4).argmax(axis=1)]


def split_shear(matrices: Floats) -> tuple[Floats, Floats]:
    """Outer and inner factors without shear; the inner one is a pure rotation."""
    left, stretch, right = np.linalg.svd(matrices[:, :3, :3])
    handedness = np.sign(np.linalg.det(right))[:, None, None]
    outer, inner = matrices.copy(), identities(len(matrices))
    outer[:, :3, :3] = left * stretch[:, None, :] * handedness
    inner[:, :3, :3] = right * handedness
    return outer, inner


def nearest_rotations(linear: Floats) -> Floats:
    """The proper rotation closest to each 3 x 3 matrix."""
    left, _, right = np.linalg.svd(linear)
    left[:, :, 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    return left @ right


def decompose(matrices: Floats, signs: Floats | None = None) -> Placements:
    """Take matrices apart. Shear is dropped. The scales keep `signs`, but for X where the handedness differs."""
    scale = scales(matrices)
    signs = np.ones_like(scale) if signs is None else np.where(signs < 0, -1.0, 1.0)
    signs[:, 0] *= np.where(determinants(matrices) * signs.prod(axis=1) < 0, -1, 1)
    scale *= signs
    turns = matrices[:, :3, :3] / np.where(scale == 0, 1, scale)[:, None, :]
    if (awkward := (scale == 0).any(axis=1) | sheared(matrices)).any():
        turns[awkward] = nearest_rotations(turns[awkward])
    return Placements(matrices[:, :3, 3].copy(), quaternions(turns), scale)


def quaternions(turns: Floats) -> Floats:
    """Unit quaternions, with w of 0 or more, for 3 x 3 rotations."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = turns.transpose(1, 2, 0)
    # Each row is the quaternion times one of its own components; the largest is the most exact.
    rows = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    best = rows[rows[range(4), range(4)].argmax(axis=0), :, np.arange(len(turns))]
    lengths = np.sqrt(np.einsum("ij,ij->i", best, best))
    return best / np.where(best[:, 3] < 0, -lengths, lengths)[:, None]
