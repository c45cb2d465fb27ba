"""Markers become bare nodes. A prefab's root and a collection instance take all their meshes along."""

from collections.abc import Collection

from ..gamedata import prefab_instance
from ..gltf.nodes import NodeTable
from ..rules import hierarchy
from ..scene.storage import stored


def rows_in(table: NodeTable, instancers: Collection[int]) -> list[int]:
    rows = [row for row, extras in enumerate(table.extras) if extras and stored.MARKER in extras]
    wholes = [
        row for row in rows if row in instancers or prefab_instance.EXTENSION.name in table.extensions(row)
    ]
    return rows + hierarchy.with_descendants(wholes, table.children())
