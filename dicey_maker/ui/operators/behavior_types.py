"""Defining a type of behavior."""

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
from bpy.types import Context, Event, Operator, PropertyGroup, UILayout

from ...gltf.nodes import to_blender_vector, to_gltf_vector
from ...rules.behavior_types import KINDS, Field, Type
from ...rules.precision import as_typed
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene.edits import behaviors
from ...scene.storage import type_file
from .. import polls
from ..reporting import Result, reports, reports_event

_DEFAULT = {"name": "Default", "description": "The value that an object starts with"}
_NUMBERS = ("INTEGER", "NUMBER")


class DiceyField(PropertyGroup):
    """One row of the dialog. It has a default of each kind, of which `kind` says which counts."""

    name: StringProperty(name="Name", description="The field's name. Leave it empty to remove the field")
    opened_as: StringProperty()
    kind: EnumProperty(
        name="Kind", items=[(kind, row[0], row[0]) for kind, row in KINDS.items()], default="NUMBER"
    )
    integer: IntProperty(**_DEFAULT)
    number: FloatProperty(**_DEFAULT)
    switch: BoolProperty(**_DEFAULT)
    text: StringProperty(**_DEFAULT)
    vector: FloatVectorProperty(subtype="XYZ", **_DEFAULT)
    color: FloatVectorProperty(subtype="COLOR", min=0, soft_max=1, default=(1, 1, 1), **_DEFAULT)
    choice: StringProperty(name="Default", description="One of the choices; empty for the first")
    choices: StringProperty(name="Choices", description="Separated by commas")
    minimum: StringProperty(name="Min", description="The least value; empty for none")
    maximum: StringProperty(name="Max", description="The greatest value; empty for none")

    def read(self) -> Field:
        kind, value = (
            self.kind,
            None if self.kind == "REFERENCE" else as_typed(getattr(self, self.kind.lower())),
        )
        if kind == "CHOICE":
            return Field(
                kind, value or None, choices=tuple(filter(None, map(str.strip, self.choices.split(","))))
            )
        try:
            limits = [
                float(text) if text.strip() and kind in _NUMBERS else None
                for text in (self.minimum, self.maximum)
            ]
        except ValueError as error:
            raise Refusal(f"The range of {quoted(self.name)} must be numbers.") from error
        return Field(kind, to_gltf_vector(value) if kind == "VECTOR" else value, *limits)

    def write(self, name: str, field: Field) -> None:
        self.name, self.opened_as, self.kind, self.choices = name, name, field.kind, ", ".join(field.choices)
        self.minimum, self.maximum = (
            "" if each is None else f"{each:.9g}" for each in (field.minimum, field.maximum)
        )
        convert: Any = {"VECTOR": to_blender_vector, "INTEGER": int}.get(field.kind, lambda value: value)
        if field.kind != "REFERENCE":
            setattr(self, field.kind.lower(), convert(field.start))

    def draw(self, layout: UILayout) -> None:
        row = layout.split(factor=0.25)
        row.prop(self, "name", text="", placeholder="New field")
        row = row.split(factor=0.28)
        row.prop(self, "kind", text="")
        row = row.row(align=True)
        if self.kind == "CHOICE":
            row.prop(self, "choices", text="", placeholder="idle, patrol, chase")
            row.prop(self, "choice", text="", placeholder="Default")
        elif self.kind != "REFERENCE":
            row.prop(self, self.kind.lower(), text="")
        for name, label in (("minimum", "Min"), ("maximum", "Max")) if self.kind in _NUMBERS else ():
            row.prop(self, name, text="", placeholder=label)


class DICEY_OT_behavior_define(Operator):
    """Define a type of behavior for the whole project. If you rename it or a field, the values follow"""

    bl_idname = "dicey.behavior_define"
    bl_label = "Behavior Type"
    poll = polls.needs(polls.project_folder)

    type: StringProperty(name="Type", description="The type's name", options={"SKIP_SAVE"})
    opened_as: StringProperty(options={"SKIP_SAVE", "HIDDEN"})
    fields: CollectionProperty(type=DiceyField, options={"SKIP_SAVE"})

    @reports_event
    def invoke(self, context: Context, _event: Event) -> Result:
        self.opened_as = self.type
        for name, field in behaviors.offered().get(self.type, Type({})).fields.items():
            self.fields.add().write(name, field)
        self.check(context)
        return context.window_manager.invoke_props_dialog(self, width=560, confirm_text="Save Type")

    def check(self, _context: Context) -> bool:
        if all(row.name for row in self.fields):
            self.fields.add()
        return True

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "type", text="", placeholder="Name of the type, such as enemy")
        for row in self.fields:
            row.draw(self.layout)

    @reports
    def execute(self, _context: Context) -> str:
        rows = [row for row in self.fields if row.name.strip()]
        if len(named := {row.name.strip(): row for row in rows}) < len(rows):
            raise Refusal(f"Two fields of {quoted(self.type)} have the same name.")
        renamed = {name: row.opened_as for name, row in named.items() if row.opened_as}
        behaviors.define(
            self.type.strip(), {name: row.read() for name, row in named.items()}, self.opened_as, renamed
        )
        return f"Saved {quoted(self.type)} in {type_file.NAME}"


CLASSES = (DiceyField, DICEY_OT_behavior_define)
