"""Makes this file's records follow a prefab that was renamed."""

import bpy

from ...rules.maps import PREFAB_FIELDS
from ...scene.storage import project, stored
from ...scene.storage.project import PrefabFiles
from ...scene.storage.settings import settings_of

# Undo takes the records back, but not the files, so these are followed again after each.
_since_loading: list[tuple[PrefabFiles, str]] = []


def follow(old: PrefabFiles, new_name: str) -> int:
    """Gives how many instances that changed."""
    _since_loading.append((old, new_name))
    return _rewrite(old.name, new_name)


def follow_again() -> None:
    if not _since_loading or not (folder := settings_of(bpy.context.scene).project_folder):
        return
    present = project.prefab_names(folder)
    for old, new_name in _since_loading:
        if old.project_dir == folder and old.name not in present:
            _rewrite(old.name, new_name)


def forget() -> None:
    _since_loading.clear()


def _rewrite(old_name: str, new_name: str) -> int:
    for scene in bpy.data.scenes:
        for row in () if scene.library else settings_of(scene).legend:
            for name in PREFAB_FIELDS:
                if getattr(row, name) == old_name:
                    setattr(row, name, new_name)
    objects = [obj for obj in bpy.data.objects if not obj.library]
    sources = stored.read_all(objects, stored.PREFAB)
    edits = [(obj, new_name) for obj, source in zip(objects, sources) if source == old_name]
    stored.write_all(edits, stored.PREFAB)
    return len(edits)
