"""Makes a glTF mesh of each surface."""

from collections.abc import Hashable, Sequence
from functools import cache

from bpy.types import Material

from ..gltf import geometry
from ..gltf.geometry import Layout, Needs, Order
from ..gltf.parts import Part, present, to_json
from . import extras, looks
from .looks import Look
from .run import Run
from .steps import Progress, Steps
from .surfaces import Surface, SurfaceReader

# Small meshes are made together, in batches that stay in the processor's cache.
_BATCH_CORNERS = 16_000
_NAMING = Progress("Building meshes", 0.8)


def build(surfaces: Sequence[Surface], reader: SurfaceReader, run: Run) -> Steps[dict[Surface, Part]]:
    # Slots that no face uses cost nothing, not even a note.
    uses = dict.fromkeys((m, s.outline.layout) for s in surfaces for m in s.used_materials() if m)
    found = yield from looks.resolve(list(uses), run)

    @cache
    def slot(material: Material | None, layout: Layout) -> Look:
        look = found.get((material, layout)) or looks.without_material(layout)
        return Look(look.part, look.needs._replace(tangent_uv=reader.tangent_uv(material, layout)))

    reader.forget()
    dressed = {
        surface: tuple(zip(*[slot(m, surface.outline.layout) for m in surface.materials]))
        for surface in surfaces
    }
    yield from _cache_geometry({surface: needs for surface, (_, needs) in dressed.items()}, run)
    meshes = {}
    for surface, (materials, needs) in dressed.items():
        meshes[surface] = _mesh(surface, materials, needs, run)
        yield _NAMING
    return meshes


def _key(surface: Surface, needs: tuple[Needs, ...]) -> Hashable:
    return "geometry", surface.outline.digest, needs


def _cache_geometry(wanted: dict[Surface, tuple[Needs, ...]], run: Run) -> Steps[None]:
    """Each surface gives up its arrays as it goes, so that their memory serves the next."""
    batch: dict[Hashable, Order] = {}

    def flush(count: int) -> Progress:
        for key, primitives in zip(batch, geometry.primitives(list(batch.values()))):
            run.cache[key] = primitives
        batch.clear()
        return Progress("Building meshes", 0.4 + 0.4 * count / (len(wanted) or 1))

    size = 0
    for count, (surface, needs) in enumerate(wanted.items()):
        if (key := _key(surface, needs)) not in run.cache:
            order = Order(
                surface.read_arrays(), surface.outline.digest, needs, surface.tangents, surface.user
            )
            # A large mesh goes alone, which saves copying it.
            if size + len(order.mesh.corner_vertices) > _BATCH_CORNERS:
                yield flush(count)
                size = 0
            size += len(batch.setdefault(key, order).mesh.corner_vertices)
        surface.arrays = None
    yield flush(len(wanted))


def _mesh(surface: Surface, materials: tuple[Part | None, ...], needs: tuple[Needs, ...], run: Run) -> Part:
    primitives, digest = run.cache[_key(surface, needs)], surface.outline.digest
    if getattr(surface.data, "gltf2_variant_mesh_data", None):
        run.notes.add(
            surface.user, "Its material variants are left out. File > Export > glTF 2.0 writes those."
        )
    name, own = surface.data.name if surface.data else surface.user, extras.of_data(surface.data, run.notes)

    def make() -> Part:
        listed = [
            present(attributes=values, indices=indices, material=materials[slot])
            for slot, values, indices in primitives
        ]
        return Part("meshes", present(primitives=listed, extras=own), name)

    dress = [material and (material.digest, material.names) for material in materials]
    return run.cache.get(("mesh", digest, needs, name, to_json(own) if own else "", *dress), make)
