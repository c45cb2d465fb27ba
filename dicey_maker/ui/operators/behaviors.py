"""Adding, editing and removing behaviors."""

import json
from itertools import zip_longest
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context, Event, Menu, Operator, PropertyGroup

from ...gltf.nodes import to_blender_vector, to_gltf_vector
from ...rules import behavior_types
from ...rules import behaviors as rules
from ...rules.precision import as_typed
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene.edits import behaviors, selection
from ...scene.storage import type_file
from .. import fields
from ..layouts import button
from ..reporting import Result, reports, reports_event
from .mixins import OnSelection


class DiceyParameter(PropertyGroup):
    """One row of the dialog. It has a value of each type, of which `type` says which counts."""

    name: StringProperty(
        name="Name", description="The parameter's name. Leave it empty to remove the parameter"
    )
    type: EnumProperty(
        name="Type",
        items=[
            ("NUMBER", "Number", "A number"),
            ("SWITCH", "Switch", "On or off"),
            ("TEXT", "Text", "A text"),
            ("VECTOR", "Vector", "X, Y and Z in Blender's axes. The file has it in glTF's"),
        ],
    )
    number: FloatProperty(name="Value", description="The parameter's value")
    switch: BoolProperty(name="Value", description="The parameter's value")
    text: StringProperty(name="Value", description="The parameter's value")
    vector: FloatVectorProperty(name="Value", description="In Blender's axes", subtype="XYZ")

    def read(self) -> Any:
        value = as_typed(getattr(self, self.type.lower()))
        return to_gltf_vector(value) if self.type == "VECTOR" else value

    def write(self, name: str, value: Any) -> None:
        self.name, self.type = name, rules.parameter_type(value)
        setattr(self, self.type.lower(), to_blender_vector(value) if self.type == "VECTOR" else value)


class DiceyOpening(PropertyGroup):
    """What a row held when the dialog opened."""

    # As JSON, or empty if the selected objects differ in it.
    value: StringProperty()
    is_mixed: BoolProperty(
        name="Mixed", description="The selected objects differ in this. Click to give them all one value"
    )

    def is_changed(self, row: DiceyParameter) -> bool:
        return not self.is_mixed and (self.name, self.value) != (row.name, json.dumps(row.read()))


