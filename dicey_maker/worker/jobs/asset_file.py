"""Writes a prefab's collection as a .blend that the asset shelf and the Asset Browser list."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection
from numpy.typing import NDArray

from ...library.prefabs import catalog


def write(collection: Collection, picture: NDArray[np.uint8] | None, catalogue: str = "") -> bytes:
    """The picture's rows are from the bottom up."""
    collection.asset_mark()
    collection.asset_data.description = "A Dicey Maker prefab"
    if catalogue:
        collection.asset_data.catalog_id = catalog.catalogue_id(catalogue)
    if picture is not None:
        preview = collection.preview_ensure()
        preview.image_size = picture.shape[1::-1]
        preview.image_pixels.foreach_set(picture.view(np.intc).ravel())
        preview.icon_size = (icon := picture[::4, ::4].copy()).shape[1::-1]
        preview.icon_pixels.foreach_set(icon.view(np.intc).ravel())
    with tempfile.TemporaryDirectory() as folder:
        bpy.data.libraries.write(str(path := Path(folder, "prefab.blend")), {collection}, compress=True)
        return path.read_bytes()
