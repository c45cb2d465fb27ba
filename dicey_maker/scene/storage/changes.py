"""Tells whoever keeps a view of the scene about the edits of which Blender says nothing.

Those are edits to custom properties. Tagging each object for an update would cost a hundred times the edit.
"""

from collections.abc import Callable

listeners: list[Callable[[bool], None]] = []


def announce(is_certain: bool = True) -> None:
    """An action that may only have selected is not certain to have edited."""
    for listener in listeners:
        listener(is_certain)
