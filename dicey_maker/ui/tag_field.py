"""The field in which tags are typed. Enter or a comma commits it, as one undo step."""

import bpy
from bpy.props import StringProperty
from bpy.types import Context, PropertyGroup

from ..rules.refusal import Refusal
from ..scene import selection, tagging
from . import layouts


class _Typing:
    text = ""
    refusal = ""
    is_due = False
    is_over = False


typing = _Typing()


def _get(_field: PropertyGroup) -> str:
    return typing.text


def _set(_field: PropertyGroup, text: str) -> None:
    # Blender sends the text after each key, and once more, unchanged, when the artist presses Enter.
    typing.is_over = text == typing.text
    typing.is_due = typing.is_over or text.rstrip().endswith(",")
    typing.text = text


def _update(_field: PropertyGroup, context: Context) -> None:
    typing.refusal = ""
    if typing.is_due and typing.text.strip(" ,"):
        _commit(context)
    if typing.is_over and not typing.refusal:
        typing.text = ""
    layouts.redraw()


def _commit(context: Context) -> None:
    try:
        if tagging.add(selection.selected(context.view_layer), typing.text).changed:
            bpy.ops.ed.undo_push(message="Add Tags")
    except Refusal as refusal:
        typing.refusal = str(refusal)


def declare() -> object:
    return StringProperty(
        name="Add Tags",
        description="Type a tag for every selected object, then Enter or a comma",
        options={"TEXTEDIT_UPDATE", "SKIP_SAVE"},
        get=_get,
        set=_set,
        update=_update,
    )


def clear() -> None:
    typing.text = typing.refusal = ""
