"""Reads all that an export needs from Blender, by the quickest way that is right for each object."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ..gltf.parts import Json, Part, to_json
from ..gltf.performance import Performance
from ..rules import matrices
from ..rules.refusal import Refusal
from ..rules.wording import quoted
from ..scene.extents import SURFACE_TYPES
from ..scene.spaces import Spaces
from . import cast, evaluation, extensions, extras, meshes
from .evaluation import Evaluated
from .run import Run
from .steps import Progress, Steps, batches
from .surfaces import Materials, Surface, SurfaceReader, materials_of
from .survey import Survey
from .worker.parcels import Parcel

_HELD_TYPES = (*SURFACE_TYPES, "EMPTY", "LIGHT", "CAMERA", "ARMATURE", "LATTICE")
_BATCH = 2500


@dataclass(frozen=True)
class Gathered:
    """Objects that have none of a thing are absent from its dictionary."""

    spaces: Spaces
    extras: dict[Object, str]
    extensions: dict[Object, Json]
    surfaces: dict[Object, Surface]
    instancers: dict[Object, Evaluated]
    meshes: dict[Surface, Part]
    cast: dict[Object, int]
    performance: Performance


def gather(survey: Survey, run: Run) -> Steps[Gathered]:
    spaces = Spaces(survey.objects)
    yield Progress("Reading objects", 0.02)
    texts, bodies = yield from _annotations(
        survey.shown, spaces.columns.locked()[spaces.rows(survey.shown)], run
    )
    reader = SurfaceReader(run.cache)
    drawn = [obj for obj in survey.shown if obj not in bodies or not extensions.replaces_mesh(bodies[obj])]
    unmodified, modified, deformed = yield from _sort(drawn, run)
    surfaces = {}
    for count, ((_, materials), users) in enumerate(unmodified.items()):
        if surface := reader.unmodified(users[0], materials):
            surfaces.update(dict.fromkeys(users, surface))
        elif users[0].data.vertices:
            run.notes.add(users[0], "Its mesh has no faces, so it is an empty node.")
        yield Progress("Reading meshes", 0.1 + 0.2 * count / len(unmodified))
    posed = [spaces.objects[row] for row in spaces.evaluated]
    posed += [obj for obj in survey.objects if obj.animation_data and obj.animation_data.drivers]
    evaluated = yield from _evaluate(modified, posed, reader, run)
    spaces.evaluated.update({spaces.row[obj]: evaluated[obj].world for obj in posed if obj in evaluated})
    surfaces |= {obj: surface for obj in modified if (surface := evaluated[obj].surface)}
    instancers = {obj: evaluated[obj] for obj in modified if evaluated[obj].instances}
    _note_losses(modified, evaluated, run)
    _check_finite(spaces, instancers)
    sources = list(dict.fromkeys(source for result in instancers.values() for source in result.instances))
    scattered = list(
        dict.fromkeys(source.obj for source in sources if source.obj and source.obj not in texts)
    )
    more_texts, more_bodies = yield from _annotations(scattered, np.zeros(len(scattered), bool), run)
    wanted = dict.fromkeys([*surfaces.values(), *(source.surface for source in sources if source.surface)])
    parts = yield from meshes.build(list(wanted), reader, run)
    members, performance = yield from cast.perform(survey.objects, deformed, spaces, run)
    return Gathered(
        spaces, texts | more_texts, bodies | more_bodies, surfaces, instancers, parts, members, performance
    )


def _annotations(
    objects: list[Object], locked: NDArray[np.bool_], run: Run
) -> Steps[tuple[dict[Object, str], dict[Object, Json]]]:
    """Each object's extras as a JSON field, and its extension bodies."""
    texts: dict[Object, str] = {}
    bodies: dict[Object, Json] = {}
    # Most objects have the same few tags. Only texts are looked up here: 1, 1.0 and True are equal as keys.
    known: dict[object, str] = {}
    for batch in batches(len(objects), _BATCH):
        properties = list(map(extras.properties, objects[batch]))
        bodies |= extensions.write(objects[batch], properties, run.notes, run.options.small_world)
        for obj, found, is_locked in zip(objects[batch], properties, locked[batch].tolist()):
            key = (is_locked, *found.items()) if all(type(value) is str for value in found.values()) else obj
            if (text := known.get(key)) is None:
                note_count = len(run.notes)
                fields = extras.of_object(obj, found, is_locked, run.notes)
                text = f',"extras":{to_json(fields)}' if fields else ""
                if len(run.notes) == note_count:
                    known[key] = text
            texts[obj] = text
        yield Progress("Reading tags", 0.05)
    return texts, bodies


