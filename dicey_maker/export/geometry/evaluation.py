"""What Blender's dependency graph makes of objects: modified meshes, instances and constrained positions.

The same code runs in the worker for objects that the artist's viewport does not evaluate, so hiding
an object cannot change what is written.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from bpy.types import Depsgraph, DepsgraphObjectInstance, Object

from ...rules import matrices
from ...rules.matrices import Floats
from ...rules.steps import Progress, Steps
from ...scene.quirks import columns
from ...scene.transforms.extents import SURFACE_TYPES
from ..materials.reading import MaterialReader
from . import scattering
from .surfaces import Surface, SurfaceReader

NO_ID = 2**31 - 1
RANDOM = ("INFO", "Random", "")


class Source(NamedTuple):
    """What an instance shows: an object of the file, or bare geometry."""

    name: str
    obj: Object | None
    surface: Surface | None


@dataclass
class Evaluated:
    """`instances` has a source for each of `placements`, which are relative to the object."""

    world: Floats
    surface: Surface | None = None
    instances: list[Source] = field(default_factory=list)
    placements: Floats = field(default_factory=lambda: matrices.identities(0))
    # The types of geometry that it also has, and glTF does not.
    dropped: set[str] = field(default_factory=set)
    # For materials that ask: each instance's row among all that Blender lists, its random number and its attributes.
    rows: list[int] = field(default_factory=list)
    randoms: Floats | None = None
    attributes: dict[str, Floats] = field(default_factory=dict)

    def uniforms(self, reader: MaterialReader) -> set[tuple[str, ...]]:
        """What the materials of its instances read of each."""
        surfaces = {source.surface for source in set(self.instances) if source.surface}
        return {
            key for surface in surfaces for m in surface.used_materials() for key in reader.of(m).uniforms
        }


def evaluate(
    objects: Sequence[Object], depsgraph: Depsgraph, reader: SurfaceReader
) -> Steps[list[Evaluated]]:
    results = {}
    for count, obj in enumerate(objects):
        current = obj.evaluated_get(depsgraph)
        result = results[obj] = Evaluated(np.array(current.matrix_world, np.float64))
        if obj.type in SURFACE_TYPES and (obj.show_instancer_for_render or not current.is_instancer):
            result.surface = reader.evaluated(current, obj.data)
        yield Progress("Reading modified meshes", 0.1 + 0.2 * count / len(objects))
    if instancers := {obj: results[obj] for obj in objects if scattering.may_instance(obj)}:
        _read_instances(instancers, depsgraph, reader)
    return list(results.values())


def _read_instances(instancers: dict[Object, Evaluated], depsgraph: Depsgraph, reader: SurfaceReader) -> None:
    """One pass with no pause in it: Blender's iterator does not survive a return to the event loop."""
    rows = {obj: result.rows for obj, result in instancers.items()}
    unrendered = {obj: scattering.unrendered(obj) for obj in instancers}
    sources: dict[tuple[Object, int], Source | None] = {}
    for row, instance in enumerate(depsgraph.object_instances):
        if not instance.is_instance or (owner := instance.parent.original) not in instancers:
            continue
        shown = instance.object
        origin, data = shown.original, shown.data
        if origin in unrendered[owner] or (owner.type != "MESH" and _is_own_mesh(instance, owner)):
            continue
        key = (origin, data.as_pointer() if data else 0)
        if key not in sources:
            sources[key] = _source(shown, owner, instancers[owner], reader)
        if source := sources[key]:
            instancers[owner].instances.append(source)
            rows[owner].append(row)
    if any(rows.values()):
        worlds = columns.as_matrices(
            columns.array(depsgraph.object_instances, "matrix_world", 16, count=row + 1)
        )
        for obj, result in instancers.items():
            result.placements = matrices.inverses(result.world[None]) @ worlds[rows[obj]]
        if random := [
            result for result in instancers.values() if RANDOM in result.uniforms(reader.materials)
        ]:
            numbers = columns.array(depsgraph.object_instances, "random_id", 1, np.intc, row + 1).view(
                np.uintc
            )
            for result in random:
                result.randoms = numbers[result.rows] / 0xFFFFFFFF


def _is_own_mesh(instance: DepsgraphObjectInstance, owner: Object) -> bool:
    """A curve's or a text's mesh comes as an instance too, though it is already the object's surface."""
    is_direct = instance.object.original == owner and instance.persistent_id[1] == NO_ID
    return is_direct and owner.type in SURFACE_TYPES and instance.object.type in SURFACE_TYPES


def _source(shown: Object, owner: Object, result: Evaluated, reader: SurfaceReader) -> Source | None:
    origin = shown.original
    is_object = origin != owner
    if shown.type == "MESH":
        if not (surface := reader.evaluated(shown, origin.data if is_object else None)):
            return None
        return Source(origin.name, origin, surface) if is_object else Source(shown.data.name, None, surface)
    if shown.type in ("EMPTY", "LIGHT", "CAMERA"):
        return Source(origin.name, origin, None) if is_object else None
    # Curves and texts are followed by an instance of their mesh.
    if shown.type not in SURFACE_TYPES:
        result.dropped.add(shown.type)
    return None
