"""A prefab's triangles, for its preview. They come from its .gltf, so that nothing is added to the artist's file."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...gltf import reading
from ...gltf.nodes import TO_GLTF
from ...importing import unpacking
from ...rules import matrices, wires
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...scene.storage.project import PrefabFiles
from . import about

# What stands for a prefab that draws nothing, such as a light.
_BOX = wires.solid_boxes((wires.HIGH_CORNERS - (0.5, 0.5, 0))[None] * 0.3)


class Outline(NamedTuple):
    """Three corners for each triangle, and the lowest and highest X, Y and Z, all from its anchor."""

    corners: Floats
    spans: Floats


def of(files: PrefabFiles, meters: float) -> Outline:
    corners = _BOX
    with suppress(Refusal, *unpacking.DAMAGE):
        document, buffer = reading.read(files.gltf)
        found = unpacking.File(document, reading.buffer_of(document, buffer, files.gltf)).triangle_corners()
        corners = matrices.transformed(TO_GLTF.T, found) / meters
        if about.of(files).anchor != "ORIGIN":
            corners[:, 2] -= corners[:, 2].min()
    return Outline(corners, np.column_stack([corners.min(axis=0), corners.max(axis=0)]))
