"""When a button is disabled, and the reason that it gives."""

from collections.abc import Callable
from typing import Any

from bpy.types import Context

from ..scene.edits import selection
from ..scene.storage.settings import settings_of
from . import overview
from .layouts import SIDEBAR_MARK

Condition = Callable[[Context], str | None]


def needs(*conditions: Condition) -> Any:
    """An operator's `poll`. Each condition gives what is missing, or None."""

    def poll(cls: Any, context: Context) -> bool:
        for condition in conditions:
            if reason := condition(context):
                cls.poll_message_set(reason)
                return False
        return True

    return classmethod(poll)


def object_mode(context: Context) -> str | None:
    return None if context.mode == "OBJECT" else "Switch to Object Mode first"


def something_selected(context: Context) -> str | None:
    primary = (
        overview.of(context).primary if is_for_sidebar(context) else selection.primary(context.view_layer)
    )
    return None if primary else "Select an object first"


def project_folder(context: Context) -> str | None:
    return None if settings_of(context.scene).project_dir else "Choose a project folder first"


def viewport(context: Context) -> str | None:
    return None if context.area and context.area.type == "VIEW_3D" else "Use this in the 3D Viewport"


def is_for_sidebar(context: Context) -> bool:
    """Only for a sidebar's button may a poll rest on what the panels have cached, or on their settings."""
    return getattr(context, SIDEBAR_MARK, None) is not None


ON_SELECTION = (object_mode, something_selected)
