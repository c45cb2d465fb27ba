"""The clips that an export of the scene would have, without working out their keys."""

import bpy
from bpy.types import Object

from ...rules.findings import Findings
from ...scene.data import collection_tree
from ...scene.transforms.spaces import Spaces
from ..geometry import deformation
from ..objects import ExportedObjects
from . import motion, owners
from .clips import Clip, Planner
from .skeletons import Skins


def clips() -> list[Clip]:
    exported = ExportedObjects([collection_tree.rendered_in_layer(bpy.context.view_layer.layer_collection)])
    spaces = Spaces(exported.objects)
    skins = Skins(exported, spaces, Findings())
    shaped: list[Object] = exported.shown if bpy.data.shape_keys else []
    morphed = {obj: obj.data.shape_keys for obj in shaped if deformation.morph_keys(obj)}
    found = motion.candidates(
        exported, morphed, [each for each in bpy.data.materials if each.users], skins, spaces
    )
    followers = [owner for owner in found if owners.follows(owner, skins.skeletons)]
    return Planner(bpy.context.scene).plan(list(found), followers)
