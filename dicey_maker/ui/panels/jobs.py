"""The switch between the jobs' panels."""

from bpy.types import Context, Panel

from ..layouts import InSidebar


class DICEY_PT_jobs(InSidebar, Panel):
    bl_label = "Job"
    bl_options = {"HIDE_HEADER"}

    def draw(self, context: Context) -> None:
        self.layout.row().prop(context.window_manager.dicey, "job", expand=True)


CLASSES = (DICEY_PT_jobs,)
