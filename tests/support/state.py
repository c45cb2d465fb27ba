"""The state of the scene, to see that an action is one undo step, or that a refusal changes nothing."""

import bpy
import numpy as np
import pytest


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


def act(name, /, **arguments):
    """Run an operator as the interface does, and check that it is exactly one undo step."""
    bpy.ops.ed.undo_push(message="Before")
    before = snapshot()
    assert getattr(bpy.ops.dicey, name)("EXEC_DEFAULT", True, **arguments) == {"FINISHED"}
    after = snapshot()
    assert after != before, "it changed nothing"
    bpy.ops.ed.undo()
    assert snapshot() == before
    bpy.ops.ed.redo()
    assert snapshot() == after


def refused(name, words, /, **arguments):
    before = snapshot()
    with pytest.raises(RuntimeError, match=words) as caught:
        getattr(bpy.ops.dicey, name)(**arguments)
    assert "Traceback" not in str(caught.value)
    assert snapshot() == before
