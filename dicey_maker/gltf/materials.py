"""Reads a finished material."""

from collections.abc import Iterator
from typing import NamedTuple

from . import image_sizes
from .elements import Element, Json


class TextureUse(NamedTuple):
    """`slot` is its key in the material, and `tiling` how often it repeats along a unit of UV, at most."""

    slot: str
    texture: Element
    image: Element
    uv_set: int
    tiling: float

    @property
    def size(self) -> tuple[int, int]:
        assert self.image.blob
        return image_sizes.of(self.image.blob.data)


def texture_uses(body: Json) -> Iterator[TextureUse]:
    for key, value in body.items():
        if isinstance(value, dict) and isinstance(texture := value.get("index"), Element):
            image = next(link for link in texture.links if link.kind == "images")
            scale = value.get("extensions", {}).get("KHR_texture_transform", {}).get("scale", [1])
            yield TextureUse(key, texture, image, value.get("texCoord", 0), max(map(abs, scale)))
        elif isinstance(value, dict):
            yield from texture_uses(value)


def is_see_through(body: Json) -> bool:
    """Whether an engine has to sort what wears it by distance."""
    return body.get("alphaMode") == "BLEND" or "KHR_materials_transmission" in body.get("extensions", ())
