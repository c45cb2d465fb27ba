"""What physics an object has, and the shapes that follow from that."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import bmesh
import numpy as np
from bpy.types import Object

from ...rules import fitting, physics
from ...rules.colliders import Collider, Order, matrix_in
from ...rules.fitting import Shape, Soup
from ...rules.matrices import Floats
from ...rules.physics import Physics
from ...rules.refusal import Refusal
from ...rules.wires import HIGH_CORNERS
from ..storage import stored

_BLENDERS_SHAPES = {"CONVEX_HULL": "HULL", "CONE": "HULL", "COMPOUND": "AUTO"}


def of_rigid_body(obj: Object) -> Physics:
    if not (body := obj.rigid_body):
        return Physics()
    kind = (
        "KINEMATIC" if body.kinematic else "DYNAMIC" if body.type == "ACTIVE" and body.enabled else "STATIC"
    )
    if obj.parent and obj.parent.rigid_body and obj.parent.rigid_body.collision_shape == "COMPOUND":
        kind = "STATIC"
    return Physics(kind, _BLENDERS_SHAPES.get(body.collision_shape, body.collision_shape), body.mass)


def physics_of(objects: Sequence[Object]) -> list[Physics]:
    """Blender's own rigid body counts where ours is unset. What is unsound counts as none."""

    @cache
    def parsed(text: str) -> Physics:
        with suppress(Refusal):
            return physics.parse(text)
        return Physics()

    texts = stored.read_all(objects, stored.PHYSICS)
    return [parsed(str(text)) if text else of_rigid_body(obj) for obj, text in zip(objects, texts)]


def collider_of(obj: Object, settings: Physics, is_drawn: bool) -> Collider:
    is_shape = (
        obj.type == "EMPTY" and obj.empty_display_type in ("CUBE", "SPHERE") and not obj.instance_collection
    )
    empty = (obj.empty_display_type, obj.empty_display_size) if is_shape else None
    return Collider(settings, is_drawn and not empty, empty)


def hull(points: Floats) -> Soup:
    mesh = bmesh.new()
    try:
        vertices = list(map(mesh.verts.new, points.tolist()))
        mesh.verts.index_update()
        bmesh.ops.convex_hull(mesh, input=vertices)
        faces = np.array([[vertex.index for vertex in face.verts] for face in mesh.faces])
    finally:
        mesh.free()
    return fitting.joined([((points, faces), np.eye(4))])


def fit(order: Order, soup_of: Callable[[Any], Soup]) -> Shape:
    parts, kind, is_still = order
    if not parts:
        raise Refusal("It has no faces, and nothing below it has. Use a cube or sphere empty.")
    if type(empty := parts[0][0]) is tuple:
        kind = kind if kind != "AUTO" else "BOX" if empty[0] == "CUBE" else "SPHERE"
        soup_of = lambda _: hull((HIGH_CORNERS * 2.0 - 1) * empty[1])  # noqa: E731
    return fitting.fit(
        fitting.joined([(soup_of(each), matrix_in(at)) for each, at in parts]), kind, is_still, hull
    )
