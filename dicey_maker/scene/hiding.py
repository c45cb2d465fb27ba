"""Hide and Show for the selection. Blender deselects what it hides, so the scene remembers what that was."""

import json

import bpy
from bpy.types import Object

from . import group_edit, selection
from .outcome import Outcome


def just_hidden() -> list[Object]:
    scene = bpy.context.scene
    names = set(json.loads(scene.dicey.just_hidden or "[]"))
    return [obj for obj in bpy.context.view_layer.objects if obj.name in names and obj.hide_get()] if names else []


def hide(objects: list[Object]) -> Outcome:
    bpy.context.scene.dicey.just_hidden = json.dumps([obj.name for obj in objects])
    return group_edit.set_hidden(objects, True)


def show_again(objects: list[Object]) -> Outcome:
    """Show what `just_hidden` gave, and select it as it was."""
    view_layer = bpy.context.view_layer
    lead = view_layer.objects.active
    outcome = group_edit.set_hidden(objects, False)
    selection.replace(view_layer, [*objects, *selection.selected(view_layer)], lead)
    bpy.context.scene.dicey.just_hidden = ""
    return outcome
