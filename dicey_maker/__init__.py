"""Dicey Maker: tag, lay out and export game scenes.

Nothing is imported until it is needed, so that `rules` and `gltf` also work where there is no Blender.
"""

from contextlib import ExitStack
from typing import Any

_registered = ExitStack()


def register() -> None:
    """If any step fails, those before it are undone."""
    import bpy

    from . import cli
    from .ui import registration

    with ExitStack() as undo:
        registration.register(undo)
        undo.callback(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("dicey", cli.main))
        _registered.push(undo.pop_all())


def unregister() -> None:
    _registered.close()


def __getattr__(name: str) -> Any:
    """The hooks that Blender's glTF add-on looks for on every enabled add-on."""
    if name == "glTF2ExportUserExtension":
        from .export.hooks import ExportHooks

        return ExportHooks
    if name == "glTF2ImportUserExtension":
        from .importing.import_hooks import ImportHooks

        return ImportHooks
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
