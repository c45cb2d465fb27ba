"""Physics and markers, on the whole selection."""

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, Operator

from ...rules.physics import BODIES, SHAPES, Physics
from ...scene.edits import physics, selection
from ..reporting import reports
from .mixins import OnSelection


def _items(choices: dict[str, str]) -> list[tuple[str, str, str]]:
    return [(name, name.title(), description) for name, description in choices.items()]


class DICEY_OT_set_physics(OnSelection, Operator):
    """Give every selected object a body and a shape for the game's physics"""

    bl_idname = "dicey.set_physics"
    bl_label = "Set Physics"

    body: EnumProperty(name="Body", items=_items(BODIES), default="STATIC", options={"SKIP_SAVE"})
    shape: EnumProperty(name="Shape", items=_items(SHAPES), options={"SKIP_SAVE"})
    mass: FloatProperty(
        name="Mass", description="In kilograms", default=1, soft_min=0.01, options={"SKIP_SAVE"}
    )
    only: StringProperty(
        description="The one setting to change; empty for all", options={"SKIP_SAVE", "HIDDEN"}
    )

    def draw(self, _context: Context) -> None:
        self.layout.use_property_split = True
        for name in [self.only] if self.only else Physics._fields:
            self.layout.prop(self, name)

    @reports
    def execute(self, context: Context) -> str:
        settings = {name: getattr(self, name) for name in Physics._fields if self.only in ("", name)}
        outcome = physics.set_physics(selection.selected(context.view_layer), **settings)
        context.window_manager.dicey.show_shapes |= self.options.is_invoke
        return outcome.message("Set the physics of {}")


class DICEY_OT_set_marker(OnSelection, Operator):
    """A marker, such as a spawn point, shows in Blender and is a bare node in the game"""

    bl_idname = "dicey.set_marker"
    bl_label = "Set Marker"

    marker: BoolProperty(
        name="Marker", description="In the file, but not drawn", default=True, options={"SKIP_SAVE"}
    )

    @reports
    def execute(self, context: Context) -> str:
        outcome = physics.set_marker(selection.selected(context.view_layer), self.marker)
        return outcome.message("Made markers of {}" if self.marker else "The game now draws {}")


CLASSES = (DICEY_OT_set_physics, DICEY_OT_set_marker)
