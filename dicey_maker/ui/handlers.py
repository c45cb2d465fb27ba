"""Blender's events. They only mark things as out of date; the work is done when it is needed."""

from contextlib import ExitStack

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from ..exchange import cache
from ..scene import changes, data_version
from . import activity, live_timer, overview, tag_field


@persistent
def _updated(_scene: Scene, depsgraph: Depsgraph) -> None:
    if depsgraph.mode != "VIEWPORT":
        return
    if activity.is_only_moving():
        overview.forget_positions()
    else:
        overview.forget()
    # Selecting updates the scene and nothing else. So do a few real edits, so it is still looked into.
    live_timer.wake(shows=any(map(depsgraph.id_type_updated, ("OBJECT", "MATERIAL", "COLLECTION", "IMAGE"))))


@persistent
def _replaced(*_: object) -> None:
    """An undo or a redo replaces every datablock."""
    overview.forget()
    live_timer.wake()


@persistent
def _loading(*_: object) -> None:
    overview.forget()
    tag_field.clear()
    live_timer.shut_down()
    cache.shared.clear()


@persistent
def _saving(*_: object) -> None:
    data_version.stamp()


@persistent
def _saved(*_: object) -> None:
    live_timer.flush()


_HANDLERS = {
    "depsgraph_update_post": _updated,
    "frame_change_post": _updated,
    "undo_pre": _replaced,
    "undo_post": _replaced,
    "redo_pre": _replaced,
    "redo_post": _replaced,
    "load_pre": _loading,
    "load_post": _replaced,
    "save_pre": _saving,
    "save_post": _saved,
}


def register(undo: ExitStack) -> None:
    undo.callback(_loading)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)
        undo.callback(getattr(bpy.app.handlers, event).remove, handler)
    changes.listeners.append(_replaced)
    undo.callback(changes.listeners.remove, _replaced)
    live_timer.start()
