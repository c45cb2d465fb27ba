"""Encodes images as WebP, and looks at what that did to them."""

import tempfile
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image
from numpy.typing import NDArray

from ...export.optimize.textures import LOSSLESS, Order
from ...gltf.elements import Blob
from ...rules.steps import Progress, Steps
from ...scene.data import images
from ..messages import Result
from . import stage

# An image that takes fewer bits a texel than this is flat colors or gradients, whose edges would bleed.
_LEAST_BITS = 0.5


def run(orders: list[Order]) -> Steps[list[Result]]:
    results = []
    for order in orders:
        yield Progress("", len(results) / len(orders))
        with tempfile.TemporaryDirectory() as folder:
            results.append(Result(_smallest(order, Path(folder))))
            bpy.data.batch_remove(bpy.data.images)
    return results


def _smallest(order: Order, folder: Path) -> Blob | None:
    """None where a JPEG is smaller than any WebP that is good enough, or the image cannot be read."""
    (quality, tolerance, shows_clear), source = order.demand, order.image.data
    if not (pixels := stage.decoded(source)).size:
        return None
    is_shown = _keep_colors(pixels[..., 3], shows_clear)
    image = bpy.data.images.new(
        "WebP", *pixels.shape[1::-1], alpha=bool(pixels[..., 3].min() < 1), is_data=True
    )
    image.file_format = "WEBP"
    image.pixels.foreach_set(pixels.ravel())
    is_jpeg = images.mime_type(bytes(source[:8])) == "image/jpeg"
    if quality < LOSSLESS and (is_jpeg or len(source) * 8 > _LEAST_BITS * is_shown.size):
        data = _encoded(image, quality, folder)
        errors = (stage.decoded(data) - pixels)[is_shown]
        if np.sqrt(
            np.einsum("ij,ij->j", errors, errors).max() / max(len(errors), 1)
        ) * 255 <= tolerance and len(data) < len(source):
            return Blob(data)
    return None if is_jpeg else Blob(_encoded(image, LOSSLESS, folder))


def _keep_colors(alpha: NDArray[np.float32], shows_clear: bool) -> NDArray[np.bool_]:
    """The encoder drops a clear texel's color. Those that can be seen, if only by filtering, get the least alpha."""
    is_shown = (alpha > 0) | shows_clear
    for axis in () if is_shown.all() else (0, 1):
        is_shown = is_shown | np.roll(is_shown, 1, axis) | np.roll(is_shown, -1, axis)
    np.maximum(alpha, is_shown / np.float32(255), out=alpha)
    return is_shown


def _encoded(image: Image, quality: int, folder: Path) -> bytes:
    image.save(filepath=str(path := folder / "image.webp"), quality=quality)
    return path.read_bytes()
