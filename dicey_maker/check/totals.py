"""What a file costs a game, and what in it costs the most."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from ..gltf import materials
from ..gltf.asset import Asset
from ..rules import hierarchy

# Four bytes a texel, and a third more for mipmaps.
_BYTES_PER_TEXEL = 4 * 4 / 3
_FEW = 5


@dataclass(frozen=True)
class Heavy:
    """An object with the triangles of all its copies, or a texture with its bytes. `objects` show it."""

    name: str
    amount: int
    objects: tuple[str, ...]


@dataclass(frozen=True)
class Totals:
    draw_calls: int
    triangles: int
    materials: int
    texture_bytes: int
    file_bytes: int
    heaviest_meshes: tuple[Heavy, ...]
    heaviest_textures: tuple[Heavy, ...]


def _with_copies(name: str, count: int) -> str:
    return f"{name} × {count:,}" if count > 1 else name


def of(asset: Asset, file_bytes: int, objects: Iterable[str]) -> Totals:
    """`objects` are the names of those that can be selected. Any other node counts for the nearest of them above it."""
    table, primitives = asset.plain_nodes or asset.nodes, cache(lambda mesh: mesh.body()["primitives"])
    rows = hierarchy.children_of(
        range(len(table)), lambda row: table.meshes[row] and table.meshes[row].digest
    )
    meshes = {digest: table.meshes[own[0]] for digest, own in rows.items()}
    triangles = {
        digest: sum(each["indices"].body()["count"] for each in primitives(mesh)) // 3 * len(rows[digest])
        for digest, mesh in meshes.items()
    }
    worn = {digest: [each["material"] for each in primitives(mesh)] for digest, mesh in meshes.items()}
    uses = cache(lambda material: list(materials.texture_uses(material.body())))
    images, users = {}, dict[bytes, dict[bytes, None]]()
    for digest, use in ((digest, use) for digest, own in worn.items() for each in own for use in uses(each)):
        images[use.image.digest] = use.image.name, round(math.prod(use.size) * _BYTES_PER_TEXEL)
        users.setdefault(use.image.digest, {})[digest] = None
    selectable = set(objects)

    def owner(row: int) -> str:
        while table.names[row] not in selectable and table.parents[row] >= 0:
            row = table.parents[row]
        return table.names[row]

    def owners(digests: Iterable[bytes]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(owner(row) for digest in digests for row in rows[digest]))

    return Totals(
        sum(
            len(primitives(mesh)) * count for mesh, count in Counter(filter(None, asset.nodes.meshes)).items()
        ),
        sum(triangles.values()),
        len({material.digest for own in worn.values() for material in own}),
        sum(size for _, size in images.values()),
        file_bytes,
        tuple(
            Heavy(_with_copies(table.names[rows[key][0]], len(rows[key])), triangles[key], owners([key]))
            for key in heapq.nlargest(_FEW, triangles, triangles.get)
        ),
        tuple(
            Heavy(*images[key], owners(users[key]))
            for key in heapq.nlargest(_FEW, images, lambda key: images[key][1])
        ),
    )
