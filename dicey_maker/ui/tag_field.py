"""The field in which tags are typed. Enter or a comma commits it, as one undo step.

To see the comma, the field reports every key. Such a field says nothing when the typing ends, so a
modal operator listens for that.
"""

from dataclasses import dataclass

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Operator, PropertyGroup

from ..rules.refusal import Refusal
from ..scene.edits import selection, tagging
from . import layouts
from .reporting import Result


@dataclass
class _Typing:
    text: str = ""
    refusal: str = ""
    is_watched: bool = False


typing = _Typing()


def _set(_session: PropertyGroup, text: str) -> None:
    typing.text, typing.refusal = text, ""


def _typed(_session: PropertyGroup, context: Context) -> None:
    if not _is_active(context):
        # A script set it.
        _finish(context)
        return
    if typing.text.rstrip().endswith(","):
        _commit(context)
    if typing.text and not typing.is_watched:
        bpy.ops.dicey.tag_typing("INVOKE_DEFAULT")


def _is_active(context: Context) -> bool:
    shown = getattr(context, "property", None)
    return bool(shown and shown[1].endswith("tag_entry"))


def _commit(context: Context) -> None:
    try:
        # Through the operator, so that Adjust Last Operation cannot redo an older one over this step.
        if typing.text.strip(" ,") and tagging.would_add(selection.selected(context.view_layer), typing.text):
            bpy.ops.dicey.tag_add("EXEC_DEFAULT", True, tags=typing.text)
    except Refusal as refusal:
        typing.refusal = str(refusal)
    layouts.redraw()


def _finish(context: Context) -> None:
    """Refused text stays in the field, to be mended."""
    _commit(context)
    if not typing.refusal:
        typing.text = ""


class DICEY_OT_tag_typing(Operator):
    """Wait for the end of the typing in the tag field"""

    bl_idname = "dicey.tag_typing"
    bl_label = "Type Tags"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, _event: Event) -> Result:
        typing.is_watched = True
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        pressed = event.type if event.value == "PRESS" else ""
        if pressed in ("RET", "NUMPAD_ENTER", "TAB") or not _is_active(context):
            _finish(context)
        elif pressed not in ("ESC", "RIGHTMOUSE"):
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, _context: Context) -> None:
        typing.is_watched = False


def declare() -> object:
    return StringProperty(
        name="Add Tags",
        description="Type a tag for every selected object, then Enter or a comma",
        options={"TEXTEDIT_UPDATE", "SKIP_SAVE"},
        get=lambda _session: typing.text,
        set=_set,
        update=_typed,
    )


def clear() -> None:
    typing.text = typing.refusal = ""


CLASSES = (DICEY_OT_tag_typing,)
