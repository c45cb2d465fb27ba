"""Turns a mesh's raw arrays into glTF primitives."""

import zlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..rules import matrices
from ..rules.matrices import Floats
from .elements import Buffer, Element, accessor, digest_of, sparse_accessor
from .weld import DIRECTION_TOLERANCE, Corners, Indices, Rows, Welded, weld_all

_MOST_SLOTS = 2**15
_ONES = np.ones(3, np.float32)


class Layer(NamedTuple):
    """Values that belong to the vertices, or to the face corners."""

    values: Rows
    on_vertices: bool = False


class Layout(NamedTuple):
    """The names of a mesh's UV maps and color attributes, and those that render by default."""

    uvs: tuple[str, ...] = ()
    render_uv: str = ""
    colors: tuple[str, ...] = ()
    render_color: str = ""
    # The colors that are other attributes, which go into the file only as the base color.
    borrowed: tuple[str, ...] = ()
    # Whether UVs are known to lie outside the image.
    overflows: bool = False

    def uv_index(self, name: str) -> int | None:
        """The set that a texture reads when it asks for `name`."""
        name = name if name in self.uvs else self.render_uv
        return self.uvs.index(name) if name in self.uvs else None


class Needs(NamedTuple):
    """What a material reads from the mesh under it."""

    color: str | None = None
    alpha: str | None = None
    tangent_uv: int | None = None
    uv_sets: int = 0
    # Where the UV set that was made for bakes goes among the others, if it is needed.
    bake_uv_set: int | None = None


class MeshSummary(NamedTuple):
    """What is worth knowing of a mesh without its arrays. The digest tells it from all others."""

    digest: bytes
    layout: Layout
    used_slots: tuple[int, ...]
    # Its vertex, UV or color that is not a finite number, if any.
    non_finite: str = ""
    has_loose_edges: bool = False
    # The most bones on one vertex, and the highest joint in use.
    influences: int = 0
    last_joint: int = 0
    morphs: tuple[str, ...] = ()


class Morph(NamedTuple):
    """How far each vertex moves, and the normals that it then has."""

    name: str
    offsets: Rows
    normals: Layer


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
    colors: Sequence[Layer]
    # For baking: each face's first corner and its slot, and each vertex's generated coordinates.
    face_starts: Indices | None = None
    face_slots: Indices | None = None
    generated: Rows | None = None
    # For each vertex, in columns of four, the heaviest first.
    joints: Indices | None = None
    weights: Rows | None = None
    morphs: Sequence[Morph] = ()

    def triangle_vertices(self) -> Indices:
        corners = self.corner_vertices if self.triangles is None else self.corner_vertices[self.triangles]
        return corners.reshape(-1, 3)

    def _content(self) -> tuple[Hashable, list[Buffer]]:
        """What the arrays mean, and the arrays."""
        values, on_vertices = zip(self.normals, *self.colors)
        optional = (self.triangles, self.slots, self.face_starts, self.generated, self.joints, self.weights)
        arrays = [
            self.positions,
            self.corner_vertices,
            *self.uvs,
            *values,
            *(morph.offsets for morph in self.morphs),
        ]
        meaning = (
            self.layout,
            on_vertices,
            *(rows is None for rows in optional),
            *(morph.name for morph in self.morphs),
        )
        return meaning, arrays + [rows for rows in optional if rows is not None]

    def checksum(self) -> Hashable:
        """Tells this mesh from itself before an edit, in a third of a digest's time: a CRC of each array."""
        meaning, arrays = self._content()
        return (meaning, *map(len, arrays), *map(zlib.crc32, arrays))

    def summary(self) -> MeshSummary:
        slots = (
            (0,) if self.slots is None else np.bincount(self.slots.clip(0, _MOST_SLOTS)).nonzero()[0].tolist()
        )
        meaning, arrays = self._content()
        found = MeshSummary(digest_of(repr(meaning), *arrays), self.layout, tuple(slots), self._non_finite())
        if self.weights is not None and self.joints is not None:
            found = found._replace(
                influences=int(self.weights.any(axis=0).sum()), last_joint=int(self.joints.max())
            )
        return found._replace(morphs=tuple(morph.name for morph in self.morphs)) if self.morphs else found

    def _non_finite(self) -> str:
        others = [("UV", rows) for rows in self.uvs] + [("color", layer.values) for layer in self.colors]
        others += [("shape key", morph.offsets) for morph in self.morphs]
        found = (("vertex", self.positions), *others)
        return next((kind for kind, rows in found if np.count_nonzero(np.isfinite(rows)) < rows.size), "")


class Primitive(NamedTuple):
    slot: int
    attributes: dict[str, Element]
    indices: Element
    targets: list[dict[str, Element]]


class Order(NamedTuple):
    """A mesh to make primitives of. `needs` has an entry a slot, and at least one."""

    mesh: MeshArrays
    digest: bytes
    needs: tuple[Needs, ...]
    tangents: Mapping[int, Rows]
    # The length of a unit, and the matrix from the colors' space to glTF's.
    meters: float = 1
    to_rec709: Floats | None = None

    def corners(self) -> Corners:
        mesh = self.mesh
        exact = [*mesh.uvs, *(layer.values for layer in mesh.colors if not layer.on_vertices)]
        directions = [*self.tangents.values(), *([] if mesh.normals.on_vertices else [mesh.normals.values])]
        directions += [morph.normals.values for morph in mesh.morphs if not morph.normals.on_vertices]
        return Corners(mesh.corner_vertices, len(mesh.positions), exact, directions)


