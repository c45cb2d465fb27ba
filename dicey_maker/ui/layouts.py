"""Pieces of layout that Blender lacks: wrapped text, and rows of pills that flow."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import blf
import bpy
from bpy.types import Context, UILayout

# Blender polls a button's operator as if from the viewport, so the sidebar's buttons carry this mark.
SIDEBAR_MARK = "dicey_sidebar"

_PANEL_MARGINS = 54
_ICON = 20
_PILL_PADDING = 16


class InSidebar:
    """Mixed into every panel of the Dicey tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Dicey"
    # The job that it shows under; with none, it always does.
    job = ""

    @classmethod
    def poll(cls, context: Context) -> bool:
        return cls.job in ("", context.window_manager.dicey.job)


def form(layout: UILayout) -> UILayout:
    """A column with labels at the left."""
    column = layout.column()
    column.use_property_split, column.use_property_decorate = True, False
    return column


def pixel_scale() -> float:
    return bpy.context.preferences.system.ui_scale or 1.0


def _room() -> float:
    return bpy.context.region.width / pixel_scale() - _PANEL_MARGINS


def _width(text: str) -> float:
    blf.size(0, bpy.context.preferences.ui_styles[0].widget.points)
    return blf.dimensions(0, text)[0]


def paragraph(layout: UILayout, text: str, icon: str = "NONE", alert: bool = False) -> None:
    column = layout.column(align=True)
    column.alert, column.scale_y = alert, 0.85
    room = _room() - (_PILL_PADDING if icon == "NONE" else _ICON + _PILL_PADDING)
    for number, line in enumerate(textwrap.wrap(text, max(10, int(room * len(text) / (_width(text) or 1))))):
        column.label(text=line, translate=False, icon=icon if number == 0 or icon == "NONE" else "BLANK1")


def pills(layout: UILayout, labels: Sequence[str]) -> Iterator[UILayout]:
    """A cell for each label, as wide as its text, in rows that wrap."""
    column, row, room = layout.column(), None, 0.0
    for label in labels:
        width = min(_width(label) + _PILL_PADDING, _room())
        if row is None or width > room:
            row, room = column.row(), _room()
            row.alignment = "LEFT"
        room -= width + 8
        cell = row.row()
        cell.ui_units_x = width / 20
        yield cell


def cells(layout: UILayout, count: int, rows: int, columns: int = 2) -> list[UILayout]:
    """Room for up to so many, which is as high however few there are."""
    column, found = layout.column(align=True), list[UILayout]()
    for _ in range(rows):
        row = column.split(factor=1 / columns, align=True)
        found += [row.row(align=True) for _ in range(columns)]
    for cell in found[count:]:
        cell.label()
    return found[:count]


def button(
    layout: UILayout, operator: str, text: str | None = None, icon: str = "NONE", **arguments: Any
) -> None:
    """An operator's button, with its arguments. `depress`, `emboss` and `translate` are the button's own."""
    if bpy.context.region and bpy.context.region.type == "UI":
        layout.context_pointer_set(SIDEBAR_MARK, bpy.context.region)
    looks = {key: arguments.pop(key) for key in ("depress", "emboss", "translate") if key in arguments}
    properties = layout.operator(operator, icon=icon, **looks, **({} if text is None else {"text": text}))
    for name, value in arguments.items():
        setattr(properties, name, value)


class ListRow:
    """A list's row as a gutter, a name, and room for some icons. A long name squeezes neither of the others."""

    def __init__(self, layout: UILayout, indent: float = 0, icons: int = 2) -> None:
        width = _room() - _ICON
        self._name_width = width - 1.1 * icons * _ICON
        start = layout.split(factor=self._name_width / width, align=True)
        self.gutter = self.name = start.row(align=True)
        if indent:
            share = min(indent * _ICON / self._name_width, 0.6)
            split = self.name.split(factor=share, align=True)
            self.gutter, self.name = split.row(align=True), split.row(align=True)
            self.gutter.alignment = "RIGHT"
            self._name_width *= 1 - share
        self.end = start.row(align=True)
        self.end.alignment = "RIGHT"

    def name_button(self, operator: str, text: str, icon: str = "NONE", **arguments: Any) -> None:
        """A flat button that fills the name's room, with its text at the left, where Blender would center it."""
        flat: dict[str, Any] = {"emboss": False}
        share = (_width(text) + _PILL_PADDING + (0 if icon == "NONE" else _ICON)) / self._name_width
        has_room = share < 0.8
        row = self.name.split(factor=share + 0.05, align=True) if has_room else self.name
        left = row.row(align=True)
        left.alignment = "LEFT"
        button(left, operator, text, icon, translate=False, **flat | arguments)
        if has_room:
            button(row, operator, " ", **arguments | flat)


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
