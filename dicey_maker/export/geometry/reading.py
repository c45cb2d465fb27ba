"""Reads each route's objects, here or through the worker."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from bpy.types import ID, Object

from ...rules.steps import Progress, Steps
from ...scene.transforms import channels
from ..animation import skeletons
from ..cache import jobs
from ..cache.jobs import Job
from ..run import Run
from . import evaluation, scattering
from .deformation import Binding
from .evaluation import Evaluated
from .routes import Routes
from .surfaces import Surface, SurfaceReader, materials_of


def unmodified(
    route: Routes, bindings: Mapping[Object, Binding], reader: SurfaceReader, run: Run
) -> Steps[dict[Object, Surface]]:
    surfaces: dict[Object, Surface] = {}
    for count, (materials, users) in enumerate(route.unmodified):
        yield Progress("Reading meshes", 0.1 + 0.1 * count / len(route.unmodified))
        if surface := reader.unmodified(users[0], materials, bindings.get(users[0])):
            surfaces |= dict.fromkeys(users, surface)
        elif users[0].data.vertices:
            run.findings.add(users[0], "Its mesh has no faces, so it is an empty node.")
    return surfaces


def deformed(
    objects: Sequence[Object], bindings: Mapping[Object, Binding], run: Run
) -> Steps[dict[Object, Surface]]:
    """Those that share a mesh and have like modifiers are evaluated once."""
    alike: dict[object, list[Object]] = {}
    for obj in objects:
        others = [modifier for modifier in obj.modifiers if modifier != skeletons.modifier_of(obj)]
        settings = [_settings(modifier) for modifier in others] if obj.parent_type != "LATTICE" else [None]
        key = obj if None in settings else (obj.data, materials_of(obj), bindings.get(obj), *settings)
        alike.setdefault(key, []).append(obj)
    wanted = []
    for key, (obj, *_) in alike.items():
        keys = getattr(obj.data, "shape_keys", None)
        actions = [curve.id_data for curve in channels.keyed_curves(keys)] if keys else []
        # Neither a pose nor a key's value changes the shapes, unless some modifier looks outside the object.
        idle = [obj.parent, skeletons.armature_of(obj), *actions] if key != obj else []
        is_timed = key == obj or bool(obj.animation_data)
        wanted.append(Job((obj, bindings.get(obj)), [obj], is_timed=is_timed, ignored=set(idle)))
    found = yield from jobs.results("shapes", "Reading shape keys and skins", wanted, run, (0.2, 0.25))
    return {obj: surface for users, surface in zip(alike.values(), found) if surface for obj in users}


def _settings(modifier: Any) -> Hashable | None:
    """None for a modifier that may depend on more than its own numbers."""
    if modifier.type not in ("SUBSURF", "MIRROR", "SOLIDIFY", "WEIGHTED_NORMAL", "TRIANGULATE", "EDGE_SPLIT"):
        return None
    names = [prop.identifier for prop in modifier.bl_rna.properties if not prop.is_readonly]
    found = [getattr(modifier, name) for name in names]
    return (
        None
        if any(isinstance(value, ID) for value in found)
        else repr([v[:] if hasattr(v, "__len__") else v for v in found])
    )


def _is_evaluated_here(obj: Object, run: Run) -> bool:
    """Whether the artist's own dependency graph has the object as a render would have it."""
    if not run.evaluates(obj):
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


def evaluated(
    shaped: list[Object], posed: list[Object], reader: SurfaceReader, run: Run
) -> Steps[dict[Object, Evaluated]]:
    """Of the `posed`, only the place is wanted. In a dependency cycle, only the evaluated object has that right."""
    local = [obj for obj in shaped if _is_evaluated_here(obj, run)]
    results = {
        obj: Evaluated(np.array(obj.evaluated_get(run.depsgraph).matrix_world, float))
        for obj in posed
        if run.evaluates(obj)
    }
    for obj in shaped:
        results.pop(obj, None)
    for obj, result in zip(local, (yield from evaluation.evaluate(local, run.depsgraph, reader))):
        # Only the worker can read an instance's attributes.
        if all(kind != "INSTANCER" for kind, *_ in result.uniforms(reader.materials)):
            results[obj] = result
    families = [
        [obj, *scattering.companions(obj)] for obj in dict.fromkeys([*shaped, *posed]) if obj not in results
    ]
    wanted = [Job(family, family) for family in families]
    found = yield from jobs.results("evaluation", "Evaluating hidden objects", wanted, run, (0.25, 0.3))
    return results | {family[0]: result for family, result in zip(families, found)}
