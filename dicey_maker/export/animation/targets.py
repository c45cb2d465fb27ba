"""What is animated: the nodes of an object and of its bones, and how each hangs on the node above."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...gltf.nodes import AIM
from ...rules import matrices
from ...rules.matrices import Floats
from .. import aimed

TRANSLATION, ROTATION, SCALE, WEIGHTS = "translation rotation scale weights".split()
# The scale of a node above, which takes back a parent's where the child does not inherit it.
COMPENSATION = "compensation"
PATHS = (TRANSLATION, ROTATION, SCALE)

# A bone's name, or "" for the datablock itself, and one of those paths or else a JSON pointer.
Property = tuple[str, str]
# In glTF's axes and in meters.
Pose = dict[Property, Floats]


class Tolerance(NamedTuple):
    """How far a line between keys may stray: in meters, and in radians or as a share of a scale."""

    length: float
    angle: float

    def of(self, path: str) -> float:
        return self.length if path == TRANSLATION else self.angle


class Hanging(NamedTuple):
    """An object's node is `helper`, `frame`, its own channels, and its aim if it has one.

    A frame that would shear what turns inside it is a node of its own: the `helper`.
    """

    frame: Floats
    helper: Floats | None
    is_aimed: bool
    bone: str


def hanging_of(obj: Object, is_on_bone: bool) -> Hanging:
    frame, parent = np.eye(4), obj.parent
    if parent and (is_on_bone or obj.parent_type in ("OBJECT", "ARMATURE", "LATTICE")):
        frame = np.array(obj.matrix_parent_inverse, float)
        if is_on_bone:
            bone = parent.data.bones[obj.parent_bone]
            start = (
                np.array(bone.matrix_local.inverted_safe())
                if bone.use_relative_parent
                else matrices.translation((0, bone.length, 0))
            )
            frame = start @ frame
        if is_on_bone or parent.type in aimed.TYPES:
            frame = AIM.T @ frame
        if matrices.stretched(frame[None])[0] or matrices.determinants(frame[None])[0] <= 0:
            return Hanging(np.eye(4), frame, obj.type in aimed.TYPES, obj.parent_bone * is_on_bone)
    return Hanging(frame, None, obj.type in aimed.TYPES, obj.parent_bone * is_on_bone)
