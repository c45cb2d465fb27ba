"""Check, and the Select and Fix of each finding."""

from dataclasses import replace
from typing import Any

from bpy.props import EnumProperty, IntProperty
from bpy.types import Context, Operator

from ...check import fixes
from ...check.report import CheckReport, check
from ...rules.refusal import Refusal
from ...rules.wording import counted
from ...scene.edits import selection
from .. import layouts, polls
from ..progress import WithProgress
from ..reporting import Result, reports

# The latest report of each scene, by its session_uid.
latest: dict[int, CheckReport] = {}
# The scenes that may have changed since.
outdated: set[int] = set()


def outdate() -> None:
    outdated.update(latest)


class DICEY_OT_check(WithProgress, Operator):
    """List what would hurt in a game, and count draw calls, triangles, texture memory and file size"""

    bl_idname = "dicey.check"
    bl_label = "Check Scene"

    def invoke(self, context: Context, _event: object) -> Result:
        return self.execute(context)

    @reports
    def execute(self, context: Context) -> Result | str | None:
        scene_id = context.scene.session_uid

        def keep(report: CheckReport) -> str:
            latest[scene_id] = report
            outdated.discard(scene_id)
            layouts.redraw()
            return f"Found {counted(len(report.problems), 'problem')}"

        return self.run(context, check(), keep)


class _OnFinding:
    bl_options = {"INTERNAL", "UNDO"}
    poll = polls.needs(polls.object_mode)

    index: IntProperty(min=0)

    def finding(self, context: Context, among: str = "findings") -> Any:
        if self.index >= len(found := getattr(latest.get(context.scene.session_uid), among, ())):
            raise Refusal("There is no such finding. Run Check first.")
        return found[self.index]


class DICEY_OT_check_select(_OnFinding, Operator):
    """Select the objects that this is about"""

    bl_idname = "dicey.check_select"
    bl_label = "Select"

    among: EnumProperty(
        items=[(name, name, "") for name in ("findings", "heaviest_meshes", "heaviest_textures")],
        options={"SKIP_SAVE"},
    )

    @reports
    def execute(self, context: Context) -> str:
        objects = fixes.objects_of(self.finding(context, self.among))
        count = selection.replace(context.view_layer, objects)
        done = f"Selected {count:,} of {len(objects):,}"
        return f"{done}; the rest are hidden or instanced" if count < len(objects) else done


class DICEY_OT_check_fix(_OnFinding, Operator):
    """Respell the tags, or rename or renumber the objects apart"""

    bl_idname = "dicey.check_fix"
    bl_label = "Fix"

    @reports
    def execute(self, context: Context) -> None:
        fixes.fix(fixed := self.finding(context))
        report = latest[context.scene.session_uid]
        latest[context.scene.session_uid] = replace(
            report, findings=tuple(f for f in report.findings if f != fixed)
        )


CLASSES = (DICEY_OT_check, DICEY_OT_check_select, DICEY_OT_check_fix)
