"""Names the geometry that glTF cannot hold."""

from bpy.types import Object

from ..rules.findings import NON_FINITE, Cause, Findings, Severity
from ..rules.shading.values import Reads
from .geometry.evaluation import Evaluated
from .geometry.surfaces import Surface
from .materials.reading import MaterialReader

_LOOSE_EDGES = Cause("loose-edges", Severity.INFO)
_NO_UVS = Cause("no-uvs")
_INFLUENCES = Cause("many-bones")


def of_surface(surface: Surface, materials: MaterialReader, findings: Findings) -> None:
    summary, user = surface.summary, surface.user
    if summary.non_finite:
        message = (
            f"It has a {summary.non_finite} that is not a finite number. Delete or reset it in Edit Mode."
        )
        findings.add(user, message, NON_FINITE)
    if summary.has_loose_edges:
        findings.add(user, "Its loose edges are left out. Only faces are drawn.", _LOOSE_EDGES)
    if not summary.layout.uvs and any(
        Reads.IMAGES in materials.of(each).reads for each in surface.used_materials()
    ):
        findings.add(user, "A texture on a mesh without UVs shows as one color. Unwrap the mesh.", _NO_UVS)
    if summary.influences > 4:
        message = f"A vertex has {summary.influences} bones. Most engines read four of them. Use Limit Total."
        findings.add(user, message, _INFLUENCES)
    if getattr(surface.data, "gltf2_variant_mesh_data", None):
        findings.add(user, "Its material variants are left out. File > Export > glTF 2.0 writes those.")


def of_evaluated(obj: Object, result: Evaluated, findings: Findings) -> None:
    _of_particles(obj, findings)
    for kind in sorted(result.dropped):
        findings.add(obj, f"glTF cannot hold its {kind.lower()} geometry. Turn that into a mesh.")
    if not result.surface and not result.instances and not result.dropped and obj.type != "META":
        findings.add(obj, "It has no faces, so it is an empty node.")


def _of_particles(obj: Object, findings: Findings) -> None:
    for modifier in obj.modifiers:
        if modifier.type == "PARTICLE_SYSTEM" and modifier.show_viewport:
            settings = modifier.particle_system.settings
            has_fewer_children = (
                settings.child_type != "NONE" and settings.child_percent != settings.rendered_child_count
            )
            if settings.render_type not in ("OBJECT", "COLLECTION", "NONE"):
                findings.add(obj, "glTF cannot hold hair strands or halos. Render the particles as objects.")
            elif (
                settings.display_percentage < 100 or settings.display_method != "RENDER" or has_fewer_children
            ):
                findings.add(
                    obj, "Its particles are written as the viewport shows them, which is not as they render."
                )
