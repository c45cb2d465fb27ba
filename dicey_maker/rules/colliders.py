"""Which shapes a tree of nodes has, and whose they are. The export and the overlay both ask here."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import hierarchy, matrices, quaternions
from .fitting import Shape
from .matrices import Floats
from .physics import Physics


class Collider(NamedTuple):
    """`empty` is the kind and the size of a cube or sphere empty, which stands for the geometry."""

    physics: Physics
    is_drawn: bool = True
    empty: tuple[str, float] | None = None


# Geometries, each with the bytes of its matrix in the collider's frame, then the kind of shape and whether it is still.
Order = tuple[tuple[tuple[Any, bytes], ...], str, bool]


class Layout(NamedTuple):
    """For each collider: its row, that of its body, its frame in the world without any scale, and its shape.

    One whose hand-made shapes stand in for it has no order. One that has an order and no shape could not be fitted.
    """

    rows: list[int]
    bodies: list[int]
    frames: Floats
    orders: list[Order | None]
    shapes: list[Shape | None]


def matrix_in(order_part: bytes) -> Floats:
    return np.frombuffer(order_part).reshape(4, 4)


def lay_out(
    parents: Sequence[int],
    worlds: Floats,
    geometries: Sequence[Hashable | None],
    colliders: Mapping[int, Collider],
    fit: Callable[[Order], Shape | None],
) -> Layout:
    rows, frames = list(colliders), matrices.identities(len(colliders))
    placed = matrices.decompose(worlds[rows])
    frames[:, :3, :3], frames[:, :3, 3] = quaternions.to_matrices(placed.rotations), placed.translations
    inverses = matrices.rigid_inverses(frames)
    parented = [row for row, parent in enumerate(parents) if parent >= 0]
    above = hierarchy.nearest_ancestors(
        parented, lambda row: parents[row] if parents[row] >= 0 else None, colliders.__contains__
    )
    bodies, hand_made = _bodies(colliders, above)
    # One without geometry of its own, such as a prefab's root, is fitted to what is below it.
    below = hierarchy.children_of(
        (row for row in parented if geometries[row] and row not in colliders), above.get
    )
    stretches = _keys(inverses @ worlds[rows])
    orders: list[Order | None] = []
    for index, (row, (physics, _, empty)) in enumerate(colliders.items()):
        if row in hand_made and physics.shape == "AUTO":
            orders.append(None)
            continue
        if own := empty or geometries[row]:
            parts: Any = ((own, stretches[index]),)
        else:
            contents = below.get(row, [])
            parts = tuple(
                zip(map(geometries.__getitem__, contents), _keys(inverses[index] @ worlds[contents]))
            )
        orders.append((parts, physics.shape, colliders[bodies[row]].physics.body == "STATIC"))
    shapes = {order: order and fit(order) for order in dict.fromkeys(orders)}
    return Layout(rows, list(map(bodies.__getitem__, rows)), frames, orders, list(map(shapes.get, orders)))


def _keys(stack: Floats) -> list[bytes]:
    """Rounded, so that equal shapes are fitted once."""
    return np.ascontiguousarray(stack.round(4) + 0.0).reshape(-1, 16).view("V128").ravel().tolist()


def _bodies(
    colliders: Mapping[int, Collider], above: Mapping[int, int | None]
) -> tuple[dict[int, int], set[int]]:
    """The body of each, and those that have hand-made shapes: static ones below them that are not drawn."""
    bodies, hand_made = dict(zip(colliders, colliders)), set()
    nested = hierarchy.children_of(filter(colliders.__contains__, above), above.get)
    for row in hierarchy.with_descendants([top for top in nested if above.get(top) is None], nested):
        if (parent := above.get(row)) is not None and colliders[row].physics.body == "STATIC":
            physics = colliders[bodies[parent]].physics
            if not colliders[row].is_drawn:
                hand_made.add(parent)
            if physics.moves or (physics.body == "TRIGGER" and not colliders[row].is_drawn):
                bodies[row] = bodies[parent]
    return bodies, hand_made
