"""Makes a glTF mesh of each surface."""

from collections.abc import Hashable, Sequence
from functools import cache

from bpy.types import Material

from ...gamedata import custom_properties
from ...gltf import geometry
from ...gltf.elements import Element, present, to_json
from ...gltf.geometry import Layout, Needs, Order
from ...rules.findings import NON_FINITE, Cause, Severity
from ...rules.steps import Progress, Steps
from ...scene.data import shading
from ..materials import conversion
from ..materials.conversion import Converted
from ..run import Run
from .surfaces import Surface, SurfaceReader

LOOSE_EDGES = Cause("loose-edges", Severity.INFO)
NO_UVS = Cause("no-uvs")
# Small meshes are made together, in batches that stay in the processor's cache.
_BATCH_CORNERS = 16_000
_NAMING = Progress("Building meshes", 0.8)


def build(surfaces: Sequence[Surface], reader: SurfaceReader, run: Run) -> Steps[dict[Surface, Element]]:
    # Slots that no face uses cost nothing, not even a note.
    uses = dict.fromkeys((m, s.summary.layout) for s in surfaces for m in s.used_materials() if m)
    found = yield from conversion.resolve(list(uses), run)

    @cache
    def slot(material: Material | None, layout: Layout) -> Converted:
        converted = found.get((material, layout)) or conversion.without_material(layout)
        return Converted(
            converted.element, converted.needs._replace(tangent_uv=reader.tangent_uv(material, layout))
        )

    reader.forget()
    for surface in surfaces:
        _note_faults(surface, run)
    surfaces = [surface for surface in surfaces if not surface.summary.non_finite]
    dressed = {
        surface: tuple(zip(*[slot(m, surface.summary.layout) for m in surface.materials]))
        for surface in surfaces
    }
    yield from _cache_geometry({surface: needs for surface, (_, needs) in dressed.items()}, run)
    meshes = {}
    for surface, (materials, needs) in dressed.items():
        meshes[surface] = _mesh(surface, materials, needs, run)
        yield _NAMING
    return meshes


def _note_faults(surface: Surface, run: Run) -> None:
    summary = surface.summary
    if summary.non_finite:
        message = (
            f"It has a {summary.non_finite} that is not a finite number. Delete or reset it in Edit Mode."
        )
        run.findings.add(surface.user, message, NON_FINITE)
    if summary.has_loose_edges:
        run.findings.add(surface.user, "Its loose edges are left out. Only faces are drawn.", LOOSE_EDGES)
    if not summary.layout.uvs and any(
        m and shading.used_nodes(m, ("TEX_IMAGE",)) for m in surface.used_materials()
    ):
        run.findings.add(
            surface.user, "A texture on a mesh without UVs shows as one color. Unwrap the mesh.", NO_UVS
        )


def _key(surface: Surface, needs: tuple[Needs, ...]) -> Hashable:
    return "geometry", surface.summary.digest, needs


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
            order = Order(surface.read_arrays(), surface.summary.digest, needs, surface.tangents)
            # A large mesh goes alone, which saves copying it.
            if size + len(order.mesh.corner_vertices) > _BATCH_CORNERS:
                yield flush(count)
                size = 0
            size += len(batch.setdefault(key, order).mesh.corner_vertices)
        surface.arrays = None
    yield flush(len(wanted))


def _mesh(
    surface: Surface, materials: tuple[Element | None, ...], needs: tuple[Needs, ...], run: Run
) -> Element:
    primitives, digest = run.cache[_key(surface, needs)], surface.summary.digest
    if getattr(surface.data, "gltf2_variant_mesh_data", None):
        run.findings.add(
            surface.user, "Its material variants are left out. File > Export > glTF 2.0 writes those."
        )
    name, own = (
        surface.data.name if surface.data else surface.user.name,
        custom_properties.of(surface.data, run.findings),
    )

    def make() -> Element:
        listed = [
            present(attributes=values, indices=indices, material=materials[slot])
            for slot, values, indices in primitives
        ]
        return Element("meshes", present(primitives=listed, extras=own), name)

    dress = [material and (material.digest, material.names) for material in materials]
    return run.cache.get(("mesh", digest, needs, name, to_json(own) if own else "", *dress), make)
