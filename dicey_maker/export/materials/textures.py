"""Gives each slot the first that is exact of: a constant, an image as it is, a bake of images, a surface bake."""

import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bpy.types import Image

from ...gltf import image_sizes
from ...gltf.elements import Blob, Element, Json, digest_of, present
from ...rules.shading import values
from ...rules.shading.values import CHANNEL, IMAGE, ONE, Reads, Value, Varying
from ...scene.data import images
from ..cache.memory import Cache
from .slots import Slot
from .sources import IDENTITY, Mapping

_WRAPS = {"REPEAT": None, "EXTEND": 33071, "CLIP": 33071, "MIRROR": 33648}
NEAREST = {"magFilter": 9728, "minFilter": 9984}
_LINEAR = {"magFilter": 9729, "minFilter": 9987}
_GRAY_PNGS = (0, 4)


class Bake(NamedTuple):
    """Without a `size`, it is baked on the surface. One that `is_open` may pass 1, and is scaled to fit."""

    rgb: Value
    alpha: Value
    size: tuple[int, int] | None
    is_color: bool = False
    is_open: bool = False
    # Whether `rgb` is a direction, to be baked in tangent space.
    is_normal: bool = False
    # Whether its one image's file has these very values, in too many texels. That needs no Cycles.
    is_stored: bool = False


class Baked(NamedTuple):
    """`image` is None where all texels are alike. The texels times `peak` are the values."""

    image: Blob | None
    mean: tuple[float, ...]
    peak: float = 1
    is_cutout: bool = False


class Lookup(NamedTuple):
    """A texture and how it is mapped. Without a mapping, it lies in the UV set that was made for baking."""

    image: Element
    mapping: Mapping | None
    is_nearest: bool = False

    def reference(self, uv_set: int) -> Json:
        wrap = _WRAPS[self.mapping.extension if self.mapping else "EXTEND"]
        sampler = Element(
            "samplers", present(**(NEAREST if self.is_nearest else _LINEAR), wrapS=wrap, wrapT=wrap)
        )
        found = present(
            index=Element("textures", {"sampler": sampler, "source": self.image}), texCoord=uv_set or None
        )
        if self.mapping and self.mapping.transform != IDENTITY:
            x, y, rotation, *scale = self.mapping.transform
            found["extensions"] = {
                "KHR_texture_transform": {"offset": [x, y], "rotation": rotation, "scale": scale}
            }
        return found


class ImageFiles:
    """The artist's images that can go into a file as they are. It must not outlive an export."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._known: dict[Image, Element | None] = {}

    def of(self, image: Image) -> Element | None:
        if image not in self._known:
            self._known[image] = self._read(image)
        return self._known[image]

    def _read(self, image: Image) -> Element | None:
        data = b"" if image.source != "FILE" or image.is_dirty else next(iter(images.saved_bytes(image)), b"")
        if not (mime_type := images.mime_type(data)):
            return None
        digest = self._cache.get(
            ("digest", image.session_uid, len(data), zlib.crc32(data)), lambda: digest_of(data)
        )
        # The blob is shared between exports, since it keeps its base64 text.
        blob = self._cache.get(("image", digest), lambda: Blob(data, digest))
        return Element("images", {"mimeType": mime_type}, images.title(image), blob)

    def size(self, image: Image) -> tuple[int, int]:
        """Asking Blender would make it load the pixels."""
        element = self.of(image)
        return image_sizes.of(element.blob.data) if element else image.size[:]


def is_clipped(parts: Sequence[Value | None]) -> bool:
    """glTF can only clamp, which is the same inside the image."""
    nodes = values.nodes_in(*filter(None, parts))
    return any(node.kind == IMAGE and node.settings["extension"] == "CLIP" for node in nodes)


def as_it_is(slot: Slot, parts: Sequence[Value | None], files: ImageFiles, cap: float) -> Lookup | None:
    """`parts` has what the texture must give for each factor; None where it does not matter."""
    nodes: list[Any] = [
        part.inputs[0] if part.kind == CHANNEL else part for part in parts if isinstance(part, Varying)
    ]
    if not all(node.kind == IMAGE and node.settings["mapping"] for node in nodes):
        return None
    if len({(each["image"], each["mapping"]) for each in (node.settings for node in nodes)}) != 1:
        return None
    settings = nodes[0].settings
    image, element = settings["image"], files.of(settings["image"])
    if not element or max(files.size(image)) > cap or image.alpha_mode == "PREMUL":
        return None
    space = image.colorspace_settings
    fits_colors = space.name == "sRGB" if slot.is_color else space.is_data or space.name == "Linear Rec.709"
    is_gray = element.blob.data[:4] == b"\x89PNG" and element.blob.data[25] in _GRAY_PNGS

    def fits(part: Value | None, channels: str) -> bool:
        if not isinstance(part, Varying):
            return part is None or (
                channels == "a" and image.alpha_mode != "NONE" and images.is_opaque(image)
            )
        if channels == "a" or part.kind == IMAGE:
            is_alpha = part.kind == IMAGE and part.output == 1
            return (
                is_alpha and image.alpha_mode != "NONE" if channels == "a" else not is_alpha and fits_colors
            )
        is_own = channels != "rgb" and part.settings["weights"]["rgb".index(channels)] == 1
        return fits_colors and (is_own or is_gray)

    if not all(fits(part, factor.channels) for part, factor in zip(parts, slot.factors)):
        return None
    return Lookup(element, settings["mapping"], settings["interpolation"] == "Closest")


def bake_for(
    slot: Slot, parts: Sequence[Value | None], files: ImageFiles, cap: int, on_surface: bool
) -> tuple[Bake, Callable[[Element], Lookup]]:
    """What to bake, and how the game is to look the result up."""
    by_channel = {factor.channels: part or ONE for factor, part in zip(slot.factors, parts)}
    rgb = by_channel.get("rgb") or values.combined(*(by_channel.get(name, ONE) for name in "rgb"))
    alpha = by_channel.get("a", ONE)
    reads = values.reads_of(rgb) | values.reads_of(alpha)
    nodes = [node.settings for node in values.nodes_in(rgb, alpha) if node.kind == IMAGE]
    mappings = {settings["mapping"] for settings in nodes}
    size, mapping = None, None
    if not reads:
        size = (1, 1)
    elif reads == Reads.IMAGES and len(mappings) == 1 and not on_surface:
        sizes = [files.size(settings["image"]) for settings in nodes]
        size, mapping = tuple(max(1, *side) for side in zip(*sizes)), mappings.pop()
        while max(size) > cap:
            size = tuple((side + 1) // 2 for side in size)
    is_nearest = bool(mapping) and all(settings["interpolation"] == "Closest" for settings in nodes)
    is_open = any(factor.is_open for factor in slot.factors)
    is_stored = bool(mapping and as_it_is(slot, parts, files, math.inf))
    bake = Bake(rgb, alpha, size, slot.is_color, is_open, is_stored=is_stored)
    return bake, lambda image: Lookup(image, mapping, is_nearest)
