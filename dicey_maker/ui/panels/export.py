"""The Export panel, with Live Export and Check."""

from bpy.types import Context, Panel, UILayout, UIList

from ...check.report import CheckReport
from ...export.animation import listing
from ...rules import budgets
from ...rules.findings import Finding, Severity
from ...rules.wording import counted, listed
from ...scene.storage.settings import settings_of, skipped_clips
from .. import layouts, lists, live_timer, overview, preview_timer
from ..layouts import InSidebar, button
from ..operators import check

STATUS_ICONS = {"PENDING": "TIME", "SAVED": "CHECKMARK", "FAILED": "ERROR", "PAUSED": "PAUSE"}
_SEVERITY_ICONS = {Severity.ERROR: "CANCEL", Severity.WARNING: "ERROR", Severity.INFO: "INFO"}
_MOST_FINDINGS = 25


class DICEY_PT_export(InSidebar, Panel):
    bl_label = "Export"
    job = "EXPORT"

    def draw(self, context: Context) -> None:
        row, preview = self.layout.row(align=True), preview_timer.current()
        row.scale_y, row.alert = 1.3, bool(preview and preview.status.is_trouble)
        button(row, "dicey.preview", "Preview", "PLAY", depress=bool(preview))
        button(row, "dicey.preview_stop", "", "X")
        row = self.layout.row(align=True)
        row.scale_y = 1.3
        button(row, "dicey.export", "Export glTF…", "EXPORT")
        button(row, "dicey.import_scene", "", "IMPORT")
        form = layouts.form(self.layout)
        form.prop(settings_of(context.scene), "target")
        form.prop(settings_of(context.scene), "max_texture", text="Max Texture")
        form.prop(settings_of(context.scene), "unused_data")


def _clips(context: Context) -> list[str]:
    return overview.of(context).derived("clips", None, lambda: [clip.name for clip in listing.clips()])


class DICEY_UL_clips(UIList):
    def draw_item(
        self,
        context: Context,
        layout: UILayout,
        _data: object,
        _item: object,
        _icon: int,
        _owner: object,
        _name: str,
        index: int,
    ) -> None:
        name = _clips(context)[index]
        icon = "CHECKBOX_DEHLT" if name in skipped_clips(context.scene) else "CHECKBOX_HLT"
        layouts.ListRow(layout).name_button("dicey.clip_toggle", name, icon, name=name)

    def draw_filter(self, _context: Context, _layout: UILayout) -> None:
        """The rows stand for clips, and have no names to filter by."""


class DICEY_PT_clips(InSidebar, Panel):
    bl_label = "Clips"
    bl_parent_id = "DICEY_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        if names := _clips(context):
            lists.draw(self.layout, "DICEY_UL_clips", "clip_rows", len(names), 8)
        else:
            layouts.paragraph(self.layout, "Nothing moves yet. Each action that you key becomes a clip.")


class DICEY_PT_live_export(InSidebar, Panel):
    bl_label = ""
    bl_parent_id = "DICEY_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header(self, context: Context) -> None:
        self.layout.prop(settings_of(context.scene), "live_export")

    def draw_header_preset(self, _context: Context) -> None:
        if session := live_timer.current():
            self.layout.alert = session.status.is_trouble
            self.layout.label(
                text=f"{session.status.state.title()}  ", icon=STATUS_ICONS[session.status.state]
            )

    def draw(self, context: Context) -> None:
        layout, stored = self.layout, settings_of(context.scene)
        layout.prop(stored, "project_dir", text="", placeholder="Project folder")
        layout.prop(stored, "live_file", text="", icon="FILE")
        row = layout.row()
        row.active = stored.live_file.lower().endswith(".gltf")
        row.prop(stored, "live_separate")
        button(layout, "dicey.copy_loaders", icon="SCRIPT")
        if not (session := live_timer.current()):
            layouts.paragraph(
                layout, "Choose a folder and tick Live Export. The file then follows your edits."
            )
            return
        status = session.status
        layouts.paragraph(layout, status.message, STATUS_ICONS[status.state], alert=status.is_trouble)
        if status.state == "PAUSED":
            row = layout.row()
            row.operator_context = "EXEC_DEFAULT"
            button(row, "dicey.live_overwrite", "Overwrite")
            button(row, "dicey.import_scene", "Import", filepath=str(session.path))
        if status.notes:
            layouts.paragraph(layout, f"With {counted(len(status.notes), 'note')}. Check lists them.")


class DICEY_PT_check(InSidebar, Panel):
    bl_label = "Check"
    bl_parent_id = "DICEY_PT_export"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator("dicey.check", icon="VIEWZOOM")
        if not (report := check.latest.get(context.scene.session_uid)):
            layouts.paragraph(layout, "Find what would hurt in the game before you export.")
            return
        if is_outdated := context.scene.session_uid in check.outdated:
            layouts.paragraph(layout, "The scene has changed since. Check again.", "TIME")
        totals = layout.column()
        totals.active = not is_outdated
        _draw_totals(totals, report, settings_of(context.scene).budgets)
        if not report.findings and not is_outdated:
            layout.label(text="No problems found", icon="CHECKMARK")
        for index, finding in enumerate(report.findings[:_MOST_FINDINGS]):
            _draw_finding(layout.box(), index, finding)
        if (rest := len(report.findings) - _MOST_FINDINGS) > 0:
            layouts.paragraph(layout, f"And {rest:,} more. Fix these, then check again.")


class DICEY_PT_budgets(InSidebar, Panel):
    bl_label = "Budgets"
    bl_parent_id = "DICEY_PT_check"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        for name in budgets.TOTALS:
            column.prop(settings_of(context.scene), f"budget_{name}")


def _draw_totals(layout: UILayout, report: CheckReport, limits: dict[str, float]) -> None:
    def line(column: UILayout, label: str, amount: str) -> UILayout:
        split = column.split(factor=0.56)
        split.label(text=label, translate=False)
        right = split.row(align=True)
        right.alignment = "RIGHT"
        right.label(text=amount)
        return right

    column, over = layout.column(align=True), dict(budgets.exceeded(report, limits))
    for name, total in budgets.TOTALS.items():
        line(column, total.label, total.text(getattr(report, total.field))).alert = name in over
    header, body = layout.panel("DICEY_heaviest", default_closed=True)
    header.label(text="Heaviest")
    for among, name in (
        (("heaviest_meshes", "triangles"), ("heaviest_textures", "texture_memory")) if body else ()
    ):
        column = body.column(align=True)
        for index, heavy in enumerate(getattr(report, among)):
            row = line(column, heavy.name, budgets.TOTALS[name].text(heavy.amount))
            button(row, "dicey.check_select", "", "RESTRICT_SELECT_OFF", among=among, index=index)


def _draw_finding(box: UILayout, index: int, finding: Finding) -> None:
    is_about_objects = all(subject.id_type == "OBJECT" for subject in finding.subjects)
    layouts.paragraph(
        box, finding.message if is_about_objects else finding.note, _SEVERITY_ICONS[finding.severity]
    )
    if finding.objects:
        layouts.paragraph(box, listed(finding.objects, 2))
        row = box.row()
        button(row, "dicey.check_select", index=index)
        if finding.fixable:
            button(row, "dicey.check_fix", finding.fix, index=index)


CLASSES = (
    DICEY_PT_export,
    DICEY_UL_clips,
    DICEY_PT_clips,
    DICEY_PT_live_export,
    DICEY_PT_check,
    DICEY_PT_budgets,
)
