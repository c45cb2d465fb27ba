"""Moves, turns and scales a set of entities. The gizmo, the nudge keys and Group Edit all end up here."""

from collections.abc import Sequence
from functools import cached_property
from typing import SupportsIndex

import numpy as np
from bpy.types import Object

from ..rules import hierarchy, matrices
from ..rules.arrangement import Motion
from ..rules.matrices import Floats
from ..rules.refusal import Refusal
from ..rules.wording import listed, quoted
from . import channels, stored
from .outcome import Outcome
from .spaces import Spaces, parent_of

_LARGEST = float(np.finfo(np.float32).max)
_SMALLEST = float(np.finfo(np.float32).tiny)
_LOCATION, _ROTATION, _SCALE = range(3)


class Movable:
    """The unlocked roots of a set, as they are now. Every motion is measured from this moment."""

    def __init__(self, members: Sequence[Object]) -> None:
        _, self.skipped = stored.editable(members)
        self._spaces = spaces = Spaces(members)
        locks = spaces.columns.locks()
        roots = hierarchy.roots(members, parent_of)
        rows = np.array(
            spaces.rows([obj for obj in roots if not obj.library] if self.skipped else roots), np.intp
        )
        self._rows = rows = rows[~locks[rows].all(axis=(1, 2))]
        if not len(rows):
            raise Refusal(
                f"Locked objects hold still: {listed(obj.name for obj in roots)}. Unlock them first."
            )
        self.objects = [spaces.objects[row] for row in rows.tolist()]
        self.worlds, self._locks, self._frames = spaces.worlds[rows], locks[rows], spaces.frames[rows]
        self.origins = self.worlds[:, :3, 3]
        if len(broken := (~matrices.finite(self.worlds)).nonzero()[0]):
            raise Refusal(f"{self._name(broken[0])} has a transform that is not a finite number. Reset it.")
        self._locations, self._scales = (spaces.columns.read(name, 3)[rows] for name in ("location", "scale"))
        self.has_changed = False
        # What has been overwritten, as it first was.
        self._before: dict[str, dict[Object, Sequence[float]]] = {}

    @property
    def centre(self) -> Floats:
        return self.origins.mean(axis=0)

    @property
    def outcome(self) -> Outcome:
        return Outcome(len(self.objects), self.skipped)

    def pivot(self, primary: Object | None) -> Floats:
        """The primary's origin, or without one, the centre."""
        if primary is None:
            return self.centre
        spaces = self._spaces if primary in self._spaces.row else Spaces([primary])
        return spaces.worlds[spaces.row[primary], :3, 3]

    def sizes(self, primary: Object | None) -> Floats:
        """The scale along each world axis of the primary, or if that does not move, of the first that does."""
        row = self.objects.index(primary) if primary in self.objects else 0
        return np.abs(self._scales[row])[np.abs(self.worlds[row, :3, :3]).argmax(axis=1)]

    def scale_mode(self, wanted: str) -> str:
        """One target always scales in place."""
        return wanted if len(self.objects) > 1 else "SIZE"

    def _name(self, row: SupportsIndex) -> str:
        return quoted(self.objects[int(row)].name)

    @cached_property
    def _unframes(self) -> Floats:
        """From world directions to the space of each object's channels."""
        if len(squashed := matrices.flat(self._frames).nonzero()[0]):
            raise Refusal(
                f"{self._name(squashed[0])} is under a parent with a scale of zero. Give that a size."
            )
        result = matrices.identities(len(self.objects))
        parented = self._spaces.parents[self._rows] >= 0
        result[parented] = np.linalg.inv(self._frames[parented])
        return result

    def apply(self, motion: Motion) -> Outcome:
        """A locked channel keeps its value."""
        shifts = np.einsum("nij,nj->ni", self._unframes[:, :3, :3], motion.origins - self.origins)
        shifts[self._locks[:, _LOCATION]] = 0
        locations, scales = self._locations + shifts, self._grown(motion.growth)
        vanishes = (np.abs(scales) < _SMALLEST) & (self._scales != 0)
        if len(
            lost := (~(np.abs(np.hstack([locations, scales])) < _LARGEST).all(1) | vanishes.any(1)).nonzero()[
                0
            ]
        ):
            raise Refusal(f"That would take {self._name(lost[0])} past the numbers that Blender can hold.")
        is_turned = motion.turn is not None and not np.allclose(motion.turn, np.eye(3), atol=1e-9)
        self.has_changed = bool(is_turned or shifts.any() or (scales != self._scales).any())
        self._write("location", self._locations, locations)
        self._write("scale", self._scales, scales)
        if motion.turn is not None:
            self._turn(motion.turn, shifts)
        return self.outcome

    def restore(self) -> None:
        """Put every channel back exactly."""
        for name, values in self._before.items():
            for obj, value in values.items():
                setattr(obj, name, value)

    def _write(self, name: str, old: Floats, new: Floats) -> None:
        if name not in self._before:
            if (old == new).all():
                return
            self._before[name] = dict(zip(self.objects, old.tolist()))
        for obj, value in zip(self.objects, new.tolist()):
            setattr(obj, name, value)

    def _grown(self, growth: Floats | None) -> Floats:
        """Each of an object's own axes takes the factor of the world axis that it is nearest to."""
        if growth is None:
            return self._scales
        factors = growth[np.abs(self.worlds[:, :3, :3]).argmax(axis=1)]
        return self._scales * np.where(self._locks[:, _SCALE], 1, factors)

    @cached_property
    def _scale_signs(self) -> Floats:
        return self._scales * self._spaces.columns.read("delta_scale", 3)[self._rows]

    def _turn(self, turn: Floats, shifts: Floats) -> None:
        local = matrices.identities(len(self.objects))
        local[:, :3, :3] = self._unframes[:, :3, :3] @ turn @ self._frames[:, :3, :3]
        bases = self._spaces.bases[self._rows]
        totals = matrices.decompose(local @ bases, self._scale_signs).rotations.tolist()
        has_locks = np.asarray(self._locks[:, _ROTATION].any(axis=1))
        # Under a stretched parent no rotation of the channels is this turn, but the parent inverse can hold it.
        by_frame = (matrices.stretched(local) & ~has_locks).tolist()
        turned_frames = self._before.get("matrix_parent_inverse", {})
        for row, (obj, (name, before), total, is_locked) in enumerate(
            zip(self.objects, self._rotations, totals, has_locks.tolist())
        ):
            if by_frame[row]:
                setattr(obj, name, before)
                self._turn_frame(row, local[row], bases[row, :3, 3] + shifts[row])
                continue
            if obj in turned_frames:
                obj.matrix_parent_inverse = turned_frames[obj]
            values = channels.rotation_values(obj, total)
            if is_locked:
                locks = (obj.lock_rotation_w, *obj.lock_rotation)[-len(values) :]
                values = [old if lock else new for old, new, lock in zip(before, values, locks)]
            setattr(obj, name, values)

    @cached_property
    def _rotations(self) -> list[tuple[str, Sequence[float]]]:
        """Each object's rotation channel, and what that first held."""
        names = list(map(channels.rotation_channel, self.objects))
        read = self._spaces.columns.read
        columns = {
            name: read(name, 3 if name == "rotation_euler" else 4)[self._rows].tolist() for name in set(names)
        }
        for name, values in columns.items():
            self._before[name] = dict(zip(self.objects, values))
        return [(name, columns[name][row]) for row, name in enumerate(names)]

    def _turn_frame(self, row: int, local: Floats, origin: Floats) -> None:
        obj = self.objects[row]
        self._before.setdefault("matrix_parent_inverse", {}).setdefault(obj, obj.matrix_parent_inverse.copy())
        about_origin = matrices.translation(origin) @ local @ matrices.translation(-origin)
        channels.set_parent_inverse(obj, self._spaces.parent_inverses[self._rows[row]] @ about_origin)
