"""Blender's events. They only mark things as out of date; the work is done when it is needed."""

from contextlib import ExitStack

import bpy
from bpy.app.handlers import persistent
from bpy.types import Depsgraph, Scene

from ..export.cache import memory
from ..library import clipboard
from ..library.prefabs import renaming
from ..scene.storage import changes, data_version
from ..worker import client
from . import activity, live_timer, overview, picks, reporting, tag_field
from .operators import check


def _evaluated(depsgraph: Depsgraph, has_only_moved: bool) -> None:
    if depsgraph.mode != "VIEWPORT":
        return
    if has_only_moved:
        overview.forget_positions()
    else:
        overview.forget()
    # Selecting updates the scene and nothing else. So do a few real edits, so it is still looked into.
    is_edit = any(not isinstance(update.id, Scene) for update in depsgraph.updates)
    live_timer.wake(is_edit)
    if is_edit:
        check.outdate()


@persistent
def _updated(_scene: Scene, depsgraph: Depsgraph) -> None:
    _evaluated(depsgraph, activity.is_dragging())


@persistent
def _frame_changed(_scene: Scene, depsgraph: Depsgraph) -> None:
    _evaluated(depsgraph, activity.is_playing())


def _announced(is_certain: bool) -> None:
    overview.forget()
    live_timer.wake(is_certain)
    if is_certain:
        check.outdate()


@persistent
def _replaced(*_: object) -> None:
    """Undoing, redoing and loading can replace any datablock."""
    _announced(is_certain=True)


@persistent
def _undone(*_: object) -> None:
    renaming.follow_again()
    _replaced()


@persistent
def _loading(*_: object) -> None:
    overview.forget()
    tag_field.clear()
    reporting.latest_notes.clear()
    picks.clear()
    live_timer.shut_down()
    memory.shared.clear()
    renaming.forget()
    clipboard.forget_file()


@persistent
def _saving(*_: object) -> None:
    data_version.stamp()


@persistent
def _saved(*_: object) -> None:
    live_timer.flush()


_HANDLERS = {
    "depsgraph_update_post": _updated,
    "frame_change_post": _frame_changed,
    "undo_pre": _replaced,
    "undo_post": _undone,
    "redo_pre": _replaced,
    "redo_post": _undone,
    "load_pre": _loading,
    "load_post": _replaced,
    "save_pre": _saving,
    "save_post": _saved,
}


def register(undo: ExitStack) -> None:
    undo.callback(client.shut_down)
    undo.callback(_loading)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)
        undo.callback(getattr(bpy.app.handlers, event).remove, handler)
    changes.listeners.append(_announced)
    undo.callback(changes.listeners.remove, _announced)
    live_timer.start()
