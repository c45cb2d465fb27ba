"""`scene.dicey`: the settings that are saved with the file."""

import json
from pathlib import Path

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup, Scene

from ...gltf.options import SETTINGS, ExportOptions
from ...rules import grids, maps
from ...rules.budgets import TOTALS
from ...rules.grids import Grid
from ...rules.precision import as_typed
from ...rules.refusal import Refusal
from ..quirks import versions
from . import changes, project
from .option_properties import items, with_export_settings


def _rebind(_settings: PropertyGroup, _context: Context) -> None:
    changes.announce(is_certain=False)


def suggest_prefabs(_owner: object, context: Context, _text: str) -> list[str]:
    """For a field that takes a prefab's name."""
    folder = settings_of(context.scene).project_folder
    return project.prefab_names(folder) if folder else []


class DiceyBookmark(PropertyGroup):
    """`name` is its number."""

    view_location: FloatVectorProperty()
    view_rotation: FloatVectorProperty(size=4)
    view_distance: FloatProperty()
    view_perspective: StringProperty()


class DiceyLegendRow(PropertyGroup):
    character: StringProperty(name="Character", description="The character in the map")
    name: StringProperty(name="Tag", description="The name and the tag of the pieces")
    shape: EnumProperty(
        name="Shape",
        items=[
            ("WALL", "Wall", "Fills its cell. A thin prefab gets a floor, and joins the walls beside it"),
            ("FLOOR", "Floor", "A tile"),
            ("MARKER", "Marker", "Stands on a floor tile"),
        ],
        options=set(),
    )
    # Stored under this spelling.
    colour: FloatVectorProperty(
        name="Color",
        description="The color of the plain shape",
        subtype="COLOR_GAMMA",
        min=0,
        max=1,
        options=set(),
    )
    prefab: StringProperty(
        name="Prefab",
        description="A prefab to place instead of the plain shape",
        search=suggest_prefabs,
    )
    angle: FloatProperty(
        name="Turn", description="How far to turn the prefab", subtype="ANGLE", step=9000, options=set()
    )
    turns: BoolProperty(
        name="Along Walls", description="Turn a long prefab to lie along the walls beside it", options=set()
    )
    height: FloatProperty(
        name="Height", description="How far above the floor it stands", subtype="DISTANCE", options=set()
    )
    offset: FloatVectorProperty(
        name="Offset",
        description="How far it is moved along its own axes",
        size=2,
        subtype="TRANSLATION",
        options=set(),
    )
    against_wall: BoolProperty(
        name="Against Wall",
        description="Stand with its back, which is +Y, to the nearest wall",
        options=set(),
    )
    corner: StringProperty(
        name="Corner", description="The prefab for where two walls meet", search=suggest_prefabs
    )
    tee: StringProperty(name="T", description="The prefab for where three walls meet", search=suggest_prefabs)
    crossing: StringProperty(
        name="Crossing", description="The prefab for where four walls meet", search=suggest_prefabs
    )


class DiceyTagColor(PropertyGroup):
    """`name` is the tag."""

    color: FloatVectorProperty(
        name="Color",
        description="The tint of the objects with this tag",
        subtype="COLOR_GAMMA",
        min=0,
        max=1,
        options=set(),
        update=_rebind,
    )


@with_export_settings(stored=True, options=set(), update=_rebind)
class DiceySettings(PropertyGroup):
    data_version: IntProperty(description="The version of the data that the add-on stored in this scene")
    project_dir: StringProperty(
        name="Project Folder",
        description="The game's folder, for Live Export and prefabs",
        subtype="DIR_PATH",
        options=versions.RELATIVE_PATH,
        update=_rebind,
    )
    live_export: BoolProperty(
        name="Live Export",
        description="Keep the file in the project folder up to date, half a second after each change",
        options=set(),
        update=_rebind,
    )
    live_file: StringProperty(
        name="File",
        description="The file that Live Export writes: a .gltf or a .glb",
        default="scene.gltf",
        update=_rebind,
    )
    tag_filter: StringProperty(name="Tag Filter", description="The tags to look for, separated by commas")
    tag_match: EnumProperty(
        name="Match",
        items=[
            ("ANY", "Any", "Match objects with any of the tags"),
            ("ALL", "All", "Match objects with all of the tags"),
        ],
        options=set(),
    )
    just_hidden: StringProperty(description="JSON: the names of the selected objects that Hide last hid")
    skipped_clips: StringProperty(
        description="JSON: the names of the clips that are unticked", update=_rebind
    )
    bookmarks: CollectionProperty(type=DiceyBookmark)
    map_cell: FloatProperty(
        name="Cell Size",
        description="The distance between neighbors in a map, and the grid's own step",
        subtype="DISTANCE",
        default=maps.CELL,
        min=0.01,
        options=set(),
    )
    cell_shape: EnumProperty(
        name="Cell Shape",
        description="For maps, snapping, nudging and Arrange",
        items=items(grids.SHAPES),
        options=set(),
    )
    grid_origin: FloatVectorProperty(
        description="The middle of a cell of the map that was last built", size=2
    )
    tag_colors: CollectionProperty(type=DiceyTagColor)
    legend: CollectionProperty(type=DiceyLegendRow)
    legend_index: IntProperty(name="Legend Row", options=set())

    @property
    def grid(self) -> Grid:
        return Grid(as_typed(self.map_cell), self.cell_shape, self.grid_origin[:])

    @property
    def budgets(self) -> dict[str, float]:
        return {name: getattr(self, f"budget_{name}") for name in TOTALS}

    @property
    def match_all(self) -> bool:
        return self.tag_match == "ALL"

    @property
    def project_folder(self) -> Path | None:
        """The project folder, if one is set and exists."""
        try:
            return project.folder(self.project_dir)
        except Refusal:
            return None

    @property
    def export_options(self) -> ExportOptions:
        return ExportOptions(**{name: getattr(self, setting.stored) for name, setting in SETTINGS.items()})


DiceySettings.__annotations__ |= {
    f"budget_{name}": (FloatProperty if total.is_bytes else IntProperty)(
        name=total.label + " (MB)" * total.is_bytes,
        description="Check fails past this. At 0 there is no limit",
        min=0,
        options=set(),
    )
    for name, total in TOTALS.items()
}


def settings_of(scene: Scene) -> DiceySettings:
    return scene.dicey


CLASSES = (DiceyBookmark, DiceyLegendRow, DiceyTagColor, DiceySettings)


def skipped_clips(scene: Scene) -> list[str]:
    """The worker's scene has no settings, so a prefab has all its clips."""
    return json.loads(settings_of(scene).skipped_clips or "[]") if hasattr(scene, "dicey") else []


def toggle_clip(scene: Scene, name: str) -> None:
    settings_of(scene).skipped_clips = json.dumps(sorted({name} ^ {*skipped_clips(scene)}))
    changes.announce()
