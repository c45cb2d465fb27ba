"""The palette, materials and maps."""

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...library.levels import building, map_files
from ...rules import maps
from ...rules.refusal import Refusal
from ...rules.wording import counted, quoted
from ...scene.edits import selection
from ...scene.storage import legend, paths
from ...scene.storage.settings import settings_of
from ...scene.things import paint, palette
from .. import polls
from ..reporting import UNDOABLE, Result, reports, with_notes
from ..tool import viewports
from .mixins import OnSelection, PicksFile

THINGS = [
    ("CUBE", "Cube", "A cube of 1 m", "MESH_CUBE"),
    ("SPHERE", "Sphere", "A sphere", "MESH_UVSPHERE"),
    ("CYLINDER", "Cylinder", "A cylinder", "MESH_CYLINDER"),
    ("CONE", "Cone", "A cone", "MESH_CONE"),
    ("PLANE", "Plane", "A flat square", "MESH_PLANE"),
    ("CAPSULE", "Capsule", "A capsule", "MESH_CAPSULE"),
    ("TORUS", "Torus", "A ring", "MESH_TORUS"),
    ("PYRAMID", "Pyramid", "A square pyramid", "CONE"),
    ("GROUP", "Group", "An empty, to hang things on", "EMPTY_AXIS"),
    ("SEAT", "Seat", "A player's place: a zone and its label", "USER"),
    ("POINT", "Point", "A point light", "LIGHT_POINT"),
    ("SUN", "Sun", "A sun", "LIGHT_SUN"),
    ("SPOT", "Spot", "A spot light", "LIGHT_SPOT"),
    ("AMBIENT", "Ambient", "Light from everywhere, for the game. Blender does not render it", "WORLD"),
    ("STAGE", "Stage", "An upright rectangle to draw zones on", "IMAGE_PLANE"),
]


class DICEY_OT_add(Operator):
    """Add something on the floor, where the view points"""

    bl_idname = "dicey.add"
    bl_label = "Add from Palette"
    bl_options = UNDOABLE
    poll = polls.needs(polls.object_mode)

    thing: EnumProperty(name="Thing", items=[(*thing, number) for number, thing in enumerate(THINGS)])

    @classmethod
    def description(cls, _context: Context, properties: Operator) -> str:
        return next(thing[2] for thing in THINGS if thing[0] == properties.thing)

    @reports
    def execute(self, context: Context) -> None:
        palette.add(self.thing, viewports.placing_point(context))


class DICEY_OT_add_stage_image(PicksFile, Operator):
    """Add a stage that shows a reference image, 10 m wide"""

    bl_idname = "dicey.add_stage_image"
    bl_label = "Stage from Image"
    bl_options = {"UNDO"}
    poll = polls.needs(polls.object_mode)

    filter_glob: StringProperty(default="*.png;*.jpg;*.jpeg;*.webp", options={"HIDDEN"})

    @reports
    def execute(self, context: Context) -> None:
        palette.add_stage(viewports.placing_point(context), paths.resolve(self.filepath))


class DICEY_OT_material_new(OnSelection, Operator):
    """Give the primary object a new material"""

    bl_idname = "dicey.material_new"
    bl_label = "New Material"

    @reports
    def execute(self, context: Context) -> None:
        paint.give_material(selection.primary(context.view_layer))


class DICEY_OT_material_apply(OnSelection, Operator):
    """Give every selected object the primary's color, roughness, metallic and alpha. Others stay as they are"""

    bl_idname = "dicey.material_apply"
    bl_label = "Apply to Selection"

    @reports
    def execute(self, context: Context) -> str:
        view_layer = context.view_layer
        return paint.apply_to(selection.selected(view_layer), selection.primary(view_layer)).message(
            "Painted {}"
        )


class _BuildsLevel:
    bl_options = {"UNDO"}
    poll = polls.needs(polls.object_mode)

    def build(self, context: Context, text: str, name: str) -> str | None:
        scene = context.scene
        report = building.build(
            text, name, legend.of(scene), settings_of(scene).grid, settings_of(scene).project_folder
        )
        removed = f", and moved {report.removed:,} to the trash" * bool(report.removed)
        return with_notes(self, f"Built {counted(report.pieces, 'piece')}{removed}", report.notes)


class DICEY_OT_import_map(_BuildsLevel, PicksFile, Operator):
    """Build a tagged level from an ASCII map in a file"""

    bl_idname = "dicey.import_map"
    bl_label = "Build Map from File"

    filter_glob: StringProperty(default="*.txt;*.map", options={"HIDDEN"})

    @reports
    def execute(self, context: Context) -> str | None:
        path = paths.resolve(self.filepath)
        return self.build(context, map_files.read(path), path.stem)


class DICEY_OT_map_from_text(_BuildsLevel, Operator):
    """Build a tagged level from an ASCII map in one of this file's text blocks"""

    bl_idname = "dicey.map_from_text"
    bl_label = "Build Map from Text"
    poll = polls.needs(
        polls.object_mode, lambda _: None if bpy.data.texts else "Type a map in the Text Editor first"
    )

    text: StringProperty(
        name="Text", description="The text block", search=lambda _self, _context, _text: bpy.data.texts.keys()
    )

    def invoke(self, context: Context, _event: Event) -> Result:
        self.text = self.text if self.text in bpy.data.texts else bpy.data.texts[0].name
        return (
            self.execute(context)
            if len(bpy.data.texts) == 1
            else context.window_manager.invoke_props_dialog(self)
        )

    @reports
    def execute(self, context: Context) -> str | None:
        if not (block := bpy.data.texts.get(self.text)):
            raise Refusal(f"There is no text block named {quoted(self.text)}.")
        return self.build(context, block.as_string(), block.name)


class DICEY_OT_map_from_clipboard(_BuildsLevel, Operator):
    """Build a tagged level from an ASCII map on the clipboard"""

    bl_idname = "dicey.map_from_clipboard"
    bl_label = "Build Map from Clipboard"

    @reports
    def execute(self, context: Context) -> str | None:
        return self.build(context, context.window_manager.clipboard, "Map")


class DICEY_OT_legend_edit(Operator):
    """Change which characters the legend has"""

    bl_idname = "dicey.legend_edit"
    bl_label = "Edit Map Legend"
    bl_options = {"INTERNAL", "UNDO"}

    action: EnumProperty(
        items=[
            ("RESET", "Reset", "Start from the default legend"),
            ("ADD", "Add", "Add a character"),
            ("REMOVE", "Remove", "Remove this character"),
        ]
    )

    @reports
    def execute(self, context: Context) -> None:
        scene = context.scene
        if self.action == "REMOVE":
            legend.remove_row(scene)
        elif self.action == "ADD":
            legend.add_row(scene)
        else:
            legend.store(scene, maps.DEFAULT_LEGEND)


CLASSES = (
    DICEY_OT_add,
    DICEY_OT_add_stage_image,
    DICEY_OT_material_new,
    DICEY_OT_material_apply,
    DICEY_OT_import_map,
    DICEY_OT_map_from_text,
    DICEY_OT_map_from_clipboard,
    DICEY_OT_legend_edit,
)
