"""A surface is a mesh with its materials: all that a node needs to be drawn."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from operator import or_
from typing import Any

from bpy.types import ID, Material, Mesh, Object

from ...gltf.geometry import MeshArrays, MeshSummary
from ...gltf.weld import Rows
from ...rules.findings import Subject
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene.quirks.columns import array
from ..cache.memory import Cache
from ..materials.reading import MaterialReader
from . import deformation, mesh_reading
from .deformation import Binding
from .mesh_reading import Wants

Materials = tuple[Material | None, ...]
Change = Callable[[MeshArrays, Mesh], MeshArrays]


@dataclass(eq=False, slots=True)
class Surface:
    """`data` is the datablock that gives the mesh its name and extras; `user` is named in messages.

    A mesh that has not changed since the last export has no `arrays`, since they are seldom needed again.
    """

    summary: MeshSummary
    arrays: MeshArrays | None
    materials: Materials
    data: ID | None
    user: Subject
    wants: Wants
    tangents: dict[int, Rows] = field(default_factory=dict)
    # What its materials read of the object that wears it: values by their keys, and the matrix that it is baked in.
    uniforms: dict[Any, tuple[float, ...]] = field(default_factory=dict)
    matrix: tuple[tuple[float, ...], ...] = ()

    def used_slots(self) -> list[int]:
        """A face whose slot does not exist takes the last."""
        return list(dict.fromkeys(min(slot, len(self.materials) - 1) for slot in self.summary.used_slots))

    def used_materials(self) -> list[Material]:
        return list(filter(None, map(self.materials.__getitem__, self.used_slots())))

    def read_arrays(self) -> MeshArrays:
        if not self.arrays:
            self.arrays = mesh_reading.read(self.data, len(self.materials), self.wants)
            if not self.arrays or self.arrays.summary().digest != self.summary.digest:
                raise Refusal(
                    f"A script changed the mesh of {quoted(self.user.name)} during the export. Export again."
                )
        return self.arrays


def materials_of(obj: Object) -> Materials:
    return tuple([slot.material for slot in obj.material_slots])


def _evaluated_materials(obj: Object, mesh: Mesh | None) -> Materials:
    """A curve's slots do not show what Geometry Nodes has set on its mesh."""
    if obj.type == "MESH" or not (mesh and mesh.materials):
        return materials_of(obj)
    own = {index: slot.material for index, slot in enumerate(obj.material_slots) if slot.link == "OBJECT"}
    return tuple(own.get(index, material) for index, material in enumerate(mesh.materials))


def _key(owner: ID, mesh: Mesh, arrays: MeshArrays) -> Hashable:
    return "summary", owner.session_uid, len(mesh.edges), arrays.checksum()


class SurfaceReader:
    """Reads surfaces, keeping one copy of equal arrays. It must not outlive an export."""

    def __init__(self, cache: Cache, materials: MaterialReader) -> None:
        self._cache, self.materials = cache, materials
        self._by_content: dict[bytes, MeshArrays] = {}
        self._by_mesh: dict[Hashable, tuple[MeshSummary, MeshArrays | None] | None] = {}
        self._surfaces: dict[tuple[bytes, Materials, ID | None], Surface] = {}
        self._memberships = functools.cache(deformation.memberships)
        self._wants = functools.cache(self._wanted_by)

    def _wanted_by(self, materials: Materials) -> Wants:
        each = [self.materials.of(material).wants for material in materials if material]
        return Wants(*(functools.reduce(or_, column) for column in zip(*each)))

    def unmodified(self, obj: Object, materials: Materials, binding: Binding | None = None) -> Surface | None:
        """The object's own mesh, which is read once however many objects share it."""
        mesh, wants = obj.data, self._wants(materials)
        if (key := (mesh, wants, binding)) not in self._by_mesh:
            self._by_mesh[key] = self._read(obj, len(materials), wants, binding)
        read = self._by_mesh[key]
        return read and self._surface(*read, obj, materials, mesh)

    def _read(
        self, obj: Object, slots: int, wants: Wants, binding: Binding | None
    ) -> tuple[MeshSummary, MeshArrays | None] | None:
        mesh = obj.data
        arrays = plain = mesh_reading.read(mesh, slots, wants)
        if not arrays:
            return None
        if mesh.shape_keys:
            arrays = deformation.with_morphs(arrays, obj, lambda: self._memberships(mesh))
        if binding:
            arrays = deformation.with_skin(arrays, self._memberships(mesh), binding)
        if known := self._cache.find(key := _key(mesh, mesh, arrays)):
            return known, None if arrays is plain else arrays
        return self._cache.get(key, lambda: mesh_reading.summary(mesh, arrays)), arrays

    def evaluated(self, obj: Object, data: ID | None, change: Change | None = None) -> Surface | None:
        """What an evaluated object looks like. Nothing of the object is kept."""
        try:
            mesh = obj.to_mesh()
            materials = tuple(material and material.original for material in _evaluated_materials(obj, mesh))
            if not (arrays := mesh and mesh_reading.read(mesh, len(materials), self._wants(materials))):
                return None
            # Generated coordinates stay with the vertices through a deformation.
            if (
                arrays.generated is not None
                and isinstance(data, Mesh)
                and len(data.vertices) == len(mesh.vertices)
            ):
                arrays = arrays._replace(
                    generated=mesh_reading.generated(data, array(data.vertices, "co", 3))
                )
            arrays = change(arrays, mesh) if change else arrays
            make = functools.partial(mesh_reading.summary, mesh, arrays)
            # One instancer has many meshes, too many for a checksum to tell apart.
            summary = (
                make() if obj.is_from_instancer else self._cache.get(_key(obj.original, mesh, arrays), make)
            )
        finally:
            obj.to_mesh_clear()
        return self._surface(summary, arrays, obj, materials, data)

    def forget(self) -> None:
        """Let go of all the arrays."""
        for known in (self._by_mesh, self._by_content, self._surfaces):
            known.clear()

    def _surface(
        self,
        summary: MeshSummary,
        arrays: MeshArrays | None,
        obj: Object,
        materials: Materials,
        data: ID | None,
    ) -> Surface:
        if not (surface := self._surfaces.get(key := (summary.digest, materials, data))):
            arrays, wants = (
                arrays and self._by_content.setdefault(summary.digest, arrays),
                self._wants(materials),
            )
            user, layout = Subject.of(obj.original), summary.layout
            surface = self._surfaces[key] = Surface(summary, arrays, materials or (None,), data, user, wants)
            for uv in sorted({*map(layout.uv_index, wants.tangents)} - {None}):
                make = functools.partial(mesh_reading.tangents, obj, layout.uvs[uv])
                surface.tangents[uv] = self._cache.get(("tangents", summary.digest, uv), make)
        return surface
