"""Random hierarchies with every awkward kind of transform."""

import bpy
import numpy as np
from mathutils import Euler, Matrix

from . import make

MODES = ("XYZ", "ZXY", "YZX", "QUATERNION", "AXIS_ANGLE")


def grow(random, count=8):
    made, mesh, room = [], make.cube_mesh(), make.folder("Room")
    for number in range(count):
        data, home = (mesh, None)[random.integers(2)], (room, None)[random.integers(2)]
        each = make.thing(
            f"O{number}", data, random.normal(size=3) * 2, home, rotation_euler=random.normal(size=3) * 2
        )
        each.rotation_mode = random.choice(MODES)
        each.scale = (
            random.choice([1, -1, 1.5, 0.7], 3)
            if random.random() < 0.3
            else [random.choice([1, 1.5, -1])] * 3
        )
        if random.random() < 0.3:
            each.delta_location, each.delta_scale = random.normal(size=3), (0.8, 0.8, 0.8)
            each.delta_rotation_euler = turn = Euler(random.normal(size=3))
            each.delta_rotation_quaternion = turn.to_quaternion()
        if made and random.random() < 0.7:
            each.parent = made[random.integers(number)]
            if random.random() < 0.5:
                each.matrix_parent_inverse = Matrix.LocRotScale(
                    random.normal(size=3), Euler(random.normal(size=3)), None
                )
        if made and data and random.random() < 0.4:
            each.modifiers.new("Mirror", "CAST").object = made[random.integers(number)]
        if random.random() < 0.2:
            make.lock(each)
        made.append(each)
    return made


def chosen(random, objects):
    return [each for each in objects if random.random() < 0.45] or objects[:1]


def movable_roots(members):
    def has_selected_ancestor(each):
        return bool(each.parent) and (each.parent in members or has_selected_ancestor(each.parent))

    return [each for each in members if not has_selected_ancestor(each) and not all(each.lock_location)]


def worlds():
    bpy.context.view_layer.update()
    return {each: np.array(each.matrix_world) for each in bpy.context.scene.objects}
