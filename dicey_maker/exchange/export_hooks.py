"""Makes File > Export > glTF 2.0 write the same tags and extensions as our exporter."""

from typing import Any

from bpy.types import Object

from ..gltf.parts import Json
from ..scene import locks, stored
from . import extensions, extras
from .notes import Notes


def without_our_settings(found: object) -> Json:
    """Blender's exporter dumps registered properties into extras, and ours hold local paths."""
    items = found.items() if isinstance(found, dict) else ()
    return {key: value for key, value in items if key not in stored.SETTINGS}


class ExportHooks:
    """Blender's glTF add-on makes one for each export, and calls these methods by name."""

    # Otherwise an exception in a hook is swallowed, and the file is written without its tags.
    is_critical = True

    def __init__(self) -> None:
        self._notes = Notes()
        self._used: set[str] = set()

    def _bodies(self, obj: Object) -> Json:
        return extensions.write([(dict(extras.properties([obj])[0]), [obj])], self._notes).get(obj, {})

    def gather_node_mesh_hook(self, choice: Any, obj: object, _settings: Json) -> None:
        if isinstance(obj, Object) and extensions.replaces_mesh(self._bodies(obj)):
            choice.export_mesh = False

    def gather_node_hook(self, node: Any, obj: object, _settings: Json) -> None:
        if not isinstance(obj, Object):
            return
        ours = {key: value for key, value in extras.properties([obj])[0] if extras.is_ours(key)}
        theirs = {k: v for k, v in without_our_settings(node.extras).items() if not extras.is_ours(k)}
        node.extras = extras.of_object(obj, ours, locks.is_locked(obj), self._notes) | theirs or None
        if bodies := self._bodies(obj):
            node.extensions = (node.extensions or {}) | bodies
            self._used.update(bodies)

    def gather_scene_hook(self, scene: Any, _source: object, _settings: Json) -> None:
        scene.extras = without_our_settings(scene.extras) or None

    def gather_gltf_extensions_hook(self, gltf: Any, settings: Json) -> None:
        gltf.extensions_used += sorted(self._used.difference(gltf.extensions_used))
        for note in self._notes:
            settings["log"].warning(note, popup=True)
