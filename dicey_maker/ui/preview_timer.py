"""The preview that is running, and the timer that serves it."""

import traceback
from collections.abc import Callable

import bpy

from ..preview.scene import ScenePreview
from ..preview.site import Site
from . import activity, layouts

_PUMP_SECONDS = 0.025

_running: list[tuple[ScenePreview, Callable[[], float]]] = []


def current() -> ScenePreview | None:
    return _running[0][0] if _running else None


def is_exporting() -> bool:
    return any(preview.is_working for preview, _ in _running)


def start(must_wait: Callable[[], bool]) -> ScenePreview:
    """Two exports at once would take each other's answers from the worker, so it waits for another."""

    def tick() -> float:
        before = preview.status
        try:
            delay = preview.tick(activity.is_busy() or (must_wait() and not preview.is_working))
        except Exception:  # noqa: BLE001 - its status has the error, and the page must still be told
            traceback.print_exc()
            delay = _PUMP_SECONDS
        preview.report()
        if preview.status.is_trouble != before.is_trouble:
            layouts.redraw()
        return 0 if preview.site.server.pump() else min(delay, _PUMP_SECONDS)

    if not _running:
        _running.append((preview := ScenePreview(Site()), tick))
        bpy.app.timers.register(tick)
    return _running[0][0]


def touch(is_edit: bool) -> None:
    for preview, _ in _running:
        preview.touch(is_edit)


def stop() -> None:
    for preview, tick in _running:
        preview.stop()
        preview.site.server.close()
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)
    _running.clear()