def _sort(
    objects: list[Object], run: Run
) -> Steps[tuple[dict[tuple[object, Materials], list[Object]], list[Object], list[Object]]]:
    """Those that show their mesh as it is, by mesh and materials; those that Blender must evaluate; and
    those whose mesh comes with the cast."""
    alike: dict[tuple[object, Materials], list[Object]] = {}
    others = []
    for batch in batches(len(objects), _BATCH):
        for obj in objects[batch]:
            if obj.type == "MESH" and not obj.modifiers and not obj.is_instancer and not _bent_by_parent(obj):
                alike.setdefault((obj.data, materials_of(obj)), []).append(obj)
            elif obj.type in SURFACE_TYPES or obj.modifiers:
                others.append(obj)
            elif obj.type not in _HELD_TYPES:
                run.notes.add(
                    obj, f"glTF has no {obj.type.lower().replace('_', ' ')} objects, so it is an empty node."
                )
        yield Progress("Sorting objects", 0.08)
    reshapes = cache(cast.reshapes_mesh)

    def goes_with_cast(obj: Object) -> bool:
        return obj.type == "MESH" and (cast.deforms(obj) or any(map(reshapes, materials_of(obj))))

    unmodified, deformed = {}, []
    for key, users in alike.items():
        if goes_with_cast(users[0]):
            deformed += users
        elif users[0].data.is_editmode or users[0].data.shape_keys:
            others += users
        else:
            unmodified[key] = users
    modified: list[Object] = []
    for obj in others:
        (deformed if goes_with_cast(obj) else modified).append(obj)
    return unmodified, modified, deformed


def _bent_by_parent(obj: Object) -> bool:
    return obj.parent is not None and obj.parent_type in ("LATTICE", "ARMATURE")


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
    # The eye hides an object's instances from the graph, though not its mesh.
    return not evaluation.may_instance(obj) or obj.visible_get(view_layer=run.view_layer)


def _evaluate(
    modified: list[Object], posed: list[Object], reader: SurfaceReader, run: Run
) -> Steps[dict[Object, Evaluated]]:
    here = {obj: _is_evaluated_here(obj, run) for obj in dict.fromkeys([*modified, *posed])}
    local = [obj for obj in modified if here[obj]]
    results = dict(zip(local, (yield from evaluation.evaluate(local, run.depsgraph, reader))))
    keys, blocks = {}, {}
    for obj in (obj for obj in here if not here[obj]):
        digest, blocks[obj] = yield from run.fingerprints.of([obj])
        keys[obj] = ("evaluated", digest, run.worker.settings)
    if missing := [obj for obj, key in keys.items() if key not in run.cache]:
        needed = [block for obj in missing for block in blocks[obj]]
        answer = yield from run.worker.call(
            "Evaluating hidden objects", evaluation.evaluate_in_worker, missing, needed
        )
        for obj, result in zip(missing, answer.load()):
            run.cache.put(keys[obj], Parcel.of(result))
    return results | {obj: run.cache[key].load() for obj, key in keys.items()}


def _note_losses(modified: list[Object], evaluated: dict[Object, Evaluated], run: Run) -> None:
    for obj in modified:
        result = evaluated[obj]
        for kind in sorted(result.dropped):
            run.notes.add(obj, f"glTF cannot hold its {kind.lower()} geometry. Turn that into a mesh.")
        if not result.surface and not result.instances and not result.dropped and obj.type != "META":
            run.notes.add(obj, "It has no faces, so it is an empty node.")


def _check_finite(spaces: Spaces, instancers: dict[Object, Evaluated]) -> None:
    broken = [
        spaces.objects[row] for row in (~matrices.finite(spaces.bases + spaces.parent_inverses)).nonzero()[0]
    ]
    broken += [spaces.objects[row] for row, world in spaces.evaluated.items() if not np.isfinite(world).all()]
    broken += [obj for obj, result in instancers.items() if not np.isfinite(result.placements).all()]
    if broken:
        raise Refusal(f"{quoted(broken[0].name)} has a transform that is not a finite number. Reset it.")
