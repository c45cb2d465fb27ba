"""Hide and Show. Blender deselects what it hides, so the scene remembers the last selection that was hidden."""

import json
from collections.abc import Iterable, Sequence

import bpy
from bpy.types import Object

from ...rules.refusal import Refusal
from ..data import collection_tree
from ..storage.settings import settings_of
from . import selection
from .outcome import Outcome

# `hide_set` walks the whole view layer on each call. Past this many objects, Blender's operators are quicker.
_MOST_ONE_BY_ONE = 100

# What each object was called when it was hidden, by its session_uid, since it may be renamed before Show.
_names_when_hidden: dict[int, str] = {}


def hidden_among(objects: Iterable[Object]) -> list[Object]:
    present = selection.in_layer(bpy.context.view_layer)
    return [obj for obj in objects if obj in present and obj.hide_get()]


def unrendered_among(objects: Iterable[Object]) -> list[Object]:
    """Those that do not render, by their own switch or by their collections'."""
    rendered = set(collection_tree.rendered_in_layer(bpy.context.view_layer.layer_collection))
    return [
        obj
        for obj in objects
        if obj.hide_render
        or not (obj in rendered or (obj.parent and collection_tree.stamps_children(obj.parent)))
    ]


def set_eyes(objects: Sequence[Object], hidden: bool) -> int:
    """Open or close the eyes, and say how many that changed."""
    view_layer = bpy.context.view_layer
    present = selection.in_layer(view_layer)
    closed = set(hidden_among(present)) if objects else set()
    changing = [obj for obj in objects if obj in present and (obj in closed) != hidden]
    wanted = closed.symmetric_difference(changing)
    if len(changing) > _MOST_ONE_BY_ONE:
        _close_in_bulk(wanted)
        closed = set(hidden_among(present))
    # The operators do not reach what cannot be selected.
    for obj in closed ^ wanted:
        obj.hide_set(obj in wanted)
    return len(changing)


def _close_in_bulk(objects: set[Object]) -> None:
    """Close these eyes and no others, if there is a viewport for the operators to run in."""
    view_layer, window = bpy.context.view_layer, bpy.context.window
    if area := window and next((area for area in window.screen.areas if area.type == "VIEW_3D"), None):
        selected, active = selection.selected(view_layer), view_layer.objects.active
        with bpy.context.temp_override(area=area):
            bpy.ops.object.hide_view_clear(select=False)
            selection.replace(view_layer, list(objects))
            bpy.ops.object.hide_view_set()
        selection.replace(view_layer, selected)
        view_layer.objects.active = active


def set_hidden(objects: Sequence[Object], hidden: bool) -> Outcome:
    """The eye belongs to the view layer, so it works on linked objects too."""
    view_layer = bpy.context.view_layer
    selected = set(selection.selected(view_layer))
    if hidden and (leaving := {obj.session_uid: obj.name for obj in objects if obj in selected}):
        _names_when_hidden.update(leaving)
        settings_of(bpy.context.scene).just_hidden = json.dumps(list(leaving.values()))
    count = set_eyes(objects, hidden)
    selection.keep_primary(view_layer)
    return Outcome(count)


def just_hidden() -> list[Object]:
    names = set(json.loads(settings_of(bpy.context.scene).just_hidden or "[]"))
    return hidden_among(
        obj for obj in bpy.context.scene.objects if _names_when_hidden.get(obj.session_uid, obj.name) in names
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
