"""Reads all that an export needs from Blender."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ..gamedata import extensions
from ..gltf.elements import Element
from ..rules.findings import NON_FINITE, Fatal
from ..rules.steps import Progress, Steps
from ..rules.wording import quoted
from ..scene.quirks.columns import having
from ..scene.transforms.spaces import Spaces
from . import libraries, unsupported
from .animation import rigs
from .animation.splicing import Spliced
from .cache import jobs
from .cache.jobs import Job
from .game_data import GameData
from .geometry import evaluation, meshes, routes, scattering
from .geometry.evaluation import Evaluated
from .geometry.surfaces import Surface, SurfaceReader
from .objects import ExportedObjects
from .run import Run


@dataclass(frozen=True)
class Gathered:
    """Objects that have none of a thing are absent from its dictionary."""

    spaces: Spaces
    game_data: GameData
    surfaces: dict[Object, Surface]
    instancers: dict[Object, Evaluated]
    meshes: dict[Surface, Element]
    cast: dict[Object, int]
    spliced: Spliced


def gather(exported: ExportedObjects, run: Run) -> Steps[Gathered]:
    spaces, game_data, reader = Spaces(exported.objects), GameData(), SurfaceReader(run.cache)
    libraries.note_missing(exported.objects, run.findings)
    yield Progress("Reading objects", 0.02)
    yield from game_data.read(
        exported.shown, spaces.columns.locked()[spaces.rows(exported.shown)].tolist(), run
    )
    meshless = {obj for obj, bodies in game_data.extensions.items() if extensions.replaces_mesh(bodies)}
    drawn = [obj for obj in exported.shown if obj not in meshless] if meshless else exported.shown
    route = routes.sort(drawn, exported.with_modifiers, spaces, run.findings)
    surfaces = yield from _read_unmodified(route, reader, run)

    animated = having("animation_data", exported.objects)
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
    unsupported.of_motion(list(dict.fromkeys([*animated, *posed])), run.findings)
    _note_non_finite(spaces, instancers, run)

    sources = list(dict.fromkeys(source for result in instancers.values() for source in result.instances))
    scattered = list(dict.fromkeys(s.obj for s in sources if s.obj and s.obj not in game_data.extras))
    yield from game_data.read(scattered, [False] * len(scattered), run)
    wanted = dict.fromkeys([*surfaces.values(), *(source.surface for source in sources if source.surface)])
    built = yield from meshes.build(list(wanted), reader, run)
    if fatal := next((finding for finding in run.findings if finding.code == NON_FINITE.code), None):
        raise Fatal(f"{quoted(fatal.subjects[0].name)} {fatal.message.removeprefix('It ')}")
    members, spliced = yield from rigs.perform(exported.objects, animated, route.deformed, spaces, run)
    return Gathered(spaces, game_data, surfaces, instancers, built, members, spliced)


def _read_unmodified(route: routes.Routes, reader: SurfaceReader, run: Run) -> Steps[dict[Object, Surface]]:
    surfaces: dict[Object, Surface] = {}
    for count, ((mesh, materials), users) in enumerate(route.unmodified.items()):
        yield Progress("Reading meshes", 0.1 + 0.2 * count / len(route.unmodified))
        if surface := reader.unmodified(users[0], materials):
            surfaces |= dict.fromkeys(users, surface)
        elif mesh.vertices:
            run.findings.add(users[0], "Its mesh has no faces, so it is an empty node.")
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
    families = [[obj, *scattering.companions(obj)] for obj in here if not here[obj]]
    wanted = [Job(family, family) for family in families]
    found = yield from jobs.results("evaluation", "Evaluating hidden objects", wanted, run, (0.1, 0.3))
    return results | {family[0]: result for family, result in zip(families, found)}


def _note_losses(modified: list[Object], evaluated: dict[Object, Evaluated], run: Run) -> None:
    for obj in modified:
        result = evaluated[obj]
        unsupported.of_particles(obj, run.findings)
        unsupported.of_shape_keys(obj, run.findings)
        for kind in sorted(result.dropped):
            run.findings.add(obj, f"glTF cannot hold its {kind.lower()} geometry. Turn that into a mesh.")
        if not result.surface and not result.instances and not result.dropped and obj.type != "META":
            run.findings.add(obj, "It has no faces, so it is an empty node.")


def _note_non_finite(spaces: Spaces, instancers: dict[Object, Evaluated], run: Run) -> None:
    broken = spaces.broken()
    broken += [obj for obj, result in instancers.items() if not np.isfinite(result.placements).all()]
    run.findings.add_all(broken, "It has a transform that is not a finite number. Reset it.", NON_FINITE)
