"""`window_manager.dicey`: the settings that are not saved, and that undo leaves alone."""

import math

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Collection, Context, Object, PropertyGroup

from ..rules import nudges
from ..rules.grids import Grid
from ..scene.data import collection_tree
from ..scene.edits import selection
from ..scene.storage.settings import settings_of
from . import choices, layouts, tag_field, tree
from .lists import DiceyRow


def _redraw(_session: PropertyGroup, _context: Context) -> None:
    layouts.redraw()


JOBS = [
    ("EDIT", "Edit", "Parent, copy, arrange and inspect"),
    ("BUILD", "Build", "Prefabs, kits and maps"),
    ("PLAY", "Play", "Physics, markers and behaviors"),
    ("EXPORT", "Export", "Preview, export and check"),
]
_CELL = "CELL"


class DiceySession(PropertyGroup):
    job: EnumProperty(name="Job", items=JOBS, default="EXPORT")
    tag_entry: tag_field.declare()
    scale_gizmo: EnumProperty(
        name="Scale Gizmo",
        description="What the scale gizmo and the scale keys do to several objects",
        items=[
            ("BOTH", "Size + Spacing", "Scale the sizes, and the gaps on the table plane"),
            ("SIZE", "Size Only", "Scale each object in place"),
            ("SPACING", "Spacing Only", "Scale the gaps on the table plane"),
        ],
    )
    pivot: EnumProperty(
        name="Pivot",
        description="What the gizmo, the arrow keys and Group Edit's rotation turn about",
        items=[
            ("CENTRE", "Center", "The mean of the movable objects' origins"),
            ("PRIMARY", "Primary", "The primary object's origin"),
        ],
        update=_redraw,
    )
    scope: EnumProperty(name="Scope", description="What Group Edit acts on", items=choices.SCOPES)
    factor: FloatProperty(
        name="Scale ×",
        description="The factor for Size, Spacing and Both",
        default=1.5,
        soft_min=0.1,
        soft_max=10,
    )
    angle: FloatProperty(
        name="Angle", description="How far to rotate", subtype="ANGLE", default=math.pi / 2, step=1500
    )
    rotate_axis: EnumProperty(name="Axis", items=choices.AXES, default="Z")
    align_axis: EnumProperty(name="Axis", items=choices.AXES)
    face_center: BoolProperty(
        name="Ring Faces the Center", description="Turn each front, which is -Y, inward"
    )
    mode: EnumProperty(name="Mode", items=choices.TOOL_MODES, default="MOVE", update=_redraw)
    snap: BoolProperty(
        name="Snap",
        description="Snap to the grid step, to 15° and to scales of 0.25",
        default=True,
        update=_redraw,
    )
    grid: EnumProperty(
        name="Grid Step",
        description="The step for snapping, nudging, duplicating and placing",
        items=[(str(step), f"{step:g} m", f"A grid step of {step:g} meters") for step in nudges.GRID_STEPS]
        + [(_CELL, "Cell Size", "Your own step, which maps have too")],
        default="0.5",
        update=_redraw,
    )
    show_shapes: BoolProperty(
        name="Show Shapes",
        description="Draw every collision shape: static green, dynamic orange, kinematic blue and triggers violet",
        update=_redraw,
    )
    name_filter: StringProperty(
        name="Name Filter",
        description="Show only objects with these words in their names",
        options={"TEXTEDIT_UPDATE"},
        update=_redraw,
    )
    folder: StringProperty(description="The folder that is picked in the hierarchy")
    show_tag_colors: BoolProperty(
        name="Tint by Tag",
        description="Tint each object that has a tag with a color",
        default=True,
        update=_redraw,
    )
    place_on: EnumProperty(
        name="Place On",
        items=[
            ("SURFACE", "Surface", "On the floor, table or wall under the pointer. Dragging scatters"),
            ("GRID", "Grid", "On the grid. Dragging lays a row"),
        ],
    )
    spacing: FloatProperty(
        name="Spacing",
        description="The least distance between scattered props. At 0, they just keep clear",
        subtype="DISTANCE",
        min=0,
    )
    random_turn: FloatProperty(
        name="Random Turn",
        description="How far a prop may be turned either way",
        subtype="ANGLE",
        min=0,
        max=math.pi,
        step=1500,
    )
    random_size: FloatProperty(
        name="Random Size",
        description="How much larger or smaller a prop may be",
        subtype="PERCENTAGE",
        min=0,
        max=90,
        precision=0,
    )
    tag_rows: CollectionProperty(type=DiceyRow)
    clip_rows: CollectionProperty(type=DiceyRow)
    tree_rows: CollectionProperty(type=DiceyRow)
    no_row: IntProperty(name="Row", get=lambda _: -1, set=lambda _, __: None)
    primary_row: IntProperty(name="Row", get=lambda _: tree.primary_row(bpy.context), set=lambda _, __: None)

    @property
    def grid_steps(self) -> dict[str, float]:
        return {str(step): step for step in nudges.GRID_STEPS} | {
            _CELL: settings_of(bpy.context.scene).grid.step
        }

    @property
    def grid_step(self) -> float:
        return self.grid_steps[self.grid]

    @property
    def snapping(self) -> Grid:
        """With the cell as its step, it has the cells of the last map."""
        cells = settings_of(bpy.context.scene).grid
        return cells if self.grid == _CELL else Grid(self.grid_step, cells.shape)

    def take_grid(self, grid: Grid) -> None:
        settings = settings_of(bpy.context.scene)
        settings.map_cell, settings.cell_shape, self.grid = grid.step, grid.shape, _CELL

    def pivot_object(self, context: Context) -> Object | None:
        """None stands for the center."""
        return selection.primary(context.view_layer) if self.pivot == "PRIMARY" else None

    def picked_folder(self, context: Context) -> Collection | None:
        """Selecting an object ends the pick."""
        if not self.folder or selection.primary(context.view_layer):
            return None
        return next(
            (folder for folder in collection_tree.of_scene(context.scene) if folder.name == self.folder), None
        )


CLASSES = (DiceySession,)
