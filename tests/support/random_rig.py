"""Random rigs: any inheritance, any rotation mode, any interpolation, and constraints."""

import bpy

from dicey_maker.scene.quirks import versions

from . import make, random_scene

LAST_FRAME = 13


def _key(random, thing, stretches):
    thing.rotation_mode = random.choice(random_scene.MODES)
    rotation = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        thing.rotation_mode, "rotation_euler"
    )
    for channel in ("location", rotation, "scale"):
        for frame in (1, random.integers(4, 10), LAST_FRAME) if random.random() < 0.7 else ():
            values = random.normal(size=len(getattr(thing, channel))) * (
                0.2 if channel == "location" else 0.4
            )
            if channel == "scale":
                values = random.uniform(0.7, 1.3, 3) if stretches else [random.uniform(0.7, 1.3)] * 3
            elif len(values) == 4:
                values[channel != "rotation_quaternion"] += 1
            setattr(thing, channel, values)
            thing.keyframe_insert(channel, frame=frame)


def grow(random):
    """Half of them are plain curves, and the rest need sampling."""
    is_plain = random.random() < 0.5
    rig = make.thing(
        "Rig", bpy.data.armatures.new("Rig"), random.normal(size=3), rotation_euler=random.normal(size=3)
    )
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    bones = []
    for number in range(7):
        bone = rig.data.edit_bones.new(f"Bone {number}")
        bone.parent = bones[random.integers(max(number - 2, 0), number)] if number else None
        bone.head = bone.parent.tail if bone.parent else (0, 0, 0)
        bone.tail, bone.roll = bone.head[:] + random.normal(size=3) * 0.25, random.normal()
        bone.use_connect = bool(random.random() < 0.4)
        bones.append(bone)
    bpy.ops.object.mode_set(mode="OBJECT")
    target = make.thing("Target", at=random.normal(size=3))
    for each in (rig, target):
        each.keyframe_insert("location", frame=1), _key(random, each, stretches=False)
    for bone in rig.pose.bones:
        _key(random, bone, stretches=is_plain)
        if not is_plain:
            bone.bone.use_inherit_rotation, bone.bone.use_local_location = (random.random(2) < 0.7).tolist()
            bone.bone.inherit_scale = random.choice(["FULL", "NONE", "AVERAGE", "ALIGNED", "FIX_SHEAR"])
            if random.random() < 0.3:
                bone.constraints.new(random.choice(["DAMPED_TRACK", "COPY_ROTATION"])).target = target

    # Of triangles, since Blender splits a quad anew in each pose.
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.5)
    body = bpy.context.object
    body.parent, body.location = rig, random.normal(size=3) * 0.1
    for bone in rig.pose.bones:
        group = body.vertex_groups.new(name=bone.name)
        for index in range(len(body.data.vertices)):
            if random.random() < 0.4:
                group.add([index], random.random(), "REPLACE")
    body.shape_key_add()
    key = body.shape_key_add(name="Bulge")
    key.data[3].co.x += 0.5
    for frame in (1, LAST_FRAME):
        key.value = random.random()
        key.keyframe_insert("value", frame=frame)
    body.modifiers.new("Skin", "ARMATURE").object = rig
    sword = make.cube("Sword", random.normal(size=3), parent=rig, parent_type="BONE", parent_bone="Bone 5")
    sword.delta_location, sword.delta_rotation_euler = random.normal(size=(2, 3)) * 0.2
    _key(random, sword, stretches=True)
    for curve in (curve for action in bpy.data.actions for curve in versions.curves(action)):
        if is_plain or curve.array_index == 0 or not curve.data_path.endswith("scale"):
            kind = random.choice(["BEZIER", "BEZIER", "BEZIER", "LINEAR", "CONSTANT", "SINE"])
        for point in curve.keyframe_points:
            point.interpolation = kind
    bpy.context.scene.frame_set(3)
    return rig
