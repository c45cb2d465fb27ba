"""What a file costs a game."""

import math
from collections import Counter
from typing import NamedTuple

from ..gltf import image_sizes
from ..gltf.asset import Asset
from ..gltf.elements import Element

# Four bytes a texel, and a third more for mipmaps.
_BYTES_PER_TEXEL = 4 * 4 / 3


class Totals(NamedTuple):
    triangles: int
    materials: int
    texture_bytes: int


def of(asset: Asset) -> Totals:
    uses = Counter(filter(None, asset.nodes.meshes))
    found = {mesh.digest: mesh for mesh in uses}
    pending = list(uses)
    for element in pending:
        fresh = {link.digest: link for link in element.links if link.digest not in found}
        found |= fresh
        pending += fresh.values()
    images = [element.blob for element in found.values() if element.kind == "images" and element.blob]
    return Totals(
        sum(_triangles(mesh) * count for mesh, count in uses.items()),
        sum(element.kind == "materials" for element in found.values()),
        round(sum(math.prod(image_sizes.of(blob.data)) for blob in images) * _BYTES_PER_TEXEL),
    )


def _triangles(mesh: Element) -> int:
    return sum(primitive["indices"].body()["count"] for primitive in mesh.body()["primitives"]) // 3
