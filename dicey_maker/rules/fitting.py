"""Fits a collision shape to triangles. A capsule and a cylinder stand along Z of their frame."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import matrices
from .matrices import Floats
from .refusal import Refusal

Triangles = NDArray[np.intp]
Soup = tuple[Floats, Triangles]

# As shares of the size: what is flat, and how nearly a mesh must be a primitive.
_FLAT, _NEARLY, _AREA_LOST_TO_FACETS = 1e-4, 0.01, 0.08
_THINNEST = 0.005


@dataclass(frozen=True, eq=False)
class Shape:
    """`size` is that of its box in its `frame`. A hull or a mesh has a `soup`, and no frame of its own."""

    kind: str
    size: Floats
    frame: Floats
    center: Floats
    soup: Soup | None = None


def fit(soup: Soup, kind: str, is_still: bool, hull: Callable[[Floats], Soup]) -> Shape:
    if not len(points := soup[0]):
        raise Refusal("It has no faces.")
    low, high = points.min(axis=0), points.max(axis=0)
    size, center = high - low, (low + high) / 2
    if np.sort(size)[1] <= _FLAT * size.max():
        raise Refusal("It is a line or a point. Give it a size.")
    if kind == "AUTO":
        kind = _primitive(soup, size, center) or ("MESH" if is_still else "HULL")
    if kind == "MESH":
        return Shape(kind, size, np.eye(4), center, soup)
    if kind == "HULL":
        spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
        if spreads[-1] <= _FLAT * spreads[0]:
            raise Refusal("It is flat, so it has no hull. Use a box.")
        return Shape(kind, size, np.eye(4), _centroid(soup := hull(points)), soup)
    axis = {"CAPSULE": 2 - int(size[::-1].round(5).argmax()), "CYLINDER": _round_axis(points - center)}.get(
        kind, 2
    )
    order, frame = [(axis + 1) % 3, (axis + 2) % 3, axis], matrices.translation(center)
    frame[:3, :3], size = np.eye(3)[:, order], size[order].clip(_THINNEST * size.max())
    if kind != "BOX":
        width = size.max() if kind == "SPHERE" else size[:2].max()
        size = np.array([width, width, size[2] if kind == "CYLINDER" else size.max()])
    return Shape(kind, size, frame, center)


def area(soup: Soup) -> float:
    a, b, c = soup[0][soup[1].T]
    return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)


def _radii(offsets: Floats, axis: int) -> Floats:
    return np.hypot(offsets[:, axis - 1], offsets[:, axis - 2])


def _round_axis(offsets: Floats) -> int:
    """The axis about which the smallest cylinder goes round the points; Z, if that is as good."""
    volumes = [_radii(offsets, axis).max() ** 2 * np.ptp(offsets[:, axis]) for axis in range(3)]
    return int(np.multiply(volumes, (1, 1, 1 - _NEARLY)).argmin())


def _primitive(soup: Soup, size: Floats, center: Floats) -> str | None:
    """Its area tells a closed one from a room without a ceiling."""
    offsets, slack = soup[0] - center, _NEARLY * size.min()

    is_on_side = size / 2 - np.abs(offsets) < slack
    if is_on_side.any(axis=1).all() and math.isclose(area(soup), 2 * size @ np.roll(size, 1), rel_tol=_FLAT):
        return "BOX"
    radii = np.linalg.norm(offsets, axis=1)
    if np.ptp(radii) < slack and area(soup) > (1 - _AREA_LOST_TO_FACETS) * 4 * math.pi * radii.max() ** 2:
        return "SPHERE"
    radius = (radii := _radii(offsets, axis := _round_axis(offsets))).max()
    if not ((radii > radius - slack) | is_on_side[:, axis]).all():
        return None
    whole = 2 * math.pi * radius * (radius + size[axis])
    return "CYLINDER" if abs(area(soup) / whole - 1) < _AREA_LOST_TO_FACETS / 2 else None


def _centroid(hull: Soup) -> Floats:
    inside = hull[0].mean(axis=0)
    corners = hull[0][hull[1]] - inside
    return inside + np.average(corners.sum(axis=1) / 4, axis=0, weights=np.abs(np.linalg.det(corners)))


def joined(parts: list[tuple[Soup, Floats]]) -> Soup:
    """Each part is moved by its matrix. Its triangles face as they did."""
    starts = np.cumsum([0, *(len(soup[0]) for soup, _ in parts)])
    points = np.concatenate([matrices.transformed(matrix, soup[0]) for soup, matrix in parts])
    faces = [
        soup[1][:, :: -1 if np.linalg.det(matrix) < 0 else 1] + at
        for (soup, matrix), at in zip(parts, starts)
    ]
    used, triangles = np.unique(np.concatenate(faces), return_inverse=True)
    return points[used], triangles.reshape(-1, 3)
