"""Collision shapes and references, as strokes in world space."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import numpy as np
from bpy.types import Depsgraph, Object

from ...rules import colliders, hierarchy, matrices, wires
from ...rules.colliders import Order
from ...rules.fitting import Shape, Soup
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...scene.data import collection_tree
from ...scene.quirks.columns import array
from ...scene.storage import linked, stored
from ...scene.things import colliders as things
from ...scene.transforms.extents import SURFACE_TYPES
from ...scene.transforms.spaces import Spaces
from .drawing import Stroke

COLORS = {
    "STATIC": (0.3, 0.9, 0.4, 0.55),
    "DYNAMIC": (1, 0.55, 0.1, 0.95),
    "KINEMATIC": (0.25, 0.6, 1, 0.95),
    "TRIGGER": (0.85, 0.35, 1, 0.95),
}
_REFERENCE = (1, 0.9, 0.3, 0.9)
# Past so many points in all, a mesh is drawn as its box.
_MOST_POINTS = 2_000_000


def of_shapes(objects: Sequence[Object], depsgraph: Depsgraph) -> list[Stroke]:
    spaces, hidden = Spaces(objects), collection_tree.unrendered_colliders()
    found = {
        row: things.collider_of(obj, settings, obj not in hidden and not stored.read(obj, stored.MARKER))
        for row, (obj, settings) in enumerate(zip(objects, things.physics_of(objects)))
        if settings.body != "NONE"
    }
    # Objects that show one mesh as it is share its shape.
    firsts: dict[object, Object] = {}
    geometries = [
        firsts.setdefault(obj if obj.modifiers else obj.data, obj) if obj.type in SURFACE_TYPES else None
        for obj in spaces.objects
    ]
    soup_of = cache(lambda obj: soup_of_object(obj.evaluated_get(depsgraph)))

    def fit(order: Order) -> Shape | None:
        with suppress(Refusal):
            return things.fit(order, soup_of)
        return None

    layout = colliders.lay_out(spaces.parents.tolist(), spaces.worlds, geometries, found, fit)
    alike = hierarchy.children_of(
        range(len(found)),
        lambda at: (shape, found[layout.bodies[at]].physics.body) if (shape := layout.shapes[at]) else None,
    )
    lines, room = {body: [np.empty((0, 3))] for body in COLORS}, _MOST_POINTS
    for (shape, body), indices in alike.items():
        wire, frames = _wire(shape, room // len(indices)), layout.frames[indices] @ shape.frame
        lines[body].append(matrices.transformed_by_each(frames, wire).reshape(-1, 3))
        room -= len(lines[body][-1])
    return [Stroke(np.concatenate(lines[body]), color, 1.2) for body, color in COLORS.items()]


def soup_of_object(obj: Object) -> Soup:
    try:
        if not (mesh := obj.to_mesh()):
            return np.empty((0, 3)), np.empty((0, 3), np.intp)
        triangles = array(mesh.loop_triangles, "vertices", 3, np.intc).astype(np.intp)
        return array(mesh.vertices, "co", 3).astype(float), triangles
    finally:
        obj.to_mesh_clear()


def _wire(shape: Shape, most_points: int) -> Floats:
    if shape.soup and 6 * len(shape.soup[1]) <= most_points:
        return shape.soup[0][shape.soup[1][:, [0, 1, 1, 2, 2, 0]].ravel()]
    if shape.soup or shape.kind == "BOX":
        return wires.box(shape.size) + (shape.center if shape.soup else 0)
    return wires.pillar(shape.size[0] / 2, shape.size[2], is_capped=shape.kind != "CYLINDER")


def of_references(objects: Sequence[Object]) -> Stroke:
    """An arrow from each object to what its behaviors refer to."""
    ends = [(obj, target) for obj in objects for target in linked.targets(obj).values()]
    points = np.reshape([each.matrix_world.translation for pair in ends for each in pair], (-1, 2, 3))
    return Stroke(wires.arrows(points[:, 0], points[:, 1]), _REFERENCE)
