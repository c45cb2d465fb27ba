"""The node tree as typed columns, which passes and Check work on. Transforms are in Blender's axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..rules import hierarchy, matrices
from ..rules.matrices import Floats
from .elements import Element, Json

# Blender's lights and cameras look down their local Z, which in glTF's axes is no longer Z. This turns them back.
AIM = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


# From Blender's axes to glTF's.
TO_GLTF = AIM


def to_gltf_vector(vector: Sequence[float]) -> list[float]:
    return [vector[0], vector[2], 0 - vector[1]]


def to_blender_vector(vector: Sequence[float]) -> list[float]:
    return [vector[0], 0 - vector[2], vector[1]]


class NodeTable:
    """A row for each node. Rows share their extras and extensions, so those are replaced and never changed.

    `properties` has what few nodes need, by row and by its glTF key: camera, skin, weights and extensions.
    Any element in it becomes its index in the text.
    """

    def __init__(self) -> None:
        self.names: list[str] = []
        self.parents: list[int] = []
        self.meshes: list[Element | None] = []
        self.extras: list[Json | None] = []
        self.properties: dict[int, Json] = {}
        # Rows whose translation, rotation and scale are given as they are, because channels depend on their form.
        self.posed: dict[int, Json] = {}
        self._locals: list[Floats] = []
        self._placed: list[tuple[list[int], Floats]] = []

    def __len__(self) -> int:
        return len(self.names)

    def extend(
        self,
        names: Sequence[str],
        parents: Sequence[int],
        local_matrices: Floats,
        meshes: Sequence[Element | None] = (),
        extras: Sequence[Json | None] = (),
    ) -> range:
        """Add rows, and say which they became. A parent of -1 is the scene."""
        self.names += names
        self.parents += parents
        self.meshes += meshes or [None] * len(names)
        self.extras += extras or [None] * len(names)
        self._locals.append(local_matrices)
        return range(len(self) - len(names), len(self))

    def add(self, name: str, parent: int, matrix: Floats) -> int:
        return self.extend([name], [parent], matrix[None])[0]

    def place(self, rows: list[int], local_matrices: Floats) -> None:
        self._placed.append((rows, local_matrices))

    def set(self, row: int, **properties: Any) -> None:
        self.properties[row] = self.properties.get(row, {}) | properties

    def undraw(self, row: int) -> None:
        self.meshes[row] = None
        if "skin" in self.properties.get(row, ()):
            self.properties[row] = {
                key: value for key, value in self.properties[row].items() if key != "skin"
            }

    def children(self) -> dict[int, list[int]]:
        """The rows below each, and below -1."""
        is_root = np.array(self.parents, np.intp) < 0
        below = hierarchy.children_of((~is_root).nonzero()[0].tolist(), self.parents.__getitem__)
        return below | {-1: is_root.nonzero()[0].tolist()}

    def extensions(self, row: int) -> Json:
        return self.properties.get(row, {}).get("extensions", {})

    def local_matrices(self) -> Floats:
        if len(self._locals) != 1 or self._placed:
            self._locals = [np.concatenate([matrices.identities(0), *self._locals])]
        while self._placed:
            rows, stack = self._placed.pop(0)
            self._locals[0][rows] = stack
        return self._locals[0]

    def world_matrices(self, frames: NDArray[np.bool_] | None = None) -> Floats:
        """With `frames`, each is in the space of its nearest ancestor among those."""
        worlds, above = self.local_matrices().copy(), np.array(self.parents, np.intp)
        if frames is not None:
            above[frames[above]] = -1
        # Each round doubles how many ancestors are multiplied in.
        while len(rows := (above >= 0).nonzero()[0]):
            worlds[rows], above[rows] = worlds[above[rows]] @ worlds[rows], above[above[rows]]
        return worlds

    def nearest_ancestors(self, counts: NDArray[np.bool_]) -> NDArray[np.intp]:
        """For each row, the nearest above it that counts, or -1."""
        above = np.array(self.parents, np.intp)
        while len(rows := ((above >= 0) & ~counts[above]).nonzero()[0]):
            above[rows] = above[above[rows]]
        return above

    def only(self, is_kept: NDArray[np.bool_]) -> tuple["NodeTable", NDArray[np.intp]]:
        """A table of some rows, whose parents are among them, and the new number of each row and of -1."""
        rows, numbers, table = is_kept.nonzero()[0].tolist(), np.append(is_kept.cumsum() - 1, -1), NodeTable()
        names, parents, meshes, extras = (
            list[Any](map(column.__getitem__, rows))
            for column in (self.names, self.parents, self.meshes, self.extras)
        )
        table.extend(names, numbers[parents].tolist(), self.local_matrices()[rows], meshes, extras)
        table.properties, table.posed = (
            {new: column[row] for new, row in enumerate(rows) if row in column}
            for column in (self.properties, self.posed)
        )
        return table, numbers
