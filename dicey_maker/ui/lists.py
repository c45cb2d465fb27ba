"""Scrolling lists whose rows are worked out in Python."""

import bpy
from bpy.types import PropertyGroup, UILayout, bpy_prop_collection


class DiceyRow(PropertyGroup):
    """Blender lists only its own collections, so one of these stands for each row."""


def draw(
    layout: UILayout, list_type: str, rows_name: str, count: int, height: int, marked: str = "no_row"
) -> None:
    """The list type draws `count` rows by their index. The list scrolls to the one that `marked` names."""
    session = bpy.context.window_manager.dicey
    rows: bpy_prop_collection = getattr(session, rows_name)
    if (have := len(rows)) > 2 * count:
        rows.clear()
        have = 0
    for index in range(have - 1, count - 1, -1):
        rows.remove(index)
    for _ in range(count - have):
        rows.add()
    layout.template_list(
        list_type, "", session, rows_name, session, marked, rows=min(count, height), sort_lock=True
    )


CLASSES = (DiceyRow,)
