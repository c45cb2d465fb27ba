"""Characters of the size that games have."""

import subprocess
import sys
import tempfile

import bpy
import numpy as np
from mathutils import Vector

from . import make


def _body(rig, rings):
    """A tube around each deforming bone, held by that bone and by its parent."""
    points, faces, groups = [], [], {}
    for bone in (bone for bone in rig.data.bones if bone.use_deform):
        start = len(points)
        for ring in range(rings):
            for angle in np.arange(8) * np.pi / 4:
                points.append(
                    bone.matrix_local
                    @ Vector((np.cos(angle) * 0.04, bone.length * ring / (rings - 1), np.sin(angle) * 0.04))
                )
        faces += [
            (
                start + r * 8 + n,
                start + r * 8 + (n + 1) % 8,
                start + r * 8 + 8 + (n + 1) % 8,
                start + r * 8 + 8 + n,
            )
            for r in range(rings - 1)
            for n in range(8)
        ]
        groups[bone] = range(start, len(points))
    body = make.thing("Body", bpy.data.meshes.new("Body"), parent=rig)
    body.data.from_pydata(points, [], faces)
    body.data.shade_smooth()
    for bone, own in groups.items():
        body.vertex_groups.new(name=bone.name).add(own, 1, "REPLACE")
    for bone, own in groups.items():
        if bone.parent in groups:
            body.vertex_groups[bone.parent.name].add(own[: len(own) // 2], 0.5, "REPLACE")
    body.modifiers.new("Skin", "ARMATURE").object = rig


def _clips(rig, count, controls, frames):
    """Each on a muted track, as they are stashed. The last stays assigned."""
    random = np.random.default_rng(3)
    for number in range(count):
        rig.animation_data_create().action = None
        for bone, channels in controls.items():
            for frame in frames:
                bone.location = random.normal(size=3) * 0.05 * ("location" in channels)
                bone.rotation_quaternion = (1, *random.normal(size=3) * 0.08)
                for channel in channels:
                    bone.keyframe_insert(channel, frame=frame)
        rig.animation_data.action.name = f"Clip {number:02}"
        track = rig.animation_data.nla_tracks.new()
        track.mute = True
        track.strips.new("Strip", 1, rig.animation_data.action)
    bpy.context.scene.frame_set(1)


def plain(bones=60, clips=20):
    """Five limbs, with every channel of every bone keyed."""
    rig = make.thing("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    made = []
    for number in range(bones):
        made.append(bone := rig.data.edit_bones.new(f"Bone {number}"))
        bone.parent = made[max(number - 5, 0)] if number else None
        bone.head = bone.parent.tail if number else (0, 0, 1)
        bone.tail = bone.head + Vector((np.cos(number % 5), np.sin(number % 5), 0.3)) * 0.08
    bpy.ops.object.mode_set(mode="OBJECT")
    _body(rig, 12)
    _clips(
        rig,
        clips,
        dict.fromkeys(rig.pose.bones, ("location", "rotation_quaternion", "scale")),
        range(1, 42, 10),
    )
    return rig


# Rigify reads `context.layer_collection`. On Blender 4.2 that ties the context to the scene for good, and once
# that is gone, setting anything on the window writes to freed memory. So it gets a Blender of its own.
_GENERATE = """
import os, sys, bpy, addon_utils
bpy.ops.wm.read_homefile(use_empty=True)
addon_utils.enable("rigify", default_set=True)
bpy.ops.object.armature_basic_human_metarig_add()
metarig = bpy.context.object
bpy.ops.pose.rigify_generate()
bpy.data.objects.remove(metarig)
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
os._exit(0)
"""


def rigify(clips=10):
    """Rigify's basic human, with its Bendy Bones straight, as a game has them."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [sys.executable, "-c", _GENERATE, path := f"{folder}/rig.blend"], check=True, capture_output=True
        )
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
    rig = bpy.data.objects["rig"]
    for curve in rig.data.animation_data.drivers[:] if rig.data.animation_data else ():
        if "bbone" in curve.data_path:
            rig.data.animation_data.drivers.remove(curve)
    for bone in rig.data.bones:
        bone.bbone_segments = 1
    _body(rig, 12)
    names = ("torso", "chest", "head", "hand_ik.L", "hand_ik.R", "foot_ik.L", "foot_ik.R")
    _clips(
        rig,
        clips,
        {rig.pose.bones[name]: ("location", "rotation_quaternion") for name in names},
        range(1, 32, 10),
    )
    return rig
