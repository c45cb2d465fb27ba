"""Turns a mesh's raw arrays into glTF primitives."""

import zlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .elements import Buffer, Element, accessor, digest_of
from .weld import Corners, Indices, Rows, Welded, weld_all

_MOST_SLOTS = 2**15
_ONES = np.ones(3, np.float32)


class Layer(NamedTuple):
    """Values that belong to the vertices, or to the face corners."""

    values: Rows
    on_vertices: bool = False


class Layout(NamedTuple):
    """The names of a mesh's UV maps and colour attributes, and those that render by default."""

    uvs: tuple[str, ...] = ()
    render_uv: str = ""
    colours: tuple[str, ...] = ()
    render_colour: str = ""

    def uv_index(self, name: str) -> int | None:
        """The set that a texture reads when it asks for `name`."""
        name = name if name in self.uvs else self.render_uv
        return self.uvs.index(name) if name in self.uvs else None


class Needs(NamedTuple):
    """What a material reads from the mesh under it."""

    colour: str | None = None
    alpha: str | None = None
    tangent_uv: int | None = None
    uv_sets: int = 0


class MeshSummary(NamedTuple):
    """What is worth knowing of a mesh without its arrays. The digest tells it from all others."""

    digest: bytes
    layout: Layout
    used_slots: tuple[int, ...]
    # Its vertex, UV or color that is not a finite number, if any.
    non_finite: str = ""
    has_loose_edges: bool = False


class MeshArrays(NamedTuple):
    """A mesh as Blender holds it. `triangles` are rows of corners, or None if the faces are triangles already.
    `slots` has a material slot for each triangle, if any is not the first."""

    positions: Rows
    corner_vertices: Indices
    triangles: Indices | None
    slots: Indices | None
    normals: Layer
    layout: Layout
    uvs: Sequence[Rows]
    colours: Sequence[Layer]

    def _content(self) -> tuple[Hashable, list[Buffer]]:
        """What the arrays mean, and the arrays."""
        values, on_vertices = zip(self.normals, *self.colours)
        optional = [b"" if rows is None else rows for rows in (self.triangles, self.slots)]
        return (self.layout, on_vertices), [
            self.positions,
            self.corner_vertices,
            *optional,
            *self.uvs,
            *values,
        ]

    def checksum(self) -> Hashable:
        """Tells this mesh from itself before an edit, in a third of a digest's time: a CRC of each array."""
        meaning, arrays = self._content()
        return (meaning, *map(len, arrays), *map(zlib.crc32, arrays))

    def summary(self) -> MeshSummary:
        slots = (
            (0,) if self.slots is None else np.bincount(self.slots.clip(0, _MOST_SLOTS)).nonzero()[0].tolist()
        )
        meaning, arrays = self._content()
        return MeshSummary(digest_of(repr(meaning), *arrays), self.layout, tuple(slots), self._non_finite())

    def _non_finite(self) -> str:
        others = [("UV", rows) for rows in self.uvs] + [("color", layer.values) for layer in self.colours]
        found = (("vertex", self.positions), *others)
        return next((kind for kind, rows in found if np.count_nonzero(np.isfinite(rows)) < rows.size), "")


class Primitive(NamedTuple):
    slot: int
    attributes: dict[str, Element]
    indices: Element


class Order(NamedTuple):
    """A mesh to make primitives of. `needs` has an entry a slot, and at least one."""

    mesh: MeshArrays
    digest: bytes
    needs: tuple[Needs, ...]
    tangents: Mapping[int, Rows]

    def corners(self) -> Corners:
        mesh = self.mesh
        exact = [*mesh.uvs, *(layer.values for layer in mesh.colours if not layer.on_vertices)]
        directions = [*self.tangents.values(), *([] if mesh.normals.on_vertices else [mesh.normals.values])]
        return Corners(mesh.corner_vertices, len(mesh.positions), exact, directions)


def primitives(orders: Sequence[Order]) -> list[list[Primitive]]:
    """For each mesh, one primitive for each material slot in use.

    A face whose slot does not exist takes the last, as in Blender.
    """
    return list(map(_primitives, orders, weld_all([order.corners() for order in orders])))


