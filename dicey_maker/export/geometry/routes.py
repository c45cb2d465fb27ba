"""Sorts objects by the quickest way to their geometry that is right."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter

from bpy.types import ID, Object

from ...rules.findings import Findings
from ...scene.transforms.extents import SURFACE_TYPES
from ...scene.transforms.spaces import Spaces
from . import deformation
from .deformation import Binding
from .surfaces import Materials, materials_of

# These have no geometry, and lose nothing by it.
_BARE_TYPES = ("EMPTY", "LIGHT", "CAMERA", "ARMATURE", "LATTICE")


@dataclass
class Routes:
    """The `unmodified` show their mesh as it is, but for the game's own skinning and morphing. Blender must
    evaluate the `modified`, and the worker the `deformed`, once for each shape key and without their armature."""

    unmodified: list[tuple[Materials, list[Object]]] = field(default_factory=list)
    modified: list[Object] = field(default_factory=list)
    deformed: list[Object] = field(default_factory=list)


def sort(
    objects: Sequence[Object],
    with_modifiers: Collection[Object],
    bindings: Mapping[Object, Binding],
    spaces: Spaces,
    findings: Findings,
) -> Routes:
    routes, bent = Routes(), [obj for obj in spaces.parented if obj.parent_type in ("LATTICE", "ARMATURE")]
    instancers = set(compress(spaces.objects, spaces.columns.read("is_instancer", 1, bool).tolist()))
    changed = {*with_modifiers, *bent, *instancers}
    for (_, materials), users in _alike(objects, changed).items():
        first = users[0]
        data = first.data
        keys = getattr(data, "shape_keys", None)
        is_mesh = first.type == "MESH" and not data.is_editmode
        if is_mesh and not keys and first not in changed:
            routes.unmodified.append((materials, users))
        elif first.type in SURFACE_TYPES and (first in bindings or (keys and deformation.morph_keys(first))):
            others = (
                sum(modifier.show_viewport for modifier in first.modifiers)
                + (first in bent)
                - (first in bindings)
            )
            is_simple = (
                is_mesh
                and not others
                and first not in instancers
                and (not keys or deformation.morph_keys(first))
            )
            routes.unmodified.append((materials, users)) if is_simple else routes.deformed.extend(users)
        elif first.type in SURFACE_TYPES or first in with_modifiers:
            routes.modified += users
        elif first.type not in _BARE_TYPES:
            findings.add_all(
                users, f"glTF has no {first.type.lower().replace('_', ' ')} objects, so it is an empty node."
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
