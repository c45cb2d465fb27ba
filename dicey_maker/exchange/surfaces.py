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
_Read = tuple[MeshArrays, bytes] | None


@dataclass(eq=False, slots=True)
class Surface:
    """`data` is the datablock that gives the mesh its name and extras; `user` is named in messages."""

    arrays: MeshArrays
    digest: bytes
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
        self._by_mesh: dict[Mesh, _Read] = {}
        self._by_content: dict[bytes, MeshArrays] = {}
        self._surfaces: dict[tuple[bytes, Materials, ID | None], Surface] = {}
        self._tangent_uv = functools.cache(shading.tangent_uv)

    def unmodified(self, obj: Object, materials: Materials) -> Surface | None:
        """The object's own mesh, which is read once however many objects share it."""
        if (mesh := obj.data) not in self._by_mesh:
            self._by_mesh[mesh] = self._read(mesh, mesh, len(materials))
        return self._surface(self._by_mesh[mesh], obj, materials, mesh)

    def evaluated(self, obj: Object, data: ID | None) -> Surface | None:
        """What an evaluated object looks like. Nothing of the object is kept."""
        materials = tuple(material and material.original for material in materials_of(obj))
        try:
            mesh = obj.to_mesh()
            read = mesh and self._read(mesh, None if obj.is_from_instancer else obj.original, len(materials))
        finally:
            obj.to_mesh_clear()
        return self._surface(read, obj, materials, data)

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

    def _read(self, mesh: Mesh, owner: ID | None, slot_count: int) -> _Read:
        """The arrays and their digest. An `owner`, which has just this one mesh, saves hashing it again."""
        if not (arrays := mesh_reading.read(mesh, slot_count)):
            return None
        if owner:
            digest = self._cache.get(("digest", owner.session_uid, arrays.checksum()), arrays.digest)
        else:
            digest = arrays.digest()
        return self._by_content.setdefault(digest, arrays), digest

    def _surface(self, read: _Read, obj: Object, materials: Materials, data: ID | None) -> Surface | None:
        if read is None:
            return None
        arrays, digest = read
        if not (surface := self._surfaces.get(key := (digest, materials, data))):
            surface = self._surfaces[key] = Surface(arrays, digest, materials or (None,), data, obj.name)
            for material in materials:
                if (uv := self.tangent_uv(material, arrays.layout)) is not None:
                    make = functools.partial(mesh_reading.tangents, obj, arrays.layout.uvs[uv])
                    surface.tangents[uv] = self._cache.get(("tangents", digest, uv), make)
        return surface
