"""Writes a prefab's collection as a .blend that the asset shelf and the Asset Browser list."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection
from numpy.typing import NDArray

from ...library.prefabs import catalog
from ...scene.quirks import versions


def write(collection: Collection, picture: NDArray[np.uint8] | None, catalog_path: str = "") -> bytes:
    """The picture's rows are from the bottom up. This may end the worker's scene."""
    collection.asset_mark()
    collection.asset_data.description = "A Dicey Maker prefab"
    if catalog_path:
        collection.asset_data.catalog_id = catalog.catalog_id(catalog_path)
    _set_preview(collection, picture)
    with tempfile.TemporaryDirectory() as folder:
        path, name = Path(folder, "prefab.blend"), collection.name
        bpy.data.libraries.write(str(path), {collection}, compress=True)
        if not versions.WRITES_PREVIEWS:
            _save_whole(path, name, picture)
        return path.read_bytes()


def _set_preview(collection: Collection, picture: NDArray[np.uint8] | None) -> None:
    if picture is not None:
        preview = collection.preview_ensure()
        preview.image_size = picture.shape[1::-1]
        preview.image_pixels.foreach_set(picture.view(np.intc).ravel())


def _save_whole(path: Path, name: str, picture: NDArray[np.uint8] | None) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    _set_preview(collection := bpy.data.collections[name], picture)
    collection.use_fake_user = True
    # The file browser of one workspace has the user's home folder.
    window = bpy.context.window_manager.windows[0]
    bpy.data.batch_remove({*bpy.data.workspaces, *bpy.data.screens} - {window.workspace, window.screen})
    bpy.ops.wm.save_mainfile(compress=True)
