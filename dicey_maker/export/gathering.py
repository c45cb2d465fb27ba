"""Reads all that an export needs from Blender."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ..gamedata import extensions, path
from ..rules.findings import NON_FINITE, Fatal
from ..rules.steps import Progress, Steps
from ..rules.wording import quoted
from ..scene.transforms.spaces import Spaces
from . import libraries, unsupported
from .animation import motion, skeletons
from .animation.motion import Motion
from .animation.skeletons import Skins
from .game_data import GameData
from .geometry import reading, routes, scattering
from .geometry.evaluation import Evaluated
from .geometry.surfaces import Surface, SurfaceReader
from .materials.reading import MaterialReader
from .objects import ExportedObjects
from .physics import settings as physics_settings
from .run import Run


@dataclass(frozen=True)
class Gathered:
    """Objects that have none of a thing are absent from its dictionary."""

    spaces: Spaces
    game_data: GameData
    materials: MaterialReader
    surfaces: dict[Object, Surface]
    instancers: dict[Object, Evaluated]
    skins: Skins
    motion: Motion


def gather(exported: ExportedObjects, run: Run) -> Steps[Gathered]:
    spaces, game_data = Spaces(exported.objects), GameData()
    reader = SurfaceReader(run.cache, MaterialReader(run.findings))
    libraries.note_missing(exported.objects, run.findings)
    yield Progress("Reading objects", 0.02)
    yield from game_data.read(
        exported.shown, spaces.columns.locked()[spaces.rows(exported.shown)].tolist(), run
    )
    meshless = {obj for obj, bodies in game_data.extensions.items() if extensions.replaces_mesh(bodies)}
    drawn = [obj for obj in exported.shown if obj not in meshless] if meshless else exported.shown
    skins = skeletons.Skins(exported, spaces, run.findings)
    route = routes.sort(drawn, exported.with_modifiers, skins.bindings, spaces, run.findings)
    surfaces = yield from reading.unmodified(route, skins.bindings, reader, run)
    surfaces |= yield from reading.deformed(route.deformed, skins.bindings, run)

    # A deformed object's instances are read as they are now.
    shaped = route.modified + list(filter(scattering.may_instance, route.deformed))
    driven = [obj for obj in exported.animated if obj.animation_data.drivers]
    posed = [spaces.objects[row] for row in spaces.evaluated] + driven
    evaluated = yield from reading.evaluated(shaped, posed, reader, run)
    spaces.evaluated |= {spaces.row[obj]: evaluated[obj].world for obj in posed}
    surfaces |= {obj: surface for obj in route.modified if (surface := evaluated[obj].surface)}
    instancers = {obj: evaluated[obj] for obj in shaped if evaluated[obj].instances}
    reader.forget()

    sources = list(dict.fromkeys(source for result in instancers.values() for source in result.instances))
    scattered = list(dict.fromkeys(s.obj for s in sources if s.obj and s.obj not in game_data.extras))
    yield from game_data.read(scattered, [False] * len(scattered), run)
    distinct = list(
        dict.fromkeys([*surfaces.values(), *(source.surface for source in sources if source.surface)])
    )
    worn = list(dict.fromkeys(material for surface in distinct for material in surface.used_materials()))
    _note_broken(spaces, instancers, run)
    for material in worn:
        reader.materials.report(material)
    for surface in distinct:
        unsupported.of_surface(surface, reader.materials, run.findings)
    for obj in (each for each in route.modified + route.deformed if each not in surfaces):
        if points := path.write(obj, run.depsgraph, run.meters, run.findings):
            game_data.add(obj, {path.KEY: points})
    for obj in shaped:
        if path.KEY not in game_data.extras[obj]:
            unsupported.of_evaluated(obj, evaluated[obj], run.findings)
    physics_settings.resolve(game_data, surfaces, run)
    game_data.add_cells()
    if fatal := next((finding for finding in run.findings if finding.code == NON_FINITE.code), None):
        raise Fatal(f"{quoted(fatal.subjects[0].name)} {fatal.message.removeprefix('It ')}")
    moving = yield from motion.gather(exported, surfaces, worn, skins, spaces, run)
    return Gathered(spaces, game_data, reader.materials, surfaces, instancers, skins, moving)


def _note_broken(spaces: Spaces, instancers: dict[Object, Evaluated], run: Run) -> None:
    broken = spaces.broken()
    broken += [obj for obj, result in instancers.items() if not np.isfinite(result.placements).all()]
    run.findings.add_all(broken, "It has a transform that is not a finite number. Reset it.", NON_FINITE)