class DICEY_OT_behavior_add(OnSelection, Operator):
    """Give every selected object this behavior. Those that have it take only the values that you change"""

    bl_idname = "dicey.behavior_add"
    bl_label = "Set Behavior"

    type: StringProperty(
        name="Behavior", description="A built-in behavior, or a name of your own", options={"SKIP_SAVE"}
    )
    parameters: CollectionProperty(type=DiceyParameter, options={"SKIP_SAVE"})
    openings: CollectionProperty(type=DiceyOpening, options={"HIDDEN", "SKIP_SAVE"})

    @reports_event
    def invoke(self, context: Context, _event: Event) -> Result:
        types = type_file.read()
        if self.type in types:
            return self.execute(context)
        own = (b for b in behaviors.of(selection.primary(context.view_layer)) if b["type"] == self.type)
        mixed = behaviors.mixed(behaviors.distinct(selection.selected(context.view_layer), types), self.type)
        for name, value in (self._defaults() | next(own, {})).items():
            if name != "type" and rules.parameter_type(value) != "REFERENCE":
                row, opening = self.parameters.add(), self.openings.add()
                row.write(name, value)
                opening.name, opening.is_mixed = name, name in mixed
                opening.value = "" if name in mixed else json.dumps(row.read())
        self.check(context)
        return context.window_manager.invoke_props_dialog(self, width=360, confirm_text="Apply to Selection")

    def _defaults(self) -> dict[str, Any]:
        return behavior_types.updated({"type": self.type}, behaviors.offered())

    def check(self, _context: Context) -> bool:
        """A behavior of the artist's own always has an empty row for one more parameter."""
        needs_row = self.type not in rules.BUILT_IN and all(row.name for row in self.parameters)
        if needs_row:
            self.parameters.add()
        return True

    def draw(self, _context: Context) -> None:
        layout, fixed = self.layout, rules.BUILT_IN.get(self.type, {})
        if fixed:
            layout.label(text=self.type, icon="PHYSICS", translate=False)
        else:
            layout.prop(self, "type", text="", placeholder="Name of the behavior")
        for parameter, opening in zip_longest(self.parameters, self.openings):
            is_mixed = opening and opening.is_mixed
            row = layout.split(factor=0.4)
            if parameter.name in fixed or is_mixed:
                row.label(text=parameter.name, translate=False)
            else:
                row.prop(parameter, "name", text="", placeholder="New parameter")
                row = row.split(factor=0.4)
                row.prop(parameter, "type", text="")
            if is_mixed:
                row.prop(opening, "is_mixed", text="Mixed", toggle=True, invert_checkbox=True)
            else:
                row.row().prop(parameter, parameter.type.lower(), text="")

    @reports
    def execute(self, context: Context) -> str:
        rows = [row for row in self.parameters if row.name.strip()]
        values = {row.name.strip(): row.read() for row in rows}
        if len(values) < len(rows):
            raise Refusal(f"Two parameters of {quoted(self.type)} have the same name.")
        # A row that was renamed or emptied changes its first name too.
        pairs = zip_longest(self.parameters, self.openings)
        changed = [
            each.name.strip()
            for row, opening in pairs
            if not opening or opening.is_changed(row)
            for each in filter(None, (row, opening))
        ]
        # The dialog has no rows for references.
        values = {key: None for key, value in self._defaults().items() if value is None} | values
        return behaviors.add(
            selection.selected(context.view_layer), rules.make(self.type, values), changed
        ).message(f"Gave {{}} the behavior {quoted(self.type)}")


class DICEY_OT_behavior_remove(OnSelection, Operator):
    """Take this behavior from every selected object"""

    bl_idname = "dicey.behavior_remove"
    bl_label = "Remove Behavior"

    type: StringProperty(name="Behavior", description="The behavior's name", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> Result:
        return self.execute(context) if self.type else context.window_manager.invoke_props_dialog(self)

    @reports
    def execute(self, context: Context) -> str:
        return behaviors.remove(selection.selected(context.view_layer), self.type).message(
            f"Took from {{}} the behavior {quoted(self.type)}"
        )


class DICEY_OT_behavior_set(OnSelection, Operator):
    """Give this value to every selected object that has the behavior"""

    bl_idname = "dicey.behavior_set"
    bl_label = "Set Value"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(description="The row in the panel", options={"SKIP_SAVE"})
    value: StringProperty(description="As JSON; empty for the primary's", options={"SKIP_SAVE"})

    @reports
    def execute(self, context: Context) -> None:
        row = fields.rows(context)[self.index]
        fields.assign(context, row, json.loads(self.value) if self.value else row.value)


class DICEY_OT_behavior_choose(Operator):
    """Choose the value for every selected object that has the behavior"""

    bl_idname = "dicey.behavior_choose"
    bl_label = "Choose"
    bl_options = {"INTERNAL"}

    index: IntProperty(description="The row in the panel", options={"SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> Result:
        index, row = self.index, fields.rows(context)[self.index]

        def draw(menu: Menu, _context: Context) -> None:
            for choice in row.field.choices:
                button(
                    menu.layout,
                    "dicey.behavior_set",
                    choice,
                    translate=False,
                    index=index,
                    value=json.dumps(choice),
                )

        context.window_manager.popup_menu(draw, title=row.name)
        return {"INTERFACE"}


CLASSES = (
    DiceyParameter,
    DiceyOpening,
    DICEY_OT_behavior_set,
    DICEY_OT_behavior_choose,
    DICEY_OT_behavior_add,
    DICEY_OT_behavior_remove,
)
