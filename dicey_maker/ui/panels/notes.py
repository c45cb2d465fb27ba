"""The notes of the last action, which stay until the next."""

from bpy.types import Context, Panel

from .. import layouts
from ..layouts import InSidebar
from ..reporting import latest_notes

_MOST = 12


class DICEY_PT_notes(InSidebar, Panel):
    bl_label = "Notes"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return bool(latest_notes)

    def draw(self, _context: Context) -> None:
        summary, *notes = latest_notes
        layouts.paragraph(self.layout, summary)
        for note in notes[:_MOST]:
            layouts.paragraph(self.layout, note, "INFO")
        if len(notes) > _MOST:
            layouts.paragraph(self.layout, f"And {len(notes) - _MOST:,} more.")


CLASSES = (DICEY_PT_notes,)
