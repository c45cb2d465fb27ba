"""The wire shapes that overlays are made of. Each is an array of points, taken two at a time as lines."""

import math

import numpy as np

from .matrices import Floats

# Which corners of a bounding box take the high end of each axis, in Blender's order.
HIGH_CORNERS = np.array(
    [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0), (1, 0, 0), (1, 0, 1), (1, 1, 1), (1, 1, 0)], bool
)
_BOX_EDGES = np.array([0, 1, 1, 2, 2, 3, 3, 0, 4, 5, 5, 6, 6, 7, 7, 4, 0, 4, 1, 5, 2, 6, 3, 7])
_BOX_FACES = np.array([(0, 1, 2, 3), (7, 6, 5, 4), (0, 4, 5, 1), (3, 2, 6, 7), (0, 3, 7, 4), (1, 5, 6, 2)])
_SEGMENTS = 48


def boxes(corners: Floats) -> Floats:
    return corners[:, _BOX_EDGES].reshape(-1, 3)


def solid_boxes(corners: Floats) -> Floats:
    """Taken three at a time, as triangles."""
    return corners[:, _BOX_FACES[:, [0, 1, 2, 0, 2, 3]].ravel()].reshape(-1, 3)


def box(size: Floats) -> Floats:
    return boxes((HIGH_CORNERS - 0.5)[None] * size)


def arrows(starts: Floats, ends: Floats) -> Floats:
    back = (starts - ends) * 0.25 / np.linalg.norm(starts - ends, axis=1, keepdims=True).clip(1)
    side = np.cross(back, (0.01, 0, 0.4))
    return np.stack([starts, ends, ends, ends + back + side, ends, ends + back - side], axis=1).reshape(-1, 3)


def pillar(radius: float, height: float, is_capped: bool) -> Floats:
    """A cylinder along Z, or with caps a capsule or a sphere. The height is that of the whole."""
    rise, rim = np.array([0, 0, height / 2 - radius * is_capped]), circle(radius)
    posts = rim[:: len(rim) // 4]
    parts = [rim + rise, rim - rise, np.stack([posts + rise, posts - rise], axis=1).reshape(-1, 3)]
    for arc in (np.roll(rim, turn, axis=1).reshape(-1, 2, 3) for turn in (1, 2) if is_capped):
        parts.append((arc + np.sign(arc[..., 2].sum(axis=1))[:, None, None] * rise).reshape(-1, 3))
    return np.concatenate(parts)


def loop(points: Floats) -> Floats:
    return np.stack([points, np.roll(points, -1, axis=0)], axis=1).reshape(-1, points.shape[1])


def circle(radius: float) -> Floats:
    angles = np.arange(_SEGMENTS) * math.tau / _SEGMENTS
    return loop(np.column_stack([np.cos(angles), np.sin(angles), np.zeros(_SEGMENTS)]) * radius)


def sphere(radius: float) -> Floats:
    return np.concatenate([np.roll(circle(radius), turn, axis=1) for turn in range(3)])


def cone(length: float, angle: float) -> Floats:
    """From the origin down -Z. `length` is along its side, and `angle` is the whole opening."""
    rim = circle(length * math.sin(angle / 2)) - (0, 0, length * math.cos(angle / 2))
    spokes = rim[:: len(rim) // 8]
    return np.concatenate([rim, np.stack([np.zeros_like(spokes), spokes], axis=1).reshape(-1, 3)])


def glow(radius: float) -> Floats:
    """A ball with rays all round it."""
    rays = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) * radius
    return np.concatenate([sphere(radius), np.stack([rays * 0.75, rays * 1.2], axis=1).reshape(-1, 3)])


def encloses(outline: Floats, point: Floats) -> bool:
    """Whether a flat outline goes round the point, by the even-odd rule."""
    a, b = outline - point, np.roll(outline, -1, axis=0) - point
    crossing = (a[:, 1] > 0) != (b[:, 1] > 0)
    return bool((crossing & ((a[:, 0] * b[:, 1] > a[:, 1] * b[:, 0]) == (b[:, 1] > a[:, 1]))).sum() % 2)
