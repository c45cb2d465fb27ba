"""The Inspector: the primary object's settings that matter in a game."""

from bpy.props import FloatVectorProperty
from bpy.types import Context, Object, Panel, UILayout

from ...scene.storage import stored
from ...scene.things import ambient, paint, zones
from ...scene.transforms import channels, locks
from ...scene.transforms.extents import SURFACE_TYPES
from .. import layouts, overview
from ..layouts import InSidebar, button


def declare_base_color() -> object:
    """Stands for the shader's input, so that an edit also reaches the color that Solid view shows."""
    return FloatVectorProperty(
        name="Base Color",
        description="The color of the surface, in the game and in Solid view",
        subtype="COLOR",
        min=0,
        soft_max=1,
        options=set(),
        get=lambda material: (
            paint.base_color(material) if paint.shader_of(material) else material.diffuse_color[:3]
        ),
        set=paint.set_base_color,
    )


class DICEY_PT_inspector(InSidebar, Panel):
    bl_label = "Inspector"
    job = "EDIT"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, view = self.layout, overview.of(context)
        if not (obj := view.primary):
            layouts.paragraph(layout, "Select an object to see its settings.")
            return
        row, locked = layout.row(align=True), locks.is_locked(obj)
        row.prop(obj, "name", text="", icon="OBJECT_DATA")
        button(row, "dicey.lock_primary", "", "LOCKED" if locked else "UNLOCKED", depress=locked)
        angles = (
            (obj, "rotation_euler")
            if channels.rotation_channel(obj) == "rotation_euler"
            else (context.scene.dicey_fields, "angles")
        )
        for label, field in (
            ("Location", (obj, "location")),
            ("Rotation", angles),
            ("Scale", (obj, "scale")),
        ):
            column = layout.column(align=True)
            column.label(text=label)
            column.row(align=True).prop(*field, text="")
        if isinstance(source := stored.read(obj, stored.PREFAB), str):
            button(layout, "dicey.prefab_menu", f"Instance of {source}", "ASSET_MANAGER", name=source)
        _draw_own_settings(layout, obj)


def _draw_own_settings(layout: UILayout, obj: Object) -> None:
    layout.separator(type="LINE")
    form = layouts.form(layout)
    if obj.type == "LIGHT":
        _draw_light(form, obj)
    elif ambient.is_ambient(obj):
        for key, label in ((stored.AMBIENT_COLOR, "Color"), (stored.AMBIENT_INTENSITY, "Intensity")):
            if key in obj:
                form.prop(obj, f'["{key}"]', text=label)
    elif zones.is_zone(obj):
        if stored.ZONE_NAME in obj:
            form.prop(obj, f'["{stored.ZONE_NAME}"]', text="Shown As")
        layouts.paragraph(layout, "Edit its points in Edit Mode. A point's radius (Alt+S) is its scale.")
    elif shader := paint.shader_of(obj.active_material):
        for name in paint.INPUTS:
            row = form.row()
            row.active = not shader.inputs[name].is_linked
            if name == "Base Color":
                row.prop(obj.active_material, "dicey_base_color")
            else:
                row.prop(shader.inputs[name], "default_value", text=name)
        button(layout, "dicey.material_apply")
    elif obj.type in SURFACE_TYPES and not obj.active_material:
        button(layout, "dicey.material_new", icon="MATERIAL")
    if obj.active_material:
        layouts.form(layout).prop(obj.active_material, "dicey_max_texture", text="Max Texture")


def _draw_light(form: UILayout, obj: Object) -> None:
    light = obj.data
    form.prop(light, "color")
    form.prop(light, "energy")
    if light.type in ("POINT", "SPOT"):
        row = form.row(heading="Range")
        row.prop(light, "use_custom_distance", text="")
        field = row.row()
        field.active = light.use_custom_distance
        field.prop(light, "cutoff_distance", text="")
    if light.type == "SPOT":
        form.prop(light, "spot_size", text="Angle")
        form.prop(light, "spot_blend", text="Blend")


CLASSES = (DICEY_PT_inspector,)
