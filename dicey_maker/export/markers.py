"""Markers become bare nodes. One without a mesh, such as a prefab's root, takes the meshes below it along."""

from ..gltf.nodes import NodeTable
from ..rules import hierarchy
from ..scene.storage import stored


def rows_in(table: NodeTable) -> list[int]:
    rows = [row for row, extras in enumerate(table.extras) if extras and stored.MARKER in extras]
    return rows + hierarchy.with_descendants([row for row in rows if not table.meshes[row]], table.children())
