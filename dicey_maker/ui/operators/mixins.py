"""What several operators have in common."""

from bpy.props import StringProperty
from bpy.types import Context, Event, Operator

from ...scene.quirks import versions
from .. import polls
from ..reporting import UNDOABLE, Result


class OnSelection:
    """One undo step, on the selected objects."""

    bl_options = UNDOABLE
    poll = polls.needs(*polls.ON_SELECTION)


class PicksFile:
    """From the interface, the file browser asks for the path."""

    filepath: StringProperty(
        name="File", description="The file's path", subtype="FILE_PATH", options=versions.RELATIVE_PATH
    )

    def invoke(self: Operator, context: Context, _event: Event) -> Result:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}
