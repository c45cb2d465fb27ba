"""Makes a glTF mesh of each surface."""

from collections.abc import Sequence

from bpy.types import Material

from ..gltf import geometry
from ..gltf.parts import Part, present
from . import extras, looks
from .looks import Look
from .run import Run
from .steps import Progress, Steps
from .surfaces import Surface, SurfaceReader


def build(surfaces: Sequence[Surface], reader: SurfaceReader, run: Run) -> Steps[dict[Surface, Part]]:
    uses = dict.fromkeys((m, s.arrays.layout) for s in surfaces for m in _used_materials(s) if m)
    found = yield from looks.resolve(list(uses), run)
    meshes = {}
    for count, surface in enumerate(surfaces):
        layout = surface.arrays.layout
        slots = [
            found.get((material, layout)) or looks.without_material(layout) for material in surface.materials
        ]
        needs = tuple(
            look.needs._replace(tangent_uv=reader.tangent_uv(material, layout))
            for look, material in zip(slots, surface.materials)
        )
        meshes[surface] = _mesh(surface, slots, needs, run)
        yield Progress("Building meshes", 0.4 + 0.4 * count / len(surfaces))
    return meshes


def _used_materials(surface: Surface) -> Sequence[Material | None]:
    """Slots that no face uses cost nothing, not even a note."""
    return [surface.materials[slot] for slot in surface.arrays.used_slots(len(surface.materials))]


def _mesh(surface: Surface, slots: list[Look], needs: tuple[geometry.Needs, ...], run: Run) -> Part:
    primitives = run.cache.get(
        ("geometry", surface.arrays.digest, needs),
        lambda: geometry.primitives(surface.arrays, needs, surface.tangents, surface.user),
    )
    if getattr(surface.data, "gltf2_variant_mesh_data", None):
        run.notes.add(
            surface.user, "Its material variants are left out. File > Export > glTF 2.0 writes those."
        )
    body = present(
        primitives=[
            present(attributes=attributes, indices=indices, material=slots[slot].part)
            for slot, attributes, indices in primitives
        ],
        extras=extras.of_data(surface.data, run.notes),
    )
    return Part("meshes", body, surface.data.name if surface.data else surface.user)
