"""Makes File > Export > glTF 2.0 write the same tags and extensions as our exporter."""

from typing import Any

from bpy.types import ID, Object

from ..gamedata import custom_properties, extensions, extras
from ..gltf.elements import Json
from ..rules.findings import Findings
from ..scene.storage import type_file
from ..scene.transforms import locks


def _cleaned(found: object, owner: Any, findings: Findings) -> Json:
    """Blender's exporter dumps every property into extras, with add-ons' settings and local paths."""
    if not isinstance(found, dict) or not isinstance(owner, ID):
        return found if isinstance(found, dict) else {}
    allowed = custom_properties.of(owner, findings)
    is_kept = {key: key in allowed or not (key in owner or hasattr(owner, key)) for key in found}
    return {
        key: allowed.get(key, value)
        for key, value in found.items()
        if is_kept[key] and not extras.is_ours(key)
    }


class ExportHooks:
    """Blender's glTF add-on makes one for each export, and calls these methods by name."""

    # Otherwise an exception in a hook is swallowed, and the file is written without its tags.
    is_critical = True

    def __init__(self) -> None:
        self._findings = Findings()
        self._used: set[str] = set()

    def _bodies(self, obj: Object) -> Json:
        return extensions.write([(dict(extras.properties([obj])[0]), [obj])], self._findings).get(obj, {})

    def gather_node_mesh_hook(self, choice: Any, obj: object, _settings: Json) -> None:
        if isinstance(obj, Object) and extensions.replaces_mesh(self._bodies(obj)):
            choice.export_mesh = False

    def gather_node_hook(self, node: Any, obj: object, _settings: Json) -> None:
        if not isinstance(obj, Object):
            return
        ours = {key: value for key, value in extras.properties([obj])[0] if extras.is_ours(key)}
        theirs = _cleaned(node.extras, obj, self._findings)
        node.extras = (
            extras.of_object(obj, ours, locks.is_locked(obj), self._findings, type_file.read) | theirs or None
        )
        if bodies := self._bodies(obj):
            node.extensions = (node.extensions or {}) | bodies
            self._used.update(bodies)

    def _clean(self, entry: Any, owner: object, *_: object) -> None:
        if entry and entry.extras:
            entry.extras = _cleaned(entry.extras, owner, self._findings) or None

    gather_scene_hook = gather_mesh_hook = gather_material_hook = gather_camera_hook = _clean

    def gather_gltf_extensions_hook(self, gltf: Any, settings: Json) -> None:
        gltf.extensions_used += sorted(self._used.difference(gltf.extensions_used))
        for note in self._findings.notes():
            settings["log"].warning(note, popup=True)
