"""A surface is a mesh with its materials: all that a node needs to be drawn."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass, field

from bpy.types import ID, Material, Mesh, Object

from ...gltf.geometry import Layout, MeshArrays, MeshSummary
from ...gltf.weld import Rows
from ...rules.findings import Subject
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene.data import shading
from ..cache.memory import Cache
from . import mesh_reading, scattering

Materials = tuple[Material | None, ...]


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
    tangents: dict[int, Rows] = field(default_factory=dict)

    def used_materials(self) -> list[Material | None]:
        return [self.materials[min(slot, len(self.materials) - 1)] for slot in self.summary.used_slots]

    def read_arrays(self) -> MeshArrays:
        if self.arrays:
            return self.arrays
        arrays = mesh_reading.read(self.data, len(self.materials))
        if not arrays or arrays.summary().digest != self.summary.digest:
            raise Refusal(
                f"A script changed the mesh of {quoted(self.user.name)} during the export. Export again."
            )
        return arrays


def materials_of(obj: Object) -> Materials:
    return tuple([slot.material for slot in obj.material_slots])


def possible_materials(obj: Object, read: scattering.TreeReader | None = None) -> list[Material]:
    """Those in its slots, and those that its Geometry Nodes can set."""
    return [*filter(None, materials_of(obj)), *scattering.given_to_nodes(obj, Material, read)]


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

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._by_content: dict[bytes, MeshArrays] = {}
        self._by_mesh: dict[Mesh, tuple[MeshSummary, MeshArrays | None] | None] = {}
        self._surfaces: dict[tuple[bytes, Materials, ID | None], Surface] = {}
        self._tangent_uv = functools.cache(shading.tangent_uv)

    def unmodified(self, obj: Object, materials: Materials) -> Surface | None:
        """The object's own mesh, which is read once however many objects share it."""
        if (mesh := obj.data) not in self._by_mesh:
            self._by_mesh[mesh] = self._read(mesh, len(materials))
        read = self._by_mesh[mesh]
        return read and self._surface(*read, obj, materials, mesh)

    def _read(self, mesh: Mesh, slot_count: int) -> tuple[MeshSummary, MeshArrays | None] | None:
        if not (arrays := mesh_reading.read(mesh, slot_count)):
            return None
        if known := self._cache.find(key := _key(mesh, mesh, arrays)):
            return known, None
        return self._cache.get(key, lambda: mesh_reading.summary(mesh, arrays)), arrays

    def evaluated(self, obj: Object, data: ID | None) -> Surface | None:
        """What an evaluated object looks like. Nothing of the object is kept."""
        try:
            mesh = obj.to_mesh()
            materials = tuple(material and material.original for material in _evaluated_materials(obj, mesh))
            if not (arrays := mesh and mesh_reading.read(mesh, len(materials))):
                return None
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

    def tangent_uv(self, material: Material | None, layout: Layout) -> int | None:
        """The UV set that the material's normal map needs tangents along."""
        if material is None:
            return None
        name = self._tangent_uv(material)
        return None if name is None else layout.uv_index(name)

    def _surface(
        self,
        summary: MeshSummary,
        arrays: MeshArrays | None,
        obj: Object,
        materials: Materials,
        data: ID | None,
    ) -> Surface:
        if not (surface := self._surfaces.get(key := (summary.digest, materials, data))):
            arrays = arrays and self._by_content.setdefault(summary.digest, arrays)
            surface = self._surfaces[key] = Surface(
                summary, arrays, materials or (None,), data, Subject.of(obj.original)
            )
            for material in materials:
                if (uv := self.tangent_uv(material, summary.layout)) is not None:
                    make = functools.partial(mesh_reading.tangents, obj, summary.layout.uvs[uv])
                    surface.tangents[uv] = self._cache.get(("tangents", summary.digest, uv), make)
        return surface
