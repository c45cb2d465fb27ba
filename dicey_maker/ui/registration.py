"""Everything that the add-on adds to Blender, in order. Each step leaves its reverse on the stack."""

from contextlib import ExitStack

import bpy
from bpy.props import PointerProperty

from ..exchange import extensions
from ..scene import stored, trash_records
from . import handlers, settings
from .operators import check, files
from .operators import tags as tag_operators
from .panels import export as export_panel
from .panels import tags as tags_panel

_CLASSES = (
    *settings.CLASSES,
    *tag_operators.CLASSES,
    *files.CLASSES,
    *check.CLASSES,
    *tags_panel.CLASSES,
    *export_panel.CLASSES,
)
_POINTERS = ((bpy.types.Scene, settings.DiceySettings), (bpy.types.WindowManager, settings.DiceySession))
_MENU_ITEMS = (("TOPBAR_MT_file_export", files.export_menu_item), ("TOPBAR_MT_file_import", files.import_menu_item))


def register(undo: ExitStack) -> None:
    for module in (stored, trash_records, extensions):
        module.register()
        undo.callback(module.unregister)
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
        undo.callback(bpy.utils.unregister_class, cls)
    for owner, group in _POINTERS:
        owner.dicey = PointerProperty(type=group)
        undo.callback(delattr, owner, "dicey")
    for name, item in _MENU_ITEMS:
        getattr(bpy.types, name).append(item)
        undo.callback(getattr(bpy.types, name).remove, item)
    handlers.register(undo)
