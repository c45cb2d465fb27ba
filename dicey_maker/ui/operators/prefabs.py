"""Saving, placing and managing prefabs."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Menu, Operator

from ...library.prefabs import about, catalog, kits, saving, stamps, updating
from ...library.prefabs.kits import KitReport
from ...rules.placement import Pose
from ...rules.wording import counted, listed, quoted
from ...scene.edits import selection
from ...scene.storage import paths, project
from ...scene.storage.option_properties import items
from ...scene.storage.project import PrefabFiles
from ...scene.storage.settings import settings_of, suggest_prefabs
from ...scene.things import instances
from .. import polls, shelf
from ..progress import WithProgress
from ..reporting import Result, hand_over, reports, reports_event, with_notes
from ..tool import viewports


def _folder(context: Context) -> Path:
    return project.folder(settings_of(context.scene).project_dir)


class _OnPrefab:
    bl_options = {"UNDO"}
    poll = polls.needs(polls.object_mode, polls.project_folder)

    name: StringProperty(
        name="Prefab", description="The prefab's name", search=suggest_prefabs, options={"SKIP_SAVE"}
    )

    def invoke(self: Operator, context: Context, _event: Event) -> Result:
        """From the search menu there is no name yet."""
        return self.execute(context) if self.name else context.window_manager.invoke_props_dialog(self)

    def files(self, context: Context) -> PrefabFiles:
        return project.prefab(_folder(context), self.name)


class DICEY_OT_prefab_save(WithProgress, Operator):
    """Save the selected objects, with all that is below them, as a prefab in the project folder"""

    bl_idname = "dicey.prefab_save"
    bl_label = "Save Selection as Prefab"
    bl_property = "name"
    poll = polls.needs(*polls.ON_SELECTION, polls.project_folder)

    name: StringProperty(
        name="Name", description="The prefab's name, which is also its file name", options={"SKIP_SAVE"}
    )
    each: BoolProperty(
        name="One Prefab per Object",
        description="Save each selected root as a prefab of its own name",
        options={"SKIP_SAVE"},
    )
    anchor: EnumProperty(
        name="Anchor",
        description="The point that placing goes by",
        items=items(about.ANCHORS),
        options={"SKIP_SAVE"},
    )
    overwrites: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    @reports_event
    def invoke(self, context: Context, event: Event) -> Result:
        if self.overwrites:
            title = f"Overwrite {self.overwrites}?"
            return context.window_manager.invoke_confirm(
                self, event, title=title, confirm_text="Overwrite", icon="WARNING"
            )
        self.name = self.name or catalog.suggested_name(selection.primary(context.view_layer))
        return context.window_manager.invoke_props_dialog(self, confirm_text="Save")

    def draw(self, _context: Context) -> None:
        row = self.layout.row()
        row.active = not self.each
        row.prop(self, "name")
        self.layout.prop(self, "each")
        self.layout.prop(self, "anchor")

    @reports
    def execute(self, context: Context) -> Result | str | None:
        folder, objects = _folder(context), selection.selected(context.view_layer)
        prefabs = (
            catalog.one_each(objects, folder) if self.each else {catalog.checked(folder, self.name): objects}
        )
        taken = listed(files.name for files in prefabs if any(path.exists() for path in files.paths))
        if self.options.is_invoke and taken and not self.overwrites:
            bpy.ops.dicey.prefab_save(
                "INVOKE_DEFAULT", name=self.name, each=self.each, anchor=self.anchor, overwrites=taken
            )
            return {"CANCELLED"}
        self._saved = listed(files.name for files in prefabs)
        return self.run(context, saving.save(prefabs, self.anchor), self._report)

    def _report(self, notes: tuple[str, ...]) -> str | None:
        shelf.refresh()
        return with_notes(self, f"Saved {self._saved}", notes)


class DICEY_OT_prefab_place(_OnPrefab, Operator):
    """Place this prefab on the floor, where the view points"""

    bl_idname = "dicey.prefab_place"
    bl_label = "Place Prefab"

    @reports
    def execute(self, context: Context) -> str | None:
        _, notes = stamps.place(self.files(context), Pose(*viewports.placing_point(context)))
        return with_notes(self, f"Placed {quoted(self.name)}", notes)


# Blender keeps no hold of an enum's texts.
_offered: list[tuple[str, str, str]] = []


def _prefab_items(_operator: Operator, context: Context) -> list[tuple[str, str, str]]:
    _offered[:] = [(name, name, "") for name in suggest_prefabs(None, context, "")]
    return _offered


class DICEY_OT_prefab_find(Operator):
    """Find a prefab by its name, and place it with the pointer"""

    bl_idname = "dicey.prefab_find"
    bl_label = "Find and Place Prefab"
    bl_property = "name"
    poll = polls.needs(polls.object_mode, polls.project_folder, polls.viewport)

    name: EnumProperty(name="Prefab", items=_prefab_items)

    def invoke(self, context: Context, _event: Event) -> Result:
        context.window_manager.invoke_search_popup(self)
        return {"CANCELLED"}

    @reports
    def execute(self, _context: Context) -> None:
        hand_over(bpy.ops.dicey.prefab_paint, "INVOKE_DEFAULT", name=self.name)


class DICEY_OT_add_kit(WithProgress, Operator):
    """Make a prefab of each model in a folder and its subfolders. Doing it again updates what has changed"""

    bl_idname = "dicey.add_kit"
    bl_label = "Add Kit"
    poll = polls.needs(polls.project_folder)
    kept_on_cancel = "The prefabs that were made stay"

    directory: StringProperty(name="Folder", description="The kit's folder", subtype="DIR_PATH")

    def invoke(self, context: Context, _event: Event) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    @reports
    def execute(self, context: Context) -> Result | str | None:
        work = kits.add(
            paths.resolve(self.directory), _folder(context), settings_of(context.scene).export_options
        )
        return self.run(context, work, self._report)

    def _report(self, report: KitReport) -> str | None:
        shelf.refresh()
        return with_notes(self, report.summary, report.notes)


class DICEY_OT_prefab_select(_OnPrefab, Operator):
    """Select the root of every instance of this prefab"""

    bl_idname = "dicey.prefab_select"
    bl_label = "Select Instances"
    poll = polls.needs(polls.object_mode)

    @reports
    def execute(self, context: Context) -> str:
        return f"Selected {counted(selection.replace(context.view_layer, instances.roots_of(self.name)), 'instance')}"


class DICEY_OT_prefab_update(_OnPrefab, Operator):
    """Bring the prefab's changes to every instance. What you changed on an instance stays"""

    bl_idname = "dicey.prefab_update"
    bl_label = "Update Instances"

    @reports
    def execute(self, context: Context) -> str:
        return updating.update(self.files(context)).message("Updated {}")


