"""The palette's primitives. Each is a profile turned about Z, with its origin in the middle of its base."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .matrices import Floats

Profile = list[tuple[float, float]]

_ROUND = 24
# With four sides, a radius of this gives a width of 1.
_SQUARE = math.sqrt(0.5)


def _arc(radius: float, center: tuple[float, float], start: float, end: float, steps: int) -> Profile:
    angles = np.radians(np.linspace(start, end, steps + 1))
    return [
        (round(center[0] + radius * math.cos(a), 6), round(center[1] + radius * math.sin(a), 6))
        for a in angles
    ]


# Radius and height, from the bottom up, and the number of sides.
PROFILES: dict[str, tuple[Profile, int]] = {
    "CUBE": ([(0, 0), (_SQUARE, 0), (_SQUARE, 1), (0, 1)], 4),
    "SPHERE": (_arc(0.5, (0, 0.5), -90, 90, 12), _ROUND),
    "CYLINDER": ([(0, 0), (0.5, 0), (0.5, 1), (0, 1)], _ROUND),
    "CONE": ([(0, 0), (0.5, 0), (0, 1)], _ROUND),
    "PLANE": ([(_SQUARE, 0), (0, 0)], 4),
    "CAPSULE": (_arc(0.25, (0, 0.25), -90, 0, 6) + _arc(0.25, (0, 0.75), 0, 90, 6), _ROUND),
    "TORUS": (_arc(0.125, (0.375, 0.125), -180, 180, 16), _ROUND),
    "PYRAMID": ([(0, 0), (_SQUARE, 0), (0, 1)], 4),
}
# For maps: 1 across, with a corner along X.
_HEXAGON = math.sqrt(1 / 3)
_TILES: dict[str, tuple[Profile, int]] = {
    "HEXAGON": ([(_HEXAGON, 0), (0, 0)], 6),
    "PRISM": ([(0, 0), (_HEXAGON, 0), (_HEXAGON, 1), (0, 1)], 6),
}


@dataclass(frozen=True)
class Shape:
    """`uvs` has a row for each corner of each face."""

    vertices: Floats
    faces: list[list[int]]
    uvs: Floats


def shape(name: str) -> Shape:
    profile, sides = (PROFILES | _TILES)[name]
    angles = (np.arange(sides + 1) + (0.5 if sides == 4 else 0)) * math.tau / sides
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    along = np.cumsum([0, *(math.dist(a, b) for a, b in pairwise(profile))])
    numbers: dict[tuple[float, ...], int] = {}
    faces: list[list[int]] = []
    uvs: list[tuple[float, float]] = []

    def add_face(corners: list[tuple[int, int]], is_cap: bool) -> None:
        face = {}
        for step, side in corners:
            radius, height = profile[step]
            point = tuple(np.round([*(ring[side] * radius), height], 6) + 0.0)
            # A texture covers each flat side whole, and wraps once around a round shape.
            on_side = (side, height) if sides == 4 else (side / sides, along[step] / along[-1])
            on_cap = (point[0] + 0.5, point[1] + 0.5)
            face[numbers.setdefault(point, len(numbers))] = on_cap if is_cap else on_side
        faces.append(list(face))
        uvs.extend(face.values())

    for step, ((low_radius, low), (high_radius, high)) in enumerate(pairwise(profile)):
        if low == high and not (low_radius and high_radius):
            rim = [(step if low_radius else step + 1, side) for side in range(sides)]
            add_face(rim if low_radius else rim[::-1], is_cap=True)
        else:
            for side in range(sides):
                add_face(
                    [(step, side), (step, side + 1), (step + 1, side + 1), (step + 1, side)], is_cap=False
                )
    return Shape(np.array(list(numbers)), faces, np.array(uvs))