def _primitives(order: Order, welded: Welded) -> list[Primitive]:
    (mesh, digest, needs, tangents), (corners, numbers) = order, welded
    triangles = numbers.reshape(-1, 3) if mesh.triangles is None else numbers.take(mesh.triangles)
    result = []
    for slot, used, indices in _by_slot(mesh, len(needs), corners, triangles):
        # Which corners merged depends on all the tangents, so they are part of what the arrays came from.
        source = digest + repr((slot, len(needs), sorted(tangents))).encode()
        attributes = {
            key: accessor(values, "VERTICES", source + f"{key}{variant}".encode(), bounded=key == "POSITION")
            for key, variant, values in _attributes(mesh, used, needs[slot], tangents)
        }
        narrow = indices.astype(np.uint16) if len(used) < 0xFFFF else indices.view(np.uint32)
        result.append(Primitive(slot, attributes, accessor(narrow.ravel(), "INDICES", source)))
    return result


def _by_slot(
    mesh: MeshArrays, slot_count: int, corners: Indices, triangles: Indices
) -> Iterator[tuple[int, Indices, Indices]]:
    """Each slot with the corners that stand for its vertices, and its triangles over those."""
    if mesh.slots is None or slot_count == 1:
        yield 0, corners, triangles
        return
    slots = mesh.slots.clip(0, slot_count - 1).astype(np.uint16)
    ends = np.bincount(slots, minlength=slot_count).cumsum()
    renumbered = np.empty(len(corners), np.int32)
    for slot, own in enumerate(np.split(triangles.take(slots.argsort(kind="stable"), 0), ends[:-1])):
        if len(own):
            flat, places = own.ravel(), np.arange(own.size, dtype=np.int32)
            renumbered[flat] = places
            used = flat[renumbered.take(flat) == places]
            renumbered[used] = places[: len(used)]
            yield slot, corners.take(used), renumbered.take(own)


def _attributes(
    mesh: MeshArrays, corners: Indices, needs: Needs, tangents: Mapping[int, Rows]
) -> Iterator[tuple[str, object, Rows]]:
    """Each attribute's key, what besides the mesh decides its values, and the values."""
    vertices = mesh.corner_vertices.take(corners).astype(np.intp)

    def at(layer: Layer) -> Rows:
        return layer.values.take(vertices if layer.on_vertices else corners, 0)

    yield "POSITION", "", _y_up(mesh.positions.take(vertices, 0))
    yield "NORMAL", "", _unit(_y_up(at(mesh.normals)), (0, 1, 0))
    if needs.tangent_uv is not None:
        yield (
            "TANGENT",
            needs.tangent_uv,
            _unit(_y_up(tangents[needs.tangent_uv].take(corners, 0)), (1, 0, 0)),
        )
    # Under a texture, a mesh without UVs shows the texel at (0, 0).
    missing = [np.zeros((len(corners), 2), np.float32) for _ in range(needs.uv_sets - len(mesh.uvs))]
    for index, uv in enumerate([rows.take(corners, 0) for rows in mesh.uvs] + missing):
        np.subtract(1, uv[:, 1], out=uv[:, 1])
        yield f"TEXCOORD_{index}", "", uv
    colours = {name: at(layer).clip(0, 1) for name, layer in zip(mesh.layout.colours, mesh.colours)}
    if colours:
        # glTF multiplies the base colour by the first set, so that one is white where the material reads none.
        first = np.ones((len(corners), 4 if needs.alpha in colours else 3), np.float32)
        if needs.colour in colours:
            first[:, :3] = colours[needs.colour][:, :3]
        if needs.alpha in colours:
            first[:, 3] = colours[needs.alpha][:, 3]
        yield "COLOR_0", (needs.colour, needs.alpha), first
        for index, name in enumerate((name for name in colours if name != needs.colour), 1):
            yield f"COLOR_{index}", name, colours[name]


def _y_up(rows: Rows) -> Rows:
    """Blender's (x, y, z) is glTF's (x, z, -y). Works in place."""
    depth = 0 - rows[:, 1]
    rows[:, 1] = rows[:, 2]
    rows[:, 2] = depth
    return rows


def _unit(rows: NDArray[Any], fallback: tuple[int, int, int]) -> Rows:
    """Blender leaves a degenerate face with no direction; glTF demands one. Works in place."""
    squares = np.square(rows[:, :3]).dot(_ONES)
    if np.count_nonzero(is_unit := np.abs(squares - 1) < 1e-4) < len(rows):
        off = (~is_unit).nonzero()[0]
        usable = squares[off] > 1e-12
        rows[off[usable], :3] /= np.sqrt(squares[off[usable], None])
        rows[off[~usable], :3] = fallback
    return rows
