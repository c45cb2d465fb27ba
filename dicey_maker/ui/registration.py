"""Everything that the add-on adds to Blender, in order. Each step leaves its reverse on the stack."""

from contextlib import ExitStack

import bpy
from bpy.props import PointerProperty

from ..gamedata import extensions
from ..scene.storage import settings, stored, trash_records
from . import fields, handlers, lists, prefab_palette, preferences, session, shelf, tag_field
from .operators import (
    behavior_types,
    behaviors,
    building,
    check,
    files,
    group_edit,
    hierarchy,
    physics,
    prefabs,
    preview,
    selection,
    tags,
)
from .panels import build, editing, export, gameplay, inspector, jobs, menu, notes
from .panels import hierarchy as hierarchy_panel
from .panels import tags as tags_panel
from .tool import (
    bookmarks,
    draw_zone,
    gizmo,
    overlays,
    painting,
    pick_parent,
    pick_reference,
    select,
    toolbar,
    transform,
)

_MODULES = (
    *(settings, lists, session, preferences, tag_field, fields),
    *(
        tags,
        selection,
        group_edit,
        hierarchy,
        building,
        prefabs,
        behaviors,
        behavior_types,
        physics,
        files,
        check,
        preview,
    ),
    *(select, transform, bookmarks, pick_parent, pick_reference, draw_zone, painting, gizmo),
    # The sidebar shows panels in this order. In each job, the one whose height follows the selection comes last.
    *(jobs, tags_panel, editing, hierarchy_panel, inspector, build, gameplay, export, notes, shelf, menu),
)
_POINTERS = (
    (bpy.types.Scene, "dicey", settings.DiceySettings),
    (bpy.types.Scene, "dicey_fields", fields.DiceyFields),
    (bpy.types.WindowManager, "dicey", session.DiceySession),
)
_MENU_ITEMS = (
    ("TOPBAR_MT_file_export", files.export_menu_item),
    ("TOPBAR_MT_file_import", files.import_menu_item),
    ("VIEW3D_MT_object", menu.object_menu_item),
)


def register(undo: ExitStack) -> None:
    for part in (stored, trash_records, extensions):
        part.register()
        undo.callback(part.unregister)
    for module in _MODULES:
        for cls in module.CLASSES:
            bpy.utils.register_class(cls)
            undo.callback(bpy.utils.unregister_class, cls)
    for owner, name, group in _POINTERS:
        setattr(owner, name, PointerProperty(type=group))
        undo.callback(delattr, owner, name)
    bpy.types.Material.dicey_base_color = inspector.declare_base_color()
    undo.callback(delattr, bpy.types.Material, "dicey_base_color")
    for name, item in _MENU_ITEMS:
        getattr(bpy.types, name).append(item)
        undo.callback(getattr(bpy.types, name).remove, item)
    undo.callback(prefab_palette.close)
    toolbar.register(undo)
    overlays.register(undo)
    handlers.register(undo)
