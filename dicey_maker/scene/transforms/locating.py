"""Finds out where disabled objects are when a bone, a path or a constraint places them."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object

from ...rules import hierarchy
from .spaces import Spaces, parent_of


def located(objects: Sequence[Object]) -> Spaces:
    """For edits. Blender evaluates a disabled object only for the sake of a visible one, so each gets a follower."""
    spaces = Spaces(objects)
    unseen = [obj for obj in objects if not obj.visible_get()] if spaces.evaluated else []
    rows = spaces.evaluated.keys() & spaces.rows(hierarchy.with_ancestors(unseen, parent_of))
    if probes := {row: bpy.data.objects.new("Probe", None) for row in rows}:
        for row, probe in probes.items():
            probe.constraints.new("COPY_TRANSFORMS").target = spaces.objects[row]
            bpy.context.scene.collection.objects.link(probe)
        bpy.context.view_layer.update()
        spaces.evaluated |= {row: np.array(probe.matrix_world, np.float64) for row, probe in probes.items()}
        bpy.data.batch_remove(probes.values())
    return spaces
