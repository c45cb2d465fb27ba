"""Has the worker bake what the materials ask for, and unwrap the meshes that need it."""

import math
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.types import ID
from numpy.typing import NDArray

from ...gltf.geometry import MeshArrays
from ...gltf.weld import Rows
from ...rules.shading import values
from ...rules.steps import Steps
from ..cache import jobs
from ..cache.jobs import Job
from ..run import Run
from .textures import Bake, Baked

TEXELS_PER_METER = 256
# The side of a bake on a surface, unless the artist sets a cap.
SMALLEST, LARGEST = 128, 1024
# The share of the square that islands tend to cover.
_PACKING = 0.6

Matrix = tuple[tuple[float, ...], ...]


class Patch(NamedTuple):
    """The faces of a mesh that have one material, and the side of their bakes."""

    arrays: MeshArrays
    digest: bytes
    slot: int
    faces: NDArray[np.bool_]
    size: int

    @property
    def key(self) -> tuple[object, ...]:
        return self.digest, self.slot, self.size


class Unwrapped(NamedTuple):
    """For each corner of the whole mesh."""

    uvs: Rows
    tangents: Rows


class Order(NamedTuple):
    """A bake on a surface also has its patch, the UVs of that, and the object's place."""

    bake: Bake
    patch: Patch | None = None
    uvs: Rows | None = None
    matrix: Matrix = ()


def size_for(area: float, cap: int) -> int:
    """A power of two, for a surface of so many square meters."""
    wanted = 2 ** round(math.log2(max(math.sqrt(area / _PACKING) * TEXELS_PER_METER, SMALLEST)))
    return min(wanted, cap or LARGEST)


def unwrap(patches: Sequence[Patch], run: Run) -> Steps[list[Unwrapped | None]]:
    wanted = [Job(patch, (), key=patch.key, cost=len(patch.faces) * 20, is_timed=False) for patch in patches]
    return jobs.results("unwrap", "Unwrapping for bakes", wanted, run, (0.35, 0.4), is_slow=True)


def bake(orders: Sequence[Order], run: Run) -> Steps[list[Baked | None]]:
    wanted = []
    for order in orders:
        nodes = values.nodes_in(order.bake.rgb, order.bake.alpha)
        roots = [value for node in nodes for value in node.settings.values() if isinstance(value, ID)]
        key = (order.bake, order.patch and (order.patch.key, zlib.crc32(order.uvs)), order.matrix)
        cost = order.patch.size**2 if order.patch else math.prod(order.bake.size)
        wanted.append(Job(order, roots, key=key, cost=cost, is_timed=False))
    return jobs.results("bake", "Baking materials", wanted, run, (0.4, 0.75), is_slow=True)
