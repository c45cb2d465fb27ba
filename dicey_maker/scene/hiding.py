"""Hide and Show. Blender deselects what it hides, so the scene remembers the last selection that was hidden."""

import json
from collections.abc import Sequence

import bpy
from bpy.types import Object

from ..rules.refusal import Refusal
from . import selection
from .outcome import Outcome


def set_hidden(objects: Sequence[Object], hidden: bool) -> Outcome:
    """The eye belongs to the view layer, so it works on linked objects too."""
    view_layer = bpy.context.view_layer
    present, selected = selection.in_layer(view_layer), set(selection.selected(view_layer))
    changing = [obj for obj in objects if obj in present and obj.hide_get() != hidden]
    if hidden and (leaving := [obj.name for obj in changing if obj in selected]):
        bpy.context.scene.dicey.just_hidden = json.dumps(leaving)
    for obj in changing:
        obj.hide_set(hidden)
    selection.keep_primary(view_layer)
    return Outcome(len(changing))


def just_hidden() -> list[Object]:
    names = set(json.loads(bpy.context.scene.dicey.just_hidden or "[]"))
    return (
        [obj for obj in bpy.context.view_layer.objects if obj.name in names and obj.hide_get()]
        if names
        else []
    )


def show_selection() -> Outcome:
    """Bring back what Hide last took out of the selection, selected as it was."""
    view_layer, objects = bpy.context.view_layer, just_hidden()
    if not objects:
        raise Refusal(
            "Nothing that was selected is hidden. Pick another scope, or use the eye in the hierarchy."
        )
    lead = view_layer.objects.active
    outcome = set_hidden(objects, False)
    selection.replace(view_layer, [*objects, *selection.selected(view_layer)], lead)
    return outcome