class DICEY_OT_prefab_rename(_OnPrefab, Operator):
    """Rename the prefab's files, and the record on its instances in this file"""

    bl_idname = "dicey.prefab_rename"
    bl_label = "Rename Prefab"
    bl_property = "new_name"

    new_name: StringProperty(name="New Name", description="The prefab's new name")

    def invoke(self, context: Context, _event: Event) -> Result:
        self.new_name = self.name
        return context.window_manager.invoke_props_dialog(self, confirm_text="Rename")

    @reports
    def execute(self, context: Context) -> str:
        count = catalog.rename(_folder(context), self.name, self.new_name)
        shelf.refresh()
        return f"Renamed the prefab and {counted(count, 'instance')}"


class DICEY_OT_prefab_delete(_OnPrefab, Operator):
    """Take the prefab out of the project folder. Its instances stay"""

    bl_idname = "dicey.prefab_delete"
    bl_label = "Delete Prefab"
    bl_options = set[str]()

    def invoke(self, context: Context, _event: Event) -> Result:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Delete")

    @reports
    def execute(self, context: Context) -> str:
        folder = catalog.delete(_folder(context), self.name)
        shelf.refresh()
        return f"Moved the prefab's files to {folder}"


class DICEY_OT_prefab_menu(Operator):
    """Select, update, rename or delete"""

    bl_idname = "dicey.prefab_menu"
    bl_label = "Prefab Menu"
    bl_options = {"INTERNAL"}

    name: StringProperty()

    def invoke(self, context: Context, _event: Event) -> Result:
        name = self.name

        def draw(menu: Menu, _context: Context) -> None:
            shelf.draw_menu(menu.layout, name)

        context.window_manager.popup_menu(draw, title=name)
        return {"FINISHED"}


class DICEY_OT_prefab_assets(WithProgress, Operator):
    """Show the project's prefabs on the asset shelf and in the Asset Browser. Old ones get their pictures"""

    bl_idname = "dicey.prefab_assets"
    bl_label = "Show Prefabs on the Shelf"
    poll = polls.needs(polls.project_folder)

    def invoke(self, context: Context, _event: Event) -> Result:
        return self.execute(context)

    @reports
    def execute(self, context: Context) -> Result | str | None:
        if context.area and context.area.type == "VIEW_3D":
            context.window_manager.dicey.job = "BUILD"
            if not context.space_data.is_property_readonly("show_region_asset_shelf"):
                context.space_data.show_region_asset_shelf = True
        return self.run(context, catalog.add_pictures(_folder(context)), self._report)

    def _report(self, _nothing: None) -> str:
        shelf.refresh()
        return "The shelf and the Asset Browser list the prefabs"


CLASSES = (
    DICEY_OT_prefab_save,
    DICEY_OT_prefab_place,
    DICEY_OT_prefab_find,
    DICEY_OT_add_kit,
    DICEY_OT_prefab_select,
    DICEY_OT_prefab_update,
    DICEY_OT_prefab_rename,
    DICEY_OT_prefab_delete,
    DICEY_OT_prefab_menu,
    DICEY_OT_prefab_assets,
)
