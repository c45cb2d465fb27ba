"""Which nodes the game must have as nodes, and which it only needs to see drawn."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...gamedata import prefab_instance, reference
from ...gamedata.physics import BODY, MESH_NODE, SHAPE_NODE
from ...gltf import materials
from ...gltf.elements import Element, Json
from ...gltf.nodes import NodeTable
from ...rules import matrices
from ...rules.matrices import Floats
from ...scene.storage import stored
from ..cache.memory import Cache

Rows = NDArray[np.intp]


class Model(NamedTuple):
    """A mesh with its fields. `reach` is how far it goes from its origin, and `size` its longest side."""

    mesh: Element
    body: Json
    reach: float
    size: float
    is_see_through: bool


def model_of(mesh: Element) -> Model:
    body = mesh.body()
    positions = [primitive["attributes"]["POSITION"].body() for primitive in body["primitives"]]
    corners = np.array([each[end] for each in positions for end in ("min", "max")], float)
    worn = [primitive["material"].body() for primitive in body["primitives"] if "material" in primitive]
    reach, size = np.linalg.norm(np.abs(corners).max(axis=0)), np.ptp(corners, axis=0).max()
    return Model(mesh, body, float(reach), float(size), any(map(materials.is_see_through, worn)))


class Scenery:
    """A column for each fact about the table's rows. Equal meshes are of one kind, and no mesh is of kind -1."""

    def __init__(self, table: NodeTable, cache: Cache) -> None:
        self.table, self.parents = table, np.array(table.parents, np.intp)
        self._read_meshes(cache)
        # What moves, has behaviors or is referred to takes along all that is below it.
        self.is_anchor, self.has_data = np.zeros((2, len(table)), bool)
        self._read_extras()
        self.is_anchor[list(table.posed)] = True
        self.is_drawing = np.array([*("weights" not in each.body for each in self.models), False])[self.kinds]
        self.prefabs: dict[int, str] = {}
        self._children = np.bincount(self.parents + 1, minlength=len(table) + 1)[1:]
        # For each row, the child that is no more than its fitted collider, or -1.
        self.colliders = np.full(len(table), -1)
        self._read_properties()
        # Rows whose mesh need not be on a node of their own, and those that then need no node.
        self.is_drawing &= ~self.is_anchor
        self.is_leaf = self._children == (self.colliders >= 0)

    def _read_meshes(self, cache: Cache) -> None:
        meshes = list(filter(None, dict.fromkeys(self.table.meshes)))
        firsts = {mesh.digest: mesh for mesh in sorted(meshes, key=lambda mesh: mesh.name, reverse=True)}
        numbers = {digest: number for number, digest in enumerate(reversed(firsts))}
        self.models = [
            cache.get(("model", mesh.digest, mesh.names), lambda mesh=mesh: model_of(mesh))
            for mesh in reversed(firsts.values())
        ]
        self.kind_of = {None: -1} | {mesh: numbers[mesh.digest] for mesh in meshes}
        self.kinds = np.fromiter(map(self.kind_of.__getitem__, self.table.meshes), np.intp, len(self.table))
        self.world_scales = np.append(matrices.scales(self.table.world_matrices()).max(axis=1), 1)
        self.largest_scales = np.zeros(len(self.models) + 1)
        np.maximum.at(self.largest_scales, self.kinds, self.world_scales[:-1])

    def _read_extras(self) -> None:
        extras = self.table.extras
        self.has_data[:] = list(map(bool, extras))
        self.identities = list(map(id, extras))
        distinct = dict(zip(self.identities, extras))
        if lively := {
            key for key, own in distinct.items() if own and (stored.BEHAVIORS in own or reference.ID in own)
        }:
            self.is_anchor[:] = list(map(lively.__contains__, self.identities))

    def _read_properties(self) -> None:
        names, parents, is_bare = (
            self.table.names,
            self.table.parents,
            (~self.has_data & (self._children == 0)).tolist(),
        )
        for row, properties in self.table.properties.items():
            bodies = properties.get("extensions", {})
            only = next(iter(bodies)) if len(bodies) == len(properties) == 1 else ""
            if (
                only == BODY
                and "collider" in bodies[BODY]
                and is_bare[row]
                and parents[row] >= 0
                and names[row] == names[parents[row]] + SHAPE_NODE
            ):
                self.colliders[parents[row]] = row
            elif only == prefab_instance.EXTENSION.name:
                self.prefabs[row], self.has_data[row] = bodies[only]["source"], True
            elif properties:
                self.is_drawing[row], self.has_data[row] = False, True
                self.is_anchor[row] |= "motion" in bodies.get(BODY, ())

    @cached_property
    def below_anchors(self) -> tuple[Rows, Floats]:
        """Each row's nearest anchor or -1, and its matrix in the space of that."""
        return self._below(self.is_anchor)

    @cached_property
    def below_entities(self) -> tuple[Rows, Floats]:
        """The same, for all that a game can find and move."""
        return self._below(self.is_anchor | self.has_data)

    def _below(self, frames: NDArray[np.bool_]) -> tuple[Rows, Floats]:
        return self.table.nearest_ancestors(frames), self.table.world_matrices(frames)

    def materials(self) -> list[Element]:
        worn = (link for model in self.models for link in model.mesh.links if link.kind == "materials")
        return list(dict.fromkeys(worn))

    def without(self, batches: Sequence[Rows], groups: Sequence[Rows]) -> tuple[NodeTable, Rows]:
        """The table without the meshes that are instanced or merged. A row that has children stays, bare."""
        instanced, merged = (np.concatenate([np.empty(0, np.intp), *each]) for each in (batches, groups))
        self.is_leaf[merged] = self._children[merged] == 0
        taken, is_kept = np.append(instanced, merged), np.ones(len(self.table) + 1, bool)
        leaves = taken[self.is_leaf[taken]]
        is_kept[leaves] = is_kept[self.colliders[leaves]] = False
        table, numbers = self.table.only(is_kept[:-1])
        for row in numbers[taken[~self.is_leaf[taken]]].tolist():
            table.meshes[row] = None
        return table, numbers

    def who(self, rows: Rows, home: int, numbers: Rows) -> Json:
        """The names of what the rows draw, and their parents unless all have the `home`."""
        names, is_leaf = list(map(self.table.names.__getitem__, rows.tolist())), self.is_leaf[rows]
        for index in (~is_leaf).nonzero()[0].tolist():
            names[index] += MESH_NODE
        parents = np.where(is_leaf, self.parents[rows], rows)
        return {"names": names} | ({"parents": numbers[parents].tolist()} if (parents != home).any() else {})


def grouped(rows: Rows, keys: Rows, least: int | Rows = 2) -> list[Rows]:
    """The rows by their keys, in their own order, where enough have the same."""
    _, kinds, counts = np.unique(keys, return_inverse=True, return_counts=True)
    rows, kinds = (each[counts[kinds] >= least] for each in (rows, kinds))
    order = kinds.argsort(kind="stable")
    return np.split(rows[order], np.diff(kinds[order]).nonzero()[0] + 1) if len(rows) else []
