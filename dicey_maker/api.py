"""What scripts call. Every function raises `Refusal`, and changes nothing, when it cannot do all its work.

Functions take the objects to act on, and work in the current scene. They push no undo step.
"""

import sys
from collections.abc import Iterable
from pathlib import Path

import addon_utils
import bpy
from bpy.types import Object

from .exchange import check as checking
from .exchange import exporter, importer, steps
from .exchange.check import CheckReport
from .exchange.exporter import ExportReport
from .exchange.importer import ImportReport
from .exchange.options import ExportOptions
from .gltf.registry import NodeExtension
from .gltf.registry import register as register_extension
from .gltf.registry import unregister as unregister_extension
from .rules.refusal import Refusal
from .scene import paths, project, tagging
from .scene.outcome import Outcome

__all__ = ["NodeExtension", "Refusal", "register_extension", "unregister_extension"]

Objects = Iterable[Object]
Text = str | Iterable[str]


def enable() -> None:
    """Enable the add-on in a script that runs on Blender as a Python module."""

    def fail(error: Exception) -> None:
        raise error

    package = sys.modules[__package__]
    if not getattr(package, "__addon_enabled__", False):
        # Blender reloads a module that it did not import itself, unless that knows its own date.
        vars(package)["__time__"] = Path(package.__file__ or "").stat().st_mtime
        # Without default_set, Blender's glTF add-on would not find our hooks.
        addon_utils.enable(__package__, default_set=True, handle_error=fail)


def _text(tags: Text) -> str:
    return tags if isinstance(tags, str) else ",".join(tags)


def tags(obj: Object) -> list[str]:
    """The editor's view: author tags, then the computed dt: tags."""
    return list(tagging.editor_tags([obj], bpy.context.scene)[0])


def author_tags(obj: Object) -> list[str]:
    """The game's view: valid author tags only."""
    return list(tagging.author_tags(obj))


def kind(obj: Object) -> str:
    return tagging.kind(obj)


def tagged(tags: Text, match_all: bool = False) -> list[Object]:
    """The entities with any, or all, of the tags. No tags match everything."""
    return tagging.matching(bpy.context.scene, _text(tags), match_all)


def tag_groups() -> dict[str, int]:
    """How many entities have each tag."""
    scene = bpy.context.scene
    return tagging.census(tagging.editor_tags(scene.objects[:], scene))


def tag_add(objects: Objects, tags: Text) -> Outcome:
    return tagging.add(list(objects), _text(tags))


def tag_remove(objects: Objects, tags: Text) -> Outcome:
    return tagging.remove(list(objects), _text(tags))


def tag_from(objects: Objects, source: str) -> Outcome:
    """`source` is COLLECTION, NAME or MATERIAL."""
    return tagging.add_from(list(objects), bpy.context.scene, source)


def tag_rename(old: str, new: str) -> Outcome:
    """Rename a tag across the scene, or merge it into another."""
    return tagging.rename(bpy.context.scene, old, new)


def set_kind(objects: Objects, kind: str) -> Outcome:
    return tagging.set_kind(list(objects), kind)


def export(
    filepath: str | Path,
    *,
    target: str = "GLTF",
    scope: str = "SCENE",
    tags: Text = "",
    match_all: bool = False,
    collection: str = "",
    separate_files: bool = False,
) -> ExportReport:
    """Write a .glb or a .gltf. Giving `tags` or `collection` picks that scope."""
    if tags or collection:
        if (tags and collection) or scope not in ("SCENE", "TAGGED" if tags else "COLLECTION"):
            raise Refusal("Give one scope: tags, a collection, the selection or each root.")
        scope = "TAGGED" if tags else "COLLECTION"
    options = ExportOptions(target, scope, _text(tags), match_all, collection, separate_files)
    return steps.finish(exporter.export(paths.resolve(filepath), options))


def import_scene(filepath: str | Path) -> ImportReport:
    return importer.import_file(paths.resolve(filepath))


def check() -> CheckReport:
    return steps.finish(checking.check(project.bound_folder(bpy.context.scene)))
