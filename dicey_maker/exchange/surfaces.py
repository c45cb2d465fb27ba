"""A surface is a mesh with its materials: all that a node needs to be drawn."""

import functools
from dataclasses import dataclass, field

from bpy.types import ID, Material, Mesh, Object

from ..gltf.geometry import Layout, MeshArrays
from ..gltf.weld import Rows
from ..scene import shading
from . import mesh_reading
from .cache import Cache

Materials = tuple[Material | None, ...]


@dataclass(eq=False)
class Surface:
    """`data` is the datablock that gives the mesh its name and extras; `user` is named in messages."""

    arrays: MeshArrays
    materials: Materials
    data: ID | None
    user: str
    tangents: dict[int, Rows] = field(default_factory=dict)


def materials_of(obj: Object) -> Materials:
    return tuple([slot.material for slot in obj.material_slots])


class SurfaceReader:
    """Reads surfaces, keeping one copy of equal arrays. It must not outlive an export."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._by_mesh: dict[Mesh, MeshArrays | None] = {}
        self._by_content: dict[bytes, MeshArrays] = {}
        self._surfaces: dict[tuple[bytes, Materials, ID | None], Surface] = {}
        self._tangent_uv = functools.cache(shading.tangent_uv)

    def unmodified(self, obj: Object, materials: Materials) -> Surface | None:
        """The object's own mesh, which is read once however many objects share it."""
        if (mesh := obj.data) not in self._by_mesh:
            self._by_mesh[mesh] = self._arrays(mesh)
        return self._surface(self._by_mesh[mesh], obj, materials, mesh)

    def evaluated(self, obj: Object, data: ID | None) -> Surface | None:
        """What an evaluated object looks like. Nothing of the object is kept."""
        try:
            mesh = obj.to_mesh()
            arrays = mesh and self._arrays(mesh)
        finally:
            obj.to_mesh_clear()
        materials = tuple(material and material.original for material in materials_of(obj))
        return self._surface(arrays, obj, materials, data)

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

    def _arrays(self, mesh: Mesh) -> MeshArrays | None:
        arrays = mesh_reading.read(mesh)
        return arrays and self._by_content.setdefault(arrays.digest, arrays)

    def _surface(
        self, arrays: MeshArrays | None, obj: Object, materials: Materials, data: ID | None
    ) -> Surface | None:
        if arrays is None:
            return None
        key = (arrays.digest, materials, data)
        if key not in self._surfaces:
            surface = self._surfaces[key] = Surface(arrays, materials or (None,), data, obj.name)
            for uv in {self.tangent_uv(material, arrays.layout) for material in materials}:
                if uv is not None:
                    surface.tangents[uv] = self._tangents(obj, arrays, uv)
        return self._surfaces[key]

    def _tangents(self, obj: Object, arrays: MeshArrays, uv: int) -> Rows:
        return self._cache.get(
            ("tangents", arrays.digest, uv), lambda: mesh_reading.tangents(obj, arrays.layout.uvs[uv])
        )
