"""Runs Blender's own glTF exporter in the worker, through its operator and hooks alone."""

import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

import bpy
from bpy.types import Mesh

from ...gltf import reading
from ...gltf.elements import Json
from ...scene.data import shading
from ...scene.quirks import versions

_HOOKS = "dicey_worker_hooks"


def ensure_uvs(mesh: Mesh) -> None:
    """With no UV map at all, Blender's exporter would give a texture the invalid UV set -1."""
    if not mesh.uv_layers:
        mesh.attributes.new("UVMap", "FLOAT2", "CORNER")
        mesh.uv_layers.active_index, mesh.uv_layers[0].active_render = 0, True


def export(hooks: object = None, **options: Any) -> tuple[Json, bytes]:
    """The scene as a document and its buffer. `hooks` is a glTF user extension."""
    if versions.FAILS_ON_MISSING_GROUPS:
        _drop_missing_groups()
    _settle_outputs()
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


def _drop_missing_groups() -> None:
    """A node group from a library that is gone shades nothing."""
    for tree in filter(None, (*map(versions.node_tree, bpy.data.materials), *bpy.data.node_groups)):
        for node in [node for node in tree.nodes if node.type == "GROUP"]:
            if not node.node_tree or not node.node_tree.nodes:
                tree.nodes.remove(node)


def _settle_outputs() -> None:
    """Blender's exporter can miss an output that is for one renderer, so each material keeps one, for all."""
    for tree in filter(None, map(versions.node_tree, bpy.data.materials)):
        if output := shading.output_node(tree):
            for other in [node for node in tree.nodes if node.type == output.type and node != output]:
                tree.nodes.remove(other)
            output.target = "ALL"