def primitives(orders: Sequence[Order]) -> list[list[Primitive]]:
    """For each mesh, one primitive for each material slot in use.

    A face whose slot does not exist takes the last, as in Blender.
    """
    return list(map(_primitives, orders, weld_all([order.corners() for order in orders])))


def _primitives(order: Order, welded: Welded) -> list[Primitive]:
    (mesh, digest, needs, tangents, *_), (corners, numbers) = order, welded
    triangles = numbers.reshape(-1, 3) if mesh.triangles is None else numbers.take(mesh.triangles)
    result = []
    for slot, used, indices in _by_slot(mesh, len(needs), corners, triangles):
        # Which corners merged depends on all the tangents, so they are part of what the arrays came from.
        source = digest + repr((slot, len(needs), sorted(tangents))).encode()
        attributes = {
            key: accessor(values, "VERTICES", source + f"{key}{variant}".encode(), bounded=key == "POSITION")
            for key, variant, values in _attributes(order, used, needs[slot])
        }
        narrow = indices.astype(np.uint16) if len(used) < 0xFFFF else indices.view(np.uint32)
        targets = [_target(order, morph, used) for morph in mesh.morphs]
        result.append(Primitive(slot, attributes, accessor(narrow.ravel(), "INDICES", source), targets))
    return result


def _target(order: Order, morph: Morph, corners: Indices) -> dict[str, Element]:
    vertices = order.mesh.corner_vertices.take(corners)
    before, after = (
        each.values[vertices if each.on_vertices else corners] for each in (order.mesh.normals, morph.normals)
    )
    turns = np.nan_to_num(after - before)
    turns[np.abs(turns).max(axis=1) < DIRECTION_TOLERANCE] = 0
    return {
        "POSITION": sparse_accessor(_y_up(morph.offsets[vertices] * np.float32(order.meters))),
        "NORMAL": sparse_accessor(_y_up(turns)),
    }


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


def _attributes(order: Order, corners: Indices, needs: Needs) -> Iterator[tuple[str, object, Any]]:
    """Each attribute's key, what besides the mesh decides its values, and the values."""
    mesh, tangents = order.mesh, order.tangents
    vertices = mesh.corner_vertices.take(corners).astype(np.intp)

    def at(layer: Layer) -> Rows:
        return layer.values.take(vertices if layer.on_vertices else corners, 0)

    positions = _y_up(mesh.positions.take(vertices, 0))
    yield "POSITION", "", positions if order.meters == 1 else positions * np.float32(order.meters)
    yield "NORMAL", "", _unit(_y_up(at(mesh.normals)), (0, 1, 0))
    if needs.tangent_uv is not None:
        yield (
            "TANGENT",
            needs.tangent_uv,
            _unit(_y_up(tangents[needs.tangent_uv].take(corners, 0)), (1, 0, 0)),
        )
    # The UVs for bakes come after those of the layout.
    sets = list(enumerate(mesh.uvs[: len(mesh.layout.uvs)]))
    if needs.bake_uv_set is not None:
        sets.insert(needs.bake_uv_set, (-1, mesh.uvs[-1]))
    # Under a texture, a mesh without UVs shows the texel at (0, 0).
    sets += [(-2, np.zeros((len(mesh.corner_vertices), 2), np.float32))] * (needs.uv_sets > len(sets))
    for index, (origin, rows) in enumerate(sets):
        uv = rows.take(corners, 0)
        np.subtract(1, uv[:, 1], out=uv[:, 1])
        yield f"TEXCOORD_{index}", origin, uv

    if mesh.colors:
        yield from _colors(order, dict(zip(mesh.layout.colors, map(at, mesh.colors))), needs)
    if mesh.joints is not None and mesh.weights is not None:
        for index in range(mesh.joints.shape[1] // 4):
            columns = slice(index * 4, index * 4 + 4)
            yield f"JOINTS_{index}", "", mesh.joints[vertices, columns]
            yield f"WEIGHTS_{index}", "", mesh.weights[vertices, columns]


def _colors(order: Order, colors: dict[str, Rows], needs: Needs) -> Iterator[tuple[str, object, Rows]]:
    own = [name for name in colors if name not in order.mesh.layout.borrowed]
    if not own and needs.color is None and needs.alpha is None:
        return
    # glTF multiplies the base color by the first set, so that one is white where the material reads none.
    first = np.ones((len(next(iter(colors.values()))), 4 if needs.alpha in colors else 3), np.float32)
    if needs.color in colors:
        rgb = colors[needs.color][:, :3]
        first[:, :3] = rgb if order.to_rec709 is None else rgb @ order.to_rec709.T
    if needs.alpha in colors:
        first[:, 3] = colors[needs.alpha][:, 3]
    yield "COLOR_0", (needs.color, needs.alpha), first.clip(0, 1)
    for index, name in enumerate((name for name in own if name != needs.color), 1):
        yield f"COLOR_{index}", name, colors[name].clip(0, 1)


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


def transformed(attribute: str, values: NDArray[Any], matrix: Floats) -> NDArray[Any]:
    """An attribute's values in another space. Directions come out of unit length."""
    if attribute == "POSITION":
        return matrices.transformed(matrix, values)
    if attribute not in ("NORMAL", "TANGENT"):
        return values
    linear = matrix[:3, :3].T if attribute == "TANGENT" else np.linalg.inv(matrix[:3, :3])
    turned = values[:, :3] @ linear
    turned /= np.linalg.norm(turned, axis=1, keepdims=True)
    return np.hstack([turned, np.sign(values[:, 3:] * np.linalg.det(linear))])
