"""The one timer that drives Live Export, and the handlers' flags for it."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Scene

from ..live.following import QUIET_SECONDS
from ..live.session import Binding, LiveExport
from ..scene.storage.settings import settings_of
from . import activity, layouts, preview_timer

_sessions: dict[int, LiveExport] = {}
_suspensions: list[None] = []


@contextmanager
def suspended() -> Iterator[None]:
    """For the command line, which writes nothing that it was not asked for."""
    _suspensions.append(None)
    try:
        yield
    finally:
        _suspensions.pop()


def current() -> LiveExport | None:
    """The Live Export of the scene that the artist is in, if that has it on."""
    scene: Scene = bpy.context.scene
    settings = settings_of(scene)
    binding = Binding(
        settings.project_dir,
        settings.live_file,
        settings.export_options,
    )
    if not settings.live_export or _suspensions:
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
        return min(session.tick(activity.is_busy() or preview_timer.is_exporting()), QUIET_SECONDS)
    finally:
        if session.status != before:
            layouts.redraw()


def is_exporting() -> bool:
    return any(session.is_working for session in _sessions.values())


def wake(is_edit: bool = True) -> None:
    """Note a change, and see that the timer runs."""
    preview_timer.touch(is_edit)
    for session in _sessions.values():
        session.touch(is_edit)
    if not bpy.app.timers.is_registered(_tick) and settings_of(bpy.context.scene).live_export:
        bpy.app.timers.register(_tick, first_interval=QUIET_SECONDS)


def start() -> None:
    """For when the add-on is enabled, and the scene cannot be read yet."""
    bpy.app.timers.register(_tick, first_interval=QUIET_SECONDS)


def flush() -> None:
    if session := current():
        session.flush()
        layouts.redraw()


def stop_work() -> None:
    for session in _sessions.values():
        session.stop()


def shut_down() -> None:
    preview_timer.stop()
    stop_work()
    _sessions.clear()
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
