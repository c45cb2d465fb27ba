"""Makes a glTF mesh of each surface."""

from collections.abc import Sequence
from functools import cache

from bpy.types import Material

from ..gltf import geometry
from ..gltf.geometry import Layout
from ..gltf.parts import Part, present, to_json
from . import extras, looks
from .looks import Look
from .run import Run
from .steps import Progress, Steps
from .surfaces import Surface, SurfaceReader


def build(surfaces: Sequence[Surface], reader: SurfaceReader, run: Run) -> Steps[dict[Surface, Part]]:
    """Each surface gives up its arrays once its mesh is made, so that their memory serves the next."""
    # Slots that no face uses cost nothing, not even a note.
    uses = dict.fromkeys((m, s.outline.layout) for s in surfaces for m in s.used_materials() if m)
    found = yield from looks.resolve(list(uses), run)

    @cache
    def slot(material: Material | None, layout: Layout) -> Look:
        look = found.get((material, layout)) or looks.without_material(layout)
        return Look(look.part, look.needs._replace(tangent_uv=reader.tangent_uv(material, layout)))

    reader.forget()
    meshes = {}
    for count, surface in enumerate(surfaces):
        meshes[surface] = _mesh(surface, [slot(m, surface.outline.layout) for m in surface.materials], run)
        surface.arrays = None
        yield Progress("Building meshes", 0.4 + 0.4 * count / len(surfaces))
    return meshes


def _mesh(surface: Surface, slots: list[Look], run: Run) -> Part:
    (materials, needs), digest = zip(*slots), surface.outline.digest
    primitives = run.cache.get(
        ("geometry", digest, needs),
        lambda: geometry.primitives(surface.read_arrays(), digest, needs, surface.tangents, surface.user),
    )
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
