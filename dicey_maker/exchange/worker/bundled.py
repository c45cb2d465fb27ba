"""Runs Blender's own glTF exporter in the worker, through its operator and hooks alone."""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy
from bpy.types import Object

from ...gltf import reading
from ...gltf.parts import Json
from ...scene import versions

_HOOKS = "dicey_worker_hooks"


def show(objects: Iterable[Object]) -> None:
    """Put the objects into the worker's scene, where nothing is hidden."""
    for block in (*bpy.data.objects, *bpy.data.collections):
        block.hide_viewport = False
    for obj in objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.update()


def export(hooks: object = None, **options: Any) -> tuple[Json, bytes]:
    """The scene as a document and its buffer. `hooks` is a glTF user extension."""
    sys.modules[_HOOKS] = module = ModuleType(_HOOKS)
    module.glTF2ExportUserExtension = lambda: hooks  # type: ignore[attr-defined]
    if _HOOKS not in bpy.context.preferences.addons:
        bpy.context.preferences.addons.new().module = _HOOKS
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "fragment.glb")
        # With a fallback image, WebP is no extension that a loader must know.
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            use_active_scene=True,
            export_current_frame=True,
            **versions.WEBP_FALLBACK,
            **options,
        )
        document, buffer = reading.read(path)
    return document, bytes(buffer)
