"""Finds out where disabled objects are when a bone, a path or a constraint places them."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object

from ...rules import hierarchy
from ...rules.matrices import Floats
from .spaces import Spaces, carriers, parent_of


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


def motion_frames(spaces: Spaces) -> Floats:
    """With other constraints too, where an object ends up no longer tells what carries it. So those pause."""
    found = {row: pair for row in spaces.evaluated if (pair := carriers(spaces.objects[row]))[0]}
    worlds = {row: spaces.worlds[row] for row in found}
    for row, (_, others) in found.items():
        if others and not spaces.objects[row].library:
            for constraint in others:
                constraint.enabled = False
            bpy.context.view_layer.update()
            worlds[row] = located([spaces.objects[row]]).worlds[0]
            for constraint in others:
                constraint.enabled = True
    if any(others for _, others in found.values()):
        bpy.context.view_layer.update()
    return spaces.motion_frames(worlds)
