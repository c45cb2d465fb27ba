"""Tells whether two datablocks hold the same, whatever they and all that they use are called."""

from collections.abc import Mapping
from functools import cached_property

import bpy
from bpy.types import ID, Material, Object, Scene

from ..export.cache import fingerprints
from ..export.geometry import deformation
from ..gltf.elements import digest_of
from ..rules.steps import finish
from ..scene.quirks.columns import having
from ..scene.transforms import channels


class Contents:
    """Reads each datablock once. The objects that have `labels` count by those, and not by what they hold."""

    def __init__(self, labels: Mapping[Object, str]) -> None:
        self._labels = labels
        self._prints = fingerprints.Fingerprints(at_any_frame=True)
        self._known: dict[tuple[ID, bool], bytes] = {}

    @cached_property
    def _vertex_groups(self) -> dict[ID, list[str]]:
        """Only an object can tell that its mesh has any."""
        users = having("vertex_groups", bpy.data.objects)
        return {obj.data: obj.vertex_groups.keys() for obj in users if obj.type == "MESH"}

    def of(self, root: ID, with_materials: bool = True) -> bytes:
        if (root, with_materials) not in self._known:
            self._known[root, with_materials] = self._digest(root, with_materials)
        return self._known[root, with_materials]

    def _digest(self, root: ID, with_materials: bool) -> bytes:
        order, pieces = {root: 0}, list[str | bytes]()
        for block in (pending := [root]):
            if block in self._labels or isinstance(block, Scene):
                pieces.append(self._labels.get(block, "the scene"))
                continue
            own, used = finish(self._prints.own(block))
            used = [other for other in used if with_materials or not isinstance(other, Material)]
            for other in used:
                if other not in order:
                    order[other] = len(order)
                    pending.append(other)
            pieces += (own, repr([order[other] for other in used]))
            if isinstance(block, Object) and not block.animation_data:
                pieces.append(repr([getattr(block, name)[:] for name in channels.PLACEMENT]))
            elif block.id_type == "MESH" and block in self._vertex_groups:
                pieces += (repr(self._vertex_groups[block]), *deformation.memberships(block))
        return digest_of(*pieces)
