"""Puts the piece that a file holds at the origin."""

from ..gltf.nodes import NodeTable
from ..rules import matrices


def move_to(table: NodeTable, root: int) -> None:
    """It keeps its rotation and scale. What a clip places goes below a node that takes the move."""
    offset = -table.world_matrices()[root, :3, 3]
    for row in table.children()[-1] if offset.any() else ():
        if row in table.posed:
            table.parents[row] = table.add("Origin", -1, matrices.translation(offset))
        else:
            table.local_matrices()[row, :3, 3] += offset
