"""A glTF node cannot shear, but a turned node under a stretched one can."""

from ...gltf.asset import Asset
from ...rules import matrices
from ..run import Run


def split(asset: Asset, _run: Run) -> None:
    table = asset.nodes
    rows = matrices.sheared(table.local_matrices()).nonzero()[0].tolist()
    if rows := [row for row in rows if row not in table.posed]:
        outer, table.local_matrices()[rows] = matrices.split_shear(table.local_matrices()[rows])
        for row, helper in zip(
            rows, table.extend(["Shear"] * len(rows), [table.parents[r] for r in rows], outer)
        ):
            table.parents[row] = helper
