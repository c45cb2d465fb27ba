"""The add-on's preferences."""

import bpy
import rna_keymap_ui
from bpy.props import EnumProperty, FloatVectorProperty
from bpy.types import AddonPreferences, Context, KeyMapItem, UILayout

from .tool import keys

ADDON = __name__.removesuffix(".ui.preferences")


def _color(name: str, description: str, default: tuple[float, ...]) -> object:
    return FloatVectorProperty(
        name=name, description=description, subtype="COLOR_GAMMA", size=4, min=0, max=1, default=default
    )


class DiceyPreferences(AddonPreferences):
    bl_idname = ADDON

    style: EnumProperty(
        name="Selection Style",
        description="How the Dicey tool's clicks and boxes select",
        items=[
            (
                "TABLE",
                "Table",
                "Shift+click adds, Ctrl+box adds, and a box takes objects by the center of their bounds",
            ),
            ("STAGE", "Stage", "Shift+click adds, Ctrl+box toggles, and a box takes objects by their origin"),
            ("MAKER", "Maker", "Shift+click toggles, Ctrl+box adds, and a box takes all that it touches"),
        ],
    )
    # Stored under this spelling.
    primary_colour: _color("Primary", "The bounds of the primary object", (0.1, 0.9, 1, 1))
    member_colour: _color("Other Selected", "The bounds of the other selected objects", (1, 0.7, 0.1, 1))
    zone_colour: _color("Stage Zones", "The outline and fill of stage zones", (0.3, 1, 0.5, 1))

    def draw(self, context: Context) -> None:
        layout = self.layout
        column = layout.column()
        column.use_property_split = True
        column.row().prop(self, "style", expand=True)
        for name in ("primary_colour", "member_colour", "zone_colour"):
            column.prop(self, name)
        header, body = layout.panel("DICEY_keymap", default_closed=True)
        header.label(text="Keys of the Dicey Tool")
        if body:
            _draw_keymap(body, context)


def _draw_keymap(layout: UILayout, context: Context) -> None:
    config = context.window_manager.keyconfigs.user
    if keymap := config.keymaps.get(keys.KEYMAP):
        layout.context_pointer_set("keymap", keymap)
        for item in reversed(keymap.keymap_items):  # Blender holds an add-on's keys last first.
            row = layout.split(factor=0.2)
            row.label(text=_variant(item))
            rna_keymap_ui.draw_kmi([], config, keymap, item, row, 0)


def _variant(item: KeyMapItem) -> str:
    """What tells apart the keys that run one operator."""
    given = item.properties
    values = {name: getattr(given, name) for name in given.keys()} if given else {}  # noqa: SIM118 - no dict
    words = [name if value is True else str(value) for name, value in values.items() if value is not False]
    return ", ".join(words).replace("_", " ").title()


def current() -> DiceyPreferences:
    addons = bpy.context.preferences.addons
    if ADDON not in addons:
        # A script that only calls register() leaves the add-on out of the preferences.
        addons.new().module = ADDON
    return addons[ADDON].preferences


CLASSES = (DiceyPreferences,)
