"""Places prefabs."""

from collections.abc import Sequence
from functools import cached_property

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ...rules import matrices
from ...rules.matrices import Floats
from ...rules.placement import Pose
from ...rules.refusal import Refusal
from ...scene.data import collection_tree
from ...scene.edits import selection
from ...scene.storage import stored
from ...scene.storage.project import PrefabFiles
from ...scene.things import instances, seats
from ...scene.transforms.extents import Extents
from . import about, loading


class Stamp:
    """A prefab that is loaded once. It is its own first instance, and the others are copies of that.

    So it must not outlive an edit of that instance, nor an undo.
    """

    def __init__(self, files: PrefabFiles, home: Collection) -> None:
        self._prefab, self._anchor, self._home = loading.load(files), about.of(files).anchor, home
        self._prefab.mark(files.name)
        self._prefab.link(home)
        self._prefab.root.rotation_mode = "XYZ"
        self._rest, self._is_used = np.array(self._prefab.root.matrix_basis), False
        self.notes = self._prefab.notes
        self.has_physics = any(stored.read_all(list(self._prefab.parts), stored.PHYSICS))

    @cached_property
    def spans(self) -> Floats:
        """Its lowest and highest X, Y and Z from its origin, as rows. Ask before any instance is put."""
        return np.array(list(map(Extents([self._prefab.root]).along, range(3))))[:, :, 0]

    def lift(self, as_floor: bool = False) -> float:
        """How far its origin is above its anchor. A floor without an anchor has its top there."""
        return 0.0 if self._anchor == "ORIGIN" else -float(self.spans[2, int(as_floor and not self._anchor)])

    def put(self, worlds: Sequence[Floats]) -> list[Object]:
        """An instance with its origin at each. Gives the roots."""
        first = [] if self._is_used else [self._prefab.root]
        roots, self._is_used = (
            first + self._prefab.link(self._home, range(1, len(worlds) + 1 - len(first))),
            True,
        )
        for root, world in zip(roots, worlds):
            root.matrix_basis = Matrix((world @ self._rest).tolist())
        if seats.numbers(list(self._prefab.parts), seats.ZONE):
            seats.number_apart(instances.with_contents(roots))
        return roots

    def place(self, poses: Sequence[Pose]) -> list[Object]:
        """An instance with its anchor at each."""
        lifted = matrices.translation(np.array([0, 0, self.lift()]))
        return self.put([pose.matrix @ lifted for pose in poses])

    def take_back_unused(self) -> bool:
        if not self._is_used:
            bpy.data.batch_remove(list(self._prefab.parts))
        return not self._is_used


def place(files: PrefabFiles, pose: Pose) -> tuple[Object, tuple[str, ...]]:
    """The instance's root, which becomes the selection, and the notes of loading it."""
    if not np.isfinite([*pose[:4], *pose.scale]).all():
        raise Refusal("A prefab's place, angle and scale must be finite numbers.")
    (root,) = (stamp := Stamp(files, collection_tree.active())).place([pose])
    selection.replace(bpy.context.view_layer, [root], root)
    return root, stamp.notes
