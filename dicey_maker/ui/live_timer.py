"""The one timer that drives Live Export, and the handlers' flags for it."""

import bpy
from bpy.types import Scene

from ..exchange import live
from ..exchange.live import Binding, LiveExport
from ..exchange.options import ExportOptions
from . import activity, layouts

_sessions: dict[int, LiveExport] = {}


def current() -> LiveExport | None:
    """The Live Export of the scene that the artist is in, if that has it on."""
    scene: Scene = bpy.context.scene
    settings = scene.dicey
    binding = Binding(
        settings.project_dir,
        settings.live_file,
        ExportOptions(settings.target, separate_files=settings.live_separate),
    )
    if not settings.live_export:
        if session := _sessions.pop(scene.session_uid, None):
            session.stop()
        return None
    session = _sessions.setdefault(scene.session_uid, LiveExport(binding))
    if session.binding != binding:
        session.binding = binding
        session.touch()
    return session


def _tick() -> float | None:
    if not (session := current()):
        return None
    before = session.status
    try:
        # A change can come at any moment of a long wait, so no wait is longer than the quiet time.
        return min(session.tick(activity.is_busy()), live.QUIET_SECONDS)
    finally:
        if session.status != before:
            layouts.redraw()


def wake(shows: bool = True) -> None:
    """Note a change, and see that the timer runs."""
    for session in _sessions.values():
        session.touch(shows)
    if not bpy.app.timers.is_registered(_tick) and bpy.context.scene.dicey.live_export:
        bpy.app.timers.register(_tick, first_interval=live.QUIET_SECONDS)


def start() -> None:
    """For when the add-on is enabled, and the scene cannot be read yet."""
    bpy.app.timers.register(_tick, first_interval=live.QUIET_SECONDS)


def flush() -> None:
    if session := current():
        session.flush()
        layouts.redraw()


def stop_work() -> None:
    for session in _sessions.values():
        session.stop()


def shut_down() -> None:
    stop_work()
    _sessions.clear()
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
