"""The state of the scene, as a value to compare."""

import bpy
import numpy as np


def snapshot():
    bpy.context.view_layer.update()
    in_layer = set(bpy.context.view_layer.objects)
    objects = {
        each.name: (
            each.parent and each.parent.name,
            (np.array(each.matrix_world).round(3) + 0.0).tolist(),
            sorted(home.name for home in each.users_collection),
            each in in_layer and (each.select_get(), each.hide_get()),
            (*each.lock_location, *each.lock_rotation, *each.lock_scale),
            {key: str(value) for key, value in each.items() if isinstance(value, str | int | float)},
            [getattr(getattr(modifier, "object", None), "name", None) for modifier in each.modifiers],
            [slot.name for slot in each.material_slots],
        )
        for each in bpy.context.scene.objects
    }
    counts = [
        len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "materials", "images", "collections")
    ]
    return objects, counts, len(bpy.context.scene.dicey_trash)
