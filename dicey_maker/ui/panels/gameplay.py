"""What the selection does in the game: its physics, whether it is a marker, and its behaviors."""

from typing import Any

from bpy.types import Context, Menu, Panel, UILayout

from ...rules import behaviors as rules
from ...rules.physics import BODIES, SHAPES
from ...rules.refusal import Refusal
from ...scene.edits import behaviors
from ...scene.storage import stored
from ...scene.things import colliders
from .. import fields, layouts, overview
from ..fields import Row
from ..layouts import InSidebar, button

_MIXED = "Mixed"


def _labeled(layout: UILayout, label: str) -> UILayout:
    split = layout.split(factor=0.4)
    left = split.row()
    left.alignment = "RIGHT"
    left.label(text=label, translate=False)
    return split.row(align=True)


class _SettingMenu:
    setting, choices = "", dict[str, str]()

    def draw(self: Any, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for name in self.choices:
            button(self.layout, "dicey.set_physics", name.title(), only=self.setting, **{self.setting: name})


class DICEY_MT_body(_SettingMenu, Menu):
    """Whether the selected objects are solid, fall, or notice what enters them"""

    bl_label, setting, choices = "Body", "body", BODIES


class DICEY_MT_shape(_SettingMenu, Menu):
    """The shape that is fitted to each selected object"""

    bl_label, setting, choices = "Shape", "shape", SHAPES


class DICEY_PT_physics(InSidebar, Panel):
    bl_label = "Physics"
    job = "PLAY"

    def draw(self, context: Context) -> None:
        self._draw_settings(context)
        self.layout.prop(context.window_manager.dicey, "show_shapes", toggle=True, icon="MESH_ICOSPHERE")

    def _draw_settings(self, context: Context) -> None:
        """Each row is always there, so that none moves."""
        layout, view = self.layout.column(), overview.of(context)
        layout.enabled = bool(view.primary)
        found = view.derived("physics", None, lambda: set(colliders.physics_of(view.selected)))
        solid = [each for each in found if each.body != "NONE"]
        for menu, among in ((DICEY_MT_body, found), (DICEY_MT_shape, solid)):
            values, row = {getattr(each, menu.setting) for each in among}, _labeled(layout, menu.bl_label)
            row.enabled = bool(values)
            row.menu(menu.__name__, text=_MIXED if len(values) > 1 else next(iter(values), "None").title())
        masses, row = {each.mass for each in solid if each.body == "DYNAMIC"}, _labeled(layout, "Mass (kg)")
        row.enabled = bool(masses)
        if masses <= {context.scene.dicey_fields.mass}:
            row.prop(context.scene.dicey_fields, "mass", text="")
        else:
            button(row, "dicey.set_physics", _MIXED, only="mass", mass=context.scene.dicey_fields.mass)
        marks = view.derived(
            "markers", None, lambda: set(map(bool, stored.read_all(view.selected, stored.MARKER)))
        )
        icon = "REMOVE" if len(marks) > 1 else "CHECKBOX_HLT" if True in marks else "CHECKBOX_DEHLT"
        text = _MIXED if len(marks) > 1 else "Not Drawn" if True in marks else "No"
        button(_labeled(layout, "Marker"), "dicey.set_marker", text, icon, marker=marks != {True})


class DICEY_MT_behaviors(Menu):
    """Give every selected object a behavior for the game"""

    bl_label = "Add Behavior"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        try:
            own = sorted(behaviors.offered().keys() - rules.BUILT_IN)
        except Refusal as refusal:
            own = []
            layout.label(text=str(refusal), icon="ERROR", translate=False)
        for names in filter(None, (own, rules.BUILT_IN)):
            for name in names:
                button(
                    layout, "dicey.behavior_add", name.replace("_", " ").title(), translate=False, type=name
                )
            layout.separator()
        button(layout, "dicey.behavior_define", "New Type…")
        button(layout, "dicey.behavior_add", "Without a Type…")


class DICEY_PT_behaviors(InSidebar, Panel):
    bl_label = "Behaviors"
    job = "PLAY"

    def draw(self, context: Context) -> None:
        if not (primary := overview.of(context).primary):
            layouts.paragraph(self.layout, "Select objects to say what they do in the game.")
            return
        try:
            rows = fields.rows(context)
        except Refusal as refusal:
            layouts.paragraph(self.layout, str(refusal), "ERROR", alert=True)
            return
        for name in overview.of(context).derived(
            "behaviors", None, lambda: [b["type"] for b in behaviors.of(primary)]
        ):
            box = self.layout.box()
            box.enabled, head = not primary.library, box.row(align=True)
            button(head, "dicey.behavior_add", name, "PHYSICS", translate=False, emboss=False, type=name)
            if name not in rules.BUILT_IN:
                button(head, "dicey.behavior_define", "", "PREFERENCES", emboss=False, type=name)
            button(head, "dicey.behavior_remove", "", "X", emboss=False, type=name)
            column = box.column()
            for index, row in enumerate(rows[: fields.COUNT]):
                if row.behavior == name:
                    _draw_value(_labeled(column, row.name), context, index, row)
        self.layout.menu("DICEY_MT_behaviors", icon="ADD")


def _draw_value(layout: UILayout, context: Context, index: int, row: Row) -> None:
    kind = row.field.kind
    if kind == "REFERENCE":
        text = _MIXED if row.is_mixed else row.value.name if row.value else "Pick"
        button(layout, "dicey.pick_reference", text, "EYEDROPPER", translate=False, index=index)
        if row.value or row.is_mixed:
            button(layout, "dicey.behavior_set", "", "X", index=index, value="null")
    elif kind == "CHOICE":
        text = _MIXED if row.is_mixed else row.value
        button(layout, "dicey.behavior_choose", text, "DOWNARROW_HLT", translate=False, index=index)
    elif row.is_mixed:
        button(layout, "dicey.behavior_set", _MIXED, index=index)
    else:
        layout.column(align=True).prop(context.scene.dicey_fields, f"{kind.lower()}_{index}", text="")


CLASSES = (DICEY_MT_body, DICEY_MT_shape, DICEY_PT_physics, DICEY_MT_behaviors, DICEY_PT_behaviors)
