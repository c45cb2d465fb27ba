"""Export and import."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, FileHandler, Menu, Operator, OperatorFileListElement

from ...export import exporter
from ...export.exporter import ExportReport
from ...gltf.containers import SUFFIXES
from ...gltf.options import SCOPES, SETTINGS, ExportOptions, chosen_in
from ...importing import importer
from ...library import loaders
from ...rules.wording import counted
from ...scene.data import datablocks
from ...scene.edits import selection
from ...scene.storage import paths, project
from ...scene.storage.option_properties import items, with_export_settings
from ...scene.storage.settings import settings_of, toggle_clip
from .. import layouts, live_timer, polls
from ..progress import WithProgress
from ..reporting import Result, reports, with_notes
from .mixins import PicksFile


class _PicksGltf(PicksFile):
    filter_glob: StringProperty(default="*.glb;*.gltf", options={"HIDDEN"})


@with_export_settings()
class DICEY_OT_export(_PicksGltf, WithProgress, Operator):
    """Write game-ready glTF, with tags and extensions"""

    bl_idname = "dicey.export"
    bl_label = "Export glTF"

    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    container: EnumProperty(
        name="Format",
        description="In the file browser, this sets the name's ending. The ending is what counts",
        items=[
            (".glb", "Binary (.glb)", "One compact file"),
            (".gltf", "Text (.gltf)", "JSON, with everything embedded"),
        ],
    )
    scope: EnumProperty(name="Scope", description="What to export", items=items(SCOPES))
    each_root: BoolProperty(
        name="One File per Root",
        description="Write each root in the scope with its children, into a folder of this name",
    )
    at_origin: BoolProperty(name="At the Origin", description="Put each file's root at the origin")
    collection: StringProperty(
        name="Collection", description="Export only this collection", options={"SKIP_SAVE"}
    )

    _shown = SUFFIXES[0]

    def invoke(self, context: Context, event: Event) -> Result:
        self.filepath = self.filepath or str(Path(bpy.data.filepath or "untitled").with_suffix(".glb"))
        stored = chosen_in(settings_of(context.scene).export_options)
        for name in stored.keys() - {"separate_files"}:
            setattr(self, name, stored[name])
        self._shown = self.container
        self.check(context)
        return PicksFile.invoke(self, context, event)

    def check(self, _context: Context) -> bool:
        """Keeps the file browser's name and the format in step, whichever of them the artist changed."""
        path, before = Path(self.filepath), self.filepath
        if path.suffix.lower() not in SUFFIXES:
            self.filepath += self.container
        elif self.container != self._shown:
            self.filepath = str(path.with_suffix(self.container))
        self.container = self._shown = Path(self.filepath).suffix.lower() or self.container
        return self.filepath != before

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        # As a collection's exporter, the scope is that collection and the path is typed.
        if context.space_data.type == "FILE_BROWSER":
            layout.prop(self, "scope")
            layout.prop(self, "container")
        column = layout.column(align=True)
        column.prop(self, "each_root")
        row = column.row()
        row.active = self.each_root or self.scope == "EACH_ROOT"
        row.prop(self, "at_origin")
        for name in SETTINGS:
            row = layout.row()
            row.active = name != "separate_files" or self.filepath.lower().endswith(".gltf")
            row.prop(self, name)

    @reports
    def execute(self, context: Context) -> Result | str | None:
        settings = settings_of(context.scene)
        options = ExportOptions(
            **chosen_in(self),
            scope="COLLECTION" if self.collection else self.scope,
            each_root=self.each_root,
            at_origin=self.at_origin and (self.each_root or self.scope == "EACH_ROOT"),
            tags=settings.tag_filter,
            match_all=settings.match_all,
            collection=self.collection or context.view_layer.active_layer_collection.collection.name,
        )
        return self.run(context, exporter.export(paths.resolve(self.filepath), options), self._report)

    def _report(self, report: ExportReport) -> str | None:
        if session := live_timer.current():
            session.adopt(report.paths[-1])
        return with_notes(self, report.summary, report.notes)


class DICEY_OT_import_scene(_PicksGltf, Operator):
    """Bring a glTF file into a new collection, with its tags, locks, behaviors, zones and lights"""

    bl_idname = "dicey.import_scene"
    bl_label = "Import glTF"
    bl_options = {"UNDO"}
    poll = polls.needs(polls.object_mode)

    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})

    @reports
    def execute(self, context: Context) -> str | None:
        path = paths.resolve(self.filepath)
        chosen = [path.with_name(file.name) for file in self.files if file.name] or [path]
        with datablocks.all_or_nothing():
            done = [importer.import_file(each) for each in chosen]
        count = selection.replace(context.view_layer, [obj for report in done for obj in report.objects])
        return with_notes(
            self, f"Imported {counted(count, 'object')}", [note for report in done for note in report.notes]
        )


class DICEY_FH_gltf(FileHandler):
    """Lists the exporter among a collection's exporters."""

    bl_label = "Dicey glTF"
    bl_export_operator = "dicey.export"
    bl_file_extensions = ";".join(SUFFIXES)


class DICEY_OT_live_overwrite(Operator):
    """Rename the file that is in the way to a backup, and carry on with Live Export"""

    bl_idname = "dicey.live_overwrite"
    bl_label = "Overwrite with a Backup"
    poll = polls.needs(lambda _: None if live_timer.current() else "Turn on Live Export first")

    @reports
    def execute(self, _context: Context) -> str | None:
        session = live_timer.current()
        backups = session.overwrite() if session else []
        layouts.redraw()
        return f"The other file is now {backups[-1].name}" if backups else None


class DICEY_OT_clip_toggle(Operator):
    """Export this clip, or leave it out"""

    bl_idname = "dicey.clip_toggle"
    bl_label = "Export Clip"
    bl_options = {"INTERNAL", "UNDO"}

    name: StringProperty()

    @reports
    def execute(self, context: Context) -> None:
        toggle_clip(context.scene, self.name)


def export_menu_item(menu: Menu, _context: Context) -> None:
    menu.layout.operator("dicey.export", text="Dicey glTF (.glb/.gltf)")


def import_menu_item(menu: Menu, _context: Context) -> None:
    menu.layout.operator("dicey.import_scene", text="Dicey glTF (.glb/.gltf)")


class DICEY_OT_copy_loaders(Operator):
    """Copy the module for three.js and the import script for Godot into the project folder"""

    bl_idname = "dicey.copy_loaders"
    bl_label = "Copy Loaders to Project"
    poll = polls.needs(polls.project_folder)

    @reports
    def execute(self, context: Context) -> str:
        copies = loaders.copy_to(project.folder(settings_of(context.scene).project_dir))
        return f"Copied {', '.join(path.name for path in copies)} to {copies[0].parent}"


CLASSES = (
    DICEY_OT_copy_loaders,
    DICEY_OT_export,
    DICEY_OT_import_scene,
    DICEY_FH_gltf,
    DICEY_OT_live_overwrite,
    DICEY_OT_clip_toggle,
)
