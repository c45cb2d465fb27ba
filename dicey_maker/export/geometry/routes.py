"""Sorts objects by the quickest way to their geometry that is right."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from operator import attrgetter

from bpy.types import ID, Mesh, Object

from ...rules.findings import Findings
from ...scene.transforms.extents import SURFACE_TYPES
from ...scene.transforms.spaces import Spaces
from ..animation import rigs
from . import scattering
from .surfaces import Materials, materials_of, possible_materials

# These have no geometry, and lose nothing by it.
_BARE_TYPES = ("EMPTY", "LIGHT", "CAMERA", "ARMATURE", "LATTICE")


@dataclass
class Routes:
    """`unmodified` show their mesh as it is; Blender must evaluate the `modified`; and the meshes of the
    `deformed` come with the cast."""

    unmodified: dict[tuple[Mesh, Materials], list[Object]] = field(default_factory=dict)
    modified: list[Object] = field(default_factory=list)
    deformed: list[Object] = field(default_factory=list)


def sort(
    objects: Sequence[Object], with_modifiers: Collection[Object], spaces: Spaces, findings: Findings
) -> Routes:
    reshapes, in_tree, routes = cache(rigs.reshapes_mesh), cache(scattering.in_tree), Routes()
    bent = [obj for obj in spaces.parented if obj.parent_type in ("LATTICE", "ARMATURE")]
    changed = {
        *with_modifiers,
        *bent,
        *compress(spaces.objects, spaces.columns.read("is_instancer", 1, bool).tolist()),
    }
    for (data, materials), users in _alike(objects, changed).items():
        first = users[0]
        worn = possible_materials(first, in_tree) if first in changed else materials
        if first.type == "MESH" and (rigs.deforms(first) or any(map(reshapes, worn))):
            routes.deformed += users
        elif first.type == "MESH" and first not in changed and not (data.is_editmode or data.shape_keys):
            routes.unmodified[data, materials] = users
        elif first.type in SURFACE_TYPES or first in with_modifiers:
            routes.modified += users
        elif first.type not in _BARE_TYPES:
            for obj in users:
                findings.add(
                    obj, f"glTF has no {obj.type.lower().replace('_', ' ')} objects, so it is an empty node."
                )
    return routes


def _alike(
    objects: Sequence[Object], changed: Collection[Object]
) -> dict[tuple[ID, Materials], list[Object]]:
    """The objects by data and materials. Each of the `changed` stands alone."""
    rough: defaultdict[tuple[ID, ...], list[Object]] = defaultdict(list)
    # With one slot, the active material is all of them, and costs a tenth of going through the slots.
    keys = zip(map(attrgetter("data"), objects), map(attrgetter("active_material"), objects))
    for key, obj in zip(keys, objects):
        rough[(obj,) if obj in changed else key].append(obj)
    groups: defaultdict[tuple[ID, Materials], list[Object]] = defaultdict(list)
    for (owner, *_), users in rough.items():
        if len(materials := materials_of(users[0])) < 2:
            groups[owner, materials] += users
        else:
            for obj in users:
                groups[owner, materials_of(obj)].append(obj)
    return groups
