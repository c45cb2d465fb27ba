"""Where objects are, worked out from their channels, since Blender's own matrices are stale on disabled objects."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import repeat
from operator import attrgetter

import bpy
import numpy as np
from bpy.types import Constraint, Object, Scene
from numpy.typing import ArrayLike

from ...rules import hierarchy, matrices
from ...rules.matrices import Floats
from ..quirks.columns import Columns, having, numbered

parent_of = attrgetter("parent")

# These constraints act as a further parent.
_CARRYING = {"CHILD_OF", "ARMATURE", "FOLLOW_PATH"}


def children_in(scene: Scene) -> dict[Object, list[Object]]:
    """Each parent's children. `obj.children` would scan the whole file on each call."""
    return hierarchy.children_of(scene.objects[:], parent_of)


def oddly_parented(obj: Object) -> bool:
    """Whether the object follows a bone, a vertex or a path, rather than its parent's origin."""
    return obj.parent_type != "OBJECT" or (obj.parent.type == "CURVE" and obj.parent.data.use_path)


def carriers(obj: Object) -> tuple[list[Constraint], list[Constraint]]:
    """The constraints in effect that act as a further parent, and the others."""
    active = [each for each in obj.constraints if each.enabled]
    return [each for each in active if each.type in _CARRYING], [
        each for each in active if each.type not in _CARRYING
    ]


class Spaces:
    """The matrices of some objects, followed by those of their other ancestors.

    An object's world matrix is its frame times its basis. The basis comes from its own channels; the
    frame is the space in which those channels count.
    """

    def __init__(self, objects: Sequence[Object]) -> None:
        parents = hierarchy.lineage(objects, parent_of)
        self.objects = list(parents)
        self.row = numbered(self.objects)
        # The row of each object's parent, or -1.
        self.parents = np.fromiter(map(self.row.get, parents.values(), repeat(-1)), np.intp, len(parents))
        self.columns = Columns(self.objects)
        self._children = (self.parents >= 0).nonzero()[0]
        self._odd = [row for row in self._children.tolist() if oddly_parented(self.objects[row])]
        simulated = having("rigid_body", self.objects) if bpy.context.scene.rigidbody_world else []
        held = self.rows(having("constraints", self.objects) + simulated)
        # Only Blender's evaluation knows where these are.
        self.evaluated: dict[int, Floats] = {
            row: np.array(self.objects[row].matrix_world, np.float64) for row in self._odd + held
        }
        self.bases = self.columns.matrices("matrix_basis")

    def rows(self, objects: Sequence[Object]) -> list[int]:
        # Most often these are the very objects that were given, and comparing is far quicker than looking up.
        if objects == self.objects[: len(objects)]:
            return list(range(len(objects)))
        return list(map(self.row.__getitem__, objects))

    def broken(self) -> list[Object]:
        """The objects whose own transform, or evaluated place, is not a finite number."""
        sound = matrices.finite(self.bases + self.parent_inverses if len(self._children) else self.bases)
        for row, world in self.evaluated.items():
            sound[row] &= np.isfinite(world).all()
        return [self.objects[row] for row in (~sound).nonzero()[0].tolist()]

    @property
    def parented(self) -> list[Object]:
        return [self.objects[row] for row in self._children.tolist()]

    @cached_property
    def parent_inverses(self) -> Floats:
        result = matrices.identities(len(self.objects))
        if len(self._children):
            result[self._children] = self.columns.matrices("matrix_parent_inverse")[self._children]
        return result

    @cached_property
    def _plain_locals(self) -> Floats:
        return self.parent_inverses @ self.bases if len(self._children) else self.bases

    @cached_property
    def worlds(self) -> Floats:
        worlds = self._plain_locals.copy()
        for row, matrix in self.evaluated.items():
            worlds[row] = matrix
        children = hierarchy.children_of(self._children.tolist(), self.parents.tolist().__getitem__)
        for level in hierarchy.generations((self.parents < 0).nonzero()[0].tolist(), children)[1:]:
            rows = [row for row in level if row not in self.evaluated]
            worlds[rows] = worlds[self.parents[rows]] @ worlds[rows]
        return worlds

    @cached_property
    def parent_worlds(self) -> Floats:
        return np.concatenate([self.worlds, matrices.identities(1)])[self.parents]

    @cached_property
    def locals(self) -> Floats:
        """Each object relative to its parent."""
        if not (rows := list(self.evaluated)):
            return self._plain_locals
        result = self._plain_locals.copy()
        result[rows] = matrices.inverses(self.parent_worlds[rows]) @ self.worlds[rows]
        return result

    @cached_property
    def frames(self) -> Floats:
        frames = self.parent_worlds @ self.parent_inverses
        return self._with_worlds(frames, self._odd, self.worlds[self._odd])

    def motion_frames(self, carried: Mapping[int, Floats]) -> Floats:
        """The spaces in which a change of the channels shows. `carried` has where carriers alone put some rows."""
        rows = [row for row, is_flat in zip(carried, matrices.flat(self.bases[list(carried)])) if not is_flat]
        return (
            self._with_worlds(self.frames.copy(), rows, [carried[row] for row in rows])
            if rows
            else self.frames
        )

    def _with_worlds(self, frames: Floats, rows: list[int], worlds: ArrayLike) -> Floats:
        frames[rows] = worlds @ matrices.inverses(self.bases[rows])
        return frames
