"""Tells whoever keeps a view of the scene that it has changed.

Blender's own update events are passed on here. So are our edits to custom properties, of which Blender
says nothing; tagging each object for an update would cost a hundred times the edit.
"""

from collections.abc import Callable

listeners: list[Callable[[], None]] = []


def announce() -> None:
    for listener in listeners:
        listener()
