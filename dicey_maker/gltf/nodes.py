"""The node tree: transforms in Blender's axes go in, JSON text in glTF's axes comes out."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..rules import matrices
from ..rules.matrices import Floats
from .parts import to_json

# Blender's lights and cameras look down their local Z, which in glTF's axes is no longer Z. This turns them back.
AIM = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
# Single-precision noise below this does not make a rotation or a scale worth writing.
_NOISE = 3e-7


def to_gltf_vector(vector: Sequence[float]) -> list[float]:
    return [vector[0], vector[2], 0 - vector[1]]


def to_blender_vector(vector: Sequence[float]) -> list[float]:
    return [vector[0], 0 - vector[2], vector[1]]


class NodeTable:
    """Nodes as columns. `fields` is each node's JSON without braces, transform and children."""

    def __init__(self) -> None:
        self.fields: list[str] = []
        self.parents: list[int] = []
        # Rows whose transform is given as JSON text, because animation channels depend on its form.
        self.verbatim: dict[int, str] = {}
        self._locals: list[Floats] = []

    def __len__(self) -> int:
        return len(self.fields)

    def extend(self, fields: list[str], parents: list[int], local_matrices: Floats) -> range:
        """Add rows, and say which they became. A parent of -1 is the scene."""
        self.fields += fields
        self.parents += parents
        self._locals.append(local_matrices)
        return range(len(self) - len(fields), len(self))

    def add_helper(self, name: str, parent: int, matrix: Floats) -> int:
        return self.extend([f'"name":{to_json(name)}'], [parent], matrix[None])[0]

    def local_matrices(self) -> Floats:
        if len(self._locals) != 1:
            self._locals = [np.concatenate([matrices.identities(0), *self._locals])]
        return self._locals[0]

    def world_matrix(self, row: int) -> Floats:
        local_matrices, world = self.local_matrices(), np.eye(4)
        while row >= 0:
            world, row = local_matrices[row] @ world, self.parents[row]
        return world

    def split_shear(self) -> None:
        """A glTF node cannot shear, but a turned node under a stretched one can."""
        rows = matrices.sheared(self.local_matrices()).nonzero()[0].tolist()
        if rows := [row for row in rows if row not in self.verbatim]:
            outer, self.local_matrices()[rows] = matrices.split_shear(self.local_matrices()[rows])
            helpers = self.extend(['"name":"Shear"'] * len(rows), [self.parents[row] for row in rows], outer)
            for row, helper in zip(rows, helpers):
                self.parents[row] = helper

    def texts(self, transforms: list[str]) -> tuple[list[str], list[int]]:
        """Every node as JSON, and the roots."""
        for row, text in self.verbatim.items():
            transforms[row] = text
        children: defaultdict[int, list[int]] = defaultdict(list)
        for row, parent in enumerate(self.parents):
            children[parent].append(row)
        roots = children.pop(-1, [])
        for row, rows in children.items():
            transforms[row] += f',"children":[{",".join(map(str, rows))}]'
        return [f"{{{fields}{rest}}}" for fields, rest in zip(self.fields, transforms)], roots


def transform_texts(stack: Floats) -> list[str]:
    """Each matrix's translation, rotation and scale as JSON text, without the identity values."""
    placed = matrices.decompose(stack)
    # Adding zero turns -0 into 0.
    translations = placed.translations[:, [0, 2, 1]] * (1, 1, -1) + 0.0
    rotations = placed.rotations[:, [0, 2, 1, 3]] * (1, 1, -1, 1)
    rotations[np.abs(rotations) < _NOISE] = 0
    rotations[~rotations[:, :3].any(axis=1), 3] = 1
    scales = placed.scales[:, [0, 2, 1]] + 0.0
    scales[np.abs(scales - 1) < _NOISE] = 1
    columns = (
        _texts(',"translation":[%.8g,%.8g,%.8g]', translations, (0, 0, 0)),
        _texts(',"rotation":[%.7g,%.7g,%.7g,%.7g]', rotations, (0, 0, 0, 1)),
        _texts(',"scale":[%.7g,%.7g,%.7g]', scales, (1, 1, 1)),
    )
    return list(map("".join, zip(*columns)))


def _texts(template: str, rows: Floats, identity: tuple[int, ...]) -> list[str]:
    """Format the rows that differ from the identity, in one call for speed."""
    differs = (rows != identity).any(axis=1)
    texts = np.full(len(rows), "", object)
    texts[differs] = (
        (template + "\n") * int(differs.sum()) % tuple(rows[differs].ravel().tolist())
    ).splitlines()
    return texts.tolist()
