"""`scene.dicey`, which is saved with the file, and `window_manager.dicey`, which is not."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ..rules import tags
from ..scene import selection, tagging, versions
from . import choices, live_timer, tag_field


def _rebind(_settings: PropertyGroup, _context: Context) -> None:
    live_timer.wake()


def _kind(_session: PropertyGroup) -> int:
    primary = selection.primary(bpy.context.view_layer)
    return tags.KINDS.index(tagging.kind(primary) if primary else tags.DEFAULT_KIND)


def _set_kind(_session: PropertyGroup, number: int) -> None:
    bpy.ops.dicey.set_kind("EXEC_DEFAULT", True, kind=tags.KINDS[number])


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
        name="File", description="The file that Live Export writes: a .gltf or a .glb", default="scene.gltf", update=_rebind
    )
    live_separate: BoolProperty(
        name="Separate Files",
        description="Put a .gltf's geometry and textures beside it. Maker opens only embedded files",
        options=set(),
        update=_rebind,
    )
    target: EnumProperty(name="Target", description="The engine that loads the file", items=choices.TARGETS, options=set(), update=_rebind)
    tag_filter: StringProperty(name="Tag Filter", description="The tags to look for, separated by commas")
    tag_match: EnumProperty(
        name="Match",
        items=[("ANY", "Any", "Match objects with any of the tags"), ("ALL", "All", "Match objects with all of the tags")],
        options=set(),
    )

    @property
    def match_all(self) -> bool:
        return self.tag_match == "ALL"


class DiceyRow(PropertyGroup):
    """Stands for one row of a list whose content is worked out in Python."""


class DiceySession(PropertyGroup):
    tag_entry: tag_field.declare()
    kind: EnumProperty(name="Kind", description="What the selected objects are in the game", items=choices.KINDS, get=_kind, set=_set_kind)
    tag_rows: CollectionProperty(type=DiceyRow)
    no_row: IntProperty(name="Row", get=lambda _: -1, set=lambda _, __: None)


def fit_rows(rows: bpy.types.bpy_prop_collection, count: int) -> None:
    """Give a list this many rows to scroll through."""
    if (have := len(rows)) > count:
        rows.clear()
        have = 0
    for _ in range(count - have):
        rows.add()


CLASSES = (DiceySettings, DiceyRow, DiceySession)
