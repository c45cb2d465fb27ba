"""Textures become WebP, as lossy as the most demanding of their slots allows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...gltf import materials
from ...gltf.asset import Asset
from ...gltf.elements import Blob, Element
from ...gltf.materials import TextureUse
from ...rules import hierarchy
from ...rules.findings import Cause, Severity
from ...rules.steps import Steps
from ..cache import jobs
from ..cache.jobs import Job
from ..materials.textures import NEAREST
from ..run import Run

WEBP = "EXT_texture_webp"
LOSSLESS = 100
_MOST_SIDE, _LARGE = 16383, 8_000_000
_GRAINY = Cause("large-texture", Severity.INFO)


class Demand(NamedTuple):
    """The quality to try, and the root mean square error that is allowed, in levels of 255."""

    quality: int
    tolerance: float
    # Whether a clear texel's color can still be seen.
    shows_clear: bool = True


class Order(NamedTuple):
    image: Blob
    demand: Demand


_COLOR, _DATA, _NORMALS, _TEXELS = Demand(85, 6), Demand(90, 4), Demand(95, 3), Demand(LOSSLESS, 0)


def _demand(use: TextureUse, is_blended: bool) -> Demand:
    if use.texture.body()["sampler"].body()["magFilter"] == NEAREST["magFilter"]:
        demand = _TEXELS
    else:
        slot = use.slot.lower()
        demand = _NORMALS if "normal" in slot else _COLOR if "color" in slot or "emissive" in slot else _DATA
    return demand._replace(shows_clear=not (is_blended and use.slot == "baseColorTexture"))


def _demands(material: Element) -> list[tuple[TextureUse, Demand]]:
    body = material.body()
    return [(use, _demand(use, body.get("alphaMode") == "BLEND")) for use in materials.texture_uses(body)]


def as_webp(asset: Asset, worn: Sequence[Element], run: Run) -> Steps[dict[bytes, Element]]:
    """What takes the place of each material, by its digest. An image stays as it is while its job is postponed."""
    uses = [
        pair
        for each in worn
        for pair in run.cache.get(("demands", each.digest, each.names), lambda each=each: _demands(each))
    ]
    by_image = hierarchy.children_of(
        uses, lambda pair: pair[0].image.digest if max(pair[0].size) <= _MOST_SIDE else None
    )
    wanted = []
    for digest, ((use, _), *_) in by_image.items():
        demands = [demand for _, demand in by_image[digest]]
        demand = max(demands)._replace(shows_clear=any(each.shows_clear for each in demands))
        wanted.append(
            Job(Order(use.image.blob, demand), [], (digest, demand), is_timed=False, cost=math.prod(use.size))
        )
    blobs = yield from jobs.results("webp", "Compressing textures", wanted, run, (0.86, 0.88), is_slow=True)
    textures = {}
    for own, blob in zip(by_image.values(), blobs):
        if blob and len(blob.data) > _LARGE:
            name, size = own[0][0].image.name, len(blob.data) / 1e6
            message = (
                f"It is too grainy to compress well, and takes {size:.0f} MB. Max Texture makes it smaller."
            )
            run.findings.add(name, message, _GRAINY)
        for use, _ in own if blob else ():
            image = Element("images", {"mimeType": "image/webp"}, use.image.name, blob)
            body = {"sampler": use.texture.body()["sampler"], "extensions": {WEBP: {"source": image}}}
            textures[use.texture.digest] = Element("textures", body)
            asset.required.add(WEBP)
    by_name = sorted(worn, key=lambda material: material.name, reverse=True)
    return {
        each.digest: each.relinked([textures.get(link.digest, link) for link in each.links])
        for each in by_name
    }
