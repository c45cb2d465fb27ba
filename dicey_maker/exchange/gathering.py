"""Reads all that an export needs from Blender."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ..gltf.parts import Part
from ..gltf.performance import Performance
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene.columns import having
from ..scene.spaces import Spaces
from . import cast, evaluation, extensions, losses, meshes, routes, scattering
from .annotations import Annotations
from .evaluation import Evaluated
from .run import Run
from .steps import Progress, Steps
from .surfaces import Surface, SurfaceReader
from .survey import Survey
from .worker.parcels import Parcel


@dataclass(frozen=True)
class Gathered:
    """Objects that have none of a thing are absent from its dictionary."""

    spaces: Spaces
    annotations: Annotations
    surfaces: dict[Object, Surface]
    instancers: dict[Object, Evaluated]
    meshes: dict[Surface, Part]
    cast: dict[Object, int]
    performance: Performance


def gather(survey: Survey, run: Run) -> Steps[Gathered]:
    spaces, annotations, reader = Spaces(survey.objects), Annotations(), SurfaceReader(run.cache)
    yield Progress("Reading objects", 0.02)
    yield from annotations.read(
        survey.shown, spaces.columns.locked()[spaces.rows(survey.shown)].tolist(), run
    )
    meshless = {obj for obj, bodies in annotations.extensions.items() if extensions.replaces_mesh(bodies)}
    drawn = [obj for obj in survey.shown if obj not in meshless] if meshless else survey.shown
    route = routes.sort(drawn, survey.with_modifiers, spaces, run.notes)
    surfaces = yield from _read_unmodified(route, reader, run)

    animated = having("animation_data", survey.objects)
    posed = [spaces.objects[row] for row in spaces.evaluated] + [
        obj for obj in animated if obj.animation_data.drivers
    ]
    # The cast brings a deformed object's mesh, but not its instances.
    shaped = route.modified + list(filter(scattering.may_instance, route.deformed))
    evaluated = yield from _evaluate(shaped, posed, reader, run)
    spaces.evaluated |= {spaces.row[obj]: evaluated[obj].world for obj in posed if obj in evaluated}
    surfaces |= {obj: surface for obj in route.modified if (surface := evaluated[obj].surface)}
    instancers = {obj: evaluated[obj] for obj in shaped if evaluated[obj].instances}
    _note_losses(shaped, evaluated, run)
    losses.of_motion(list(dict.fromkeys([*animated, *posed])), run.notes)
    _check_finite(spaces, instancers)

    sources = list(dict.fromkeys(source for result in instancers.values() for source in result.instances))
    scattered = list(dict.fromkeys(s.obj for s in sources if s.obj and s.obj not in annotations.extras))
    yield from annotations.read(scattered, [False] * len(scattered), run)
    wanted = dict.fromkeys([*surfaces.values(), *(source.surface for source in sources if source.surface)])
    parts = yield from meshes.build(list(wanted), reader, run)
    members, performance = yield from cast.perform(survey.objects, animated, route.deformed, spaces, run)
    return Gathered(spaces, annotations, surfaces, instancers, parts, members, performance)


def _read_unmodified(route: routes.Routes, reader: SurfaceReader, run: Run) -> Steps[dict[Object, Surface]]:
    surfaces: dict[Object, Surface] = {}
    for count, ((mesh, materials), users) in enumerate(route.unmodified.items()):
        yield Progress("Reading meshes", 0.1 + 0.2 * count / len(route.unmodified))
        if surface := reader.unmodified(users[0], materials):
            surfaces |= dict.fromkeys(users, surface)
        elif mesh.vertices:
            run.notes.add(users[0], "Its mesh has no faces, so it is an empty node.")
    return surfaces


def _is_evaluated_here(obj: Object, run: Run) -> bool:
    """Whether the artist's own dependency graph has the object as a render would have it."""
    if obj.hide_viewport or not obj.evaluated_get(run.depsgraph).is_evaluated:
        return False
    if (
        obj.type == "MESH"
        and obj.data.is_editmode
        and any(m.show_viewport and not m.show_in_editmode for m in obj.modifiers)
    ):
        return False
    if not scattering.may_instance(obj) and obj.type != "META":
        return True
    # The eye hides an object's instances from the graph, though not its mesh.
    return obj.visible_get(view_layer=run.view_layer) and not scattering.is_thinned(obj)


def _evaluate(
    modified: list[Object], posed: list[Object], reader: SurfaceReader, run: Run
) -> Steps[dict[Object, Evaluated]]:
    here = {obj: _is_evaluated_here(obj, run) for obj in dict.fromkeys([*modified, *posed])}
    local = [obj for obj in modified if here[obj]]
    results = dict(zip(local, (yield from evaluation.evaluate(local, run.depsgraph, reader))))
    keys, blocks = {}, {}
    for obj in (obj for obj in here if not here[obj]):
        digest, blocks[obj] = yield from run.fingerprints.of([obj, *scattering.companions(obj)])
        keys[obj] = ("evaluated", digest, run.worker.settings)
    if missing := [obj for obj, key in keys.items() if key not in run.cache]:
        needed = [block for obj in missing for block in blocks[obj]]
        job = (missing, [other for obj in missing for other in scattering.companions(obj)])
        answer = yield from run.worker.call(
            "Evaluating hidden objects", evaluation.evaluate_in_worker, job, needed
        )
        for obj, result in zip(missing, answer.load()):
            run.cache[keys[obj]] = Parcel.of(result)
    return results | {obj: run.cache[key].load() for obj, key in keys.items()}


def _note_losses(modified: list[Object], evaluated: dict[Object, Evaluated], run: Run) -> None:
    for obj in modified:
        result = evaluated[obj]
        losses.of_particles(obj, run.notes)
        losses.of_shape_keys(obj, run.notes)
        for kind in sorted(result.dropped):
            run.notes.add(obj, f"glTF cannot hold its {kind.lower()} geometry. Turn that into a mesh.")
        if not result.surface and not result.instances and not result.dropped and obj.type != "META":
            run.notes.add(obj, "It has no faces, so it is an empty node.")


def _check_finite(spaces: Spaces, instancers: dict[Object, Evaluated]) -> None:
    broken = spaces.broken()
    broken += [obj for obj, result in instancers.items() if not np.isfinite(result.placements).all()]
    if broken:
        raise Refusal(f"{quoted(broken[0].name)} has a transform that is not a finite number. Reset it.")
