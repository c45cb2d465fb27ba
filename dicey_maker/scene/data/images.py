"""The bytes behind an image."""

import re
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Image
from numpy.typing import NDArray

from ..storage.paths import date, in_blend

_SIGNATURES = {b"\x89PNG\r\n\x1a\n": "image/png", b"\xff\xd8\xff": "image/jpeg"}


# By session_uid: what told the file's version, and the answer.
_opacity: dict[int, tuple[object, bool]] = {}


def paths(image: Image) -> list[Path]:
    """The files of an image that is not packed: one, or one for each UDIM tile."""
    if image.packed_file or image.source == "GENERATED":
        return []
    path = str(in_blend(image.filepath, image.library))
    if image.source == "TILED":
        tiles = {
            tile.number: f"u{(tile.number - 1) % 10 + 1}_v{(tile.number - 1001) // 10 + 1}"
            for tile in image.tiles
        }
        return [
            Path(path.replace("<UDIM>", str(number)).replace("<UVTILE>", name))
            for number, name in tiles.items()
        ]
    return [Path(path)]


def is_missing(image: Image) -> bool:
    return not image.is_dirty and not all(path.is_file() for path in paths(image))


def saved_bytes(image: Image) -> list[bytes]:
    """What the image's packed or outside files hold, less those that are missing."""
    if image.packed_file:
        return [packed.packed_file.data for packed in image.packed_files]
    return [path.read_bytes() for path in paths(image) if path.is_file()]


def packed(name: str, data: bytes) -> Image:
    """A new image from a file's bytes."""
    image = bpy.data.images.new(name, 1, 1, alpha=True, float_buffer=data.startswith(b"#?RADIANCE"))
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    return image


def mime_type(data: bytes) -> str | None:
    """The type, if it is one that every glTF loader reads."""
    return next((mime for signature, mime in _SIGNATURES.items() if data.startswith(signature)), None)


def pixels(image: Image) -> NDArray[np.float32]:
    """The pixels as they are in memory, unsaved paint included, as rows of columns of channels."""
    width, height = image.size
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    return values


def repaint(image: Image, values: NDArray[np.float32]) -> None:
    """Give back what `pixels` took."""
    height, width, _ = values.shape
    if not image.size[0]:
        image.source = "GENERATED"
    if image.size[:] != (width, height):
        image.scale(width, height)
    image.pixels.foreach_set(values.ravel())


def title(image: Image) -> str:
    """The image's name without a folder or a file ending, so that no local path gets into the export."""
    return re.sub(r"^.*[/\\]|\.(png|jpe?g)(\.\d{3,})?$", "", image.name, flags=re.IGNORECASE)


def darkens_where_clear(image: Image) -> bool:
    """Whether the image has transparent pixels, and lets them change its color."""
    is_coupled = image.alpha_mode in ("STRAIGHT", "PREMUL") and not image.colorspace_settings.is_data
    return is_coupled and not is_opaque(image)


def is_opaque(image: Image) -> bool:
    """Looking at the pixels is slow, so the answer for a file is kept for as long as that stays the same."""
    if image.alpha_mode == "NONE":
        return True
    if image.source != "FILE" or image.is_dirty:
        return _is_opaque(image)
    version = image.packed_file.size if image.packed_file else tuple(date(paths(image)[0]) or ())
    if _opacity.get(image.session_uid, (None,))[0] != version:
        head = saved_bytes(image)[0]
        has_no_alpha = mime_type(head) == "image/jpeg" or (
            mime_type(head) and head[25] in (0, 2) and b"tRNS" not in head[:4096]
        )
        _opacity[image.session_uid] = (version, bool(has_no_alpha) or _is_opaque(image))
    return _opacity[image.session_uid][1]


def _is_opaque(image: Image) -> bool:
    return image.channels < 4 or bool(pixels(image)[..., 3].min(initial=1) > 0.998)
