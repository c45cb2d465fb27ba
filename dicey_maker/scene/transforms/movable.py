"""Moves, turns and scales a set of entities. The gizmo, the nudge keys and Group Edit all end up here."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import SupportsIndex

import numpy as np
from bpy.types import Object

from ...rules import hierarchy, matrices
from ...rules.arrangement import Motion
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...rules.wording import listed, quoted
from ..edits.outcome import Outcome
from ..storage import stored
from . import channels
from .channel_edit import ChannelEdit
from .locating import located, motion_frames
from .spaces import Spaces, parent_of

_LOCATION, _ROTATION, _SCALE = range(3)


class Movable:
    """The unlocked roots of a set, as they are now. Every motion is measured from this moment."""

    def __init__(self, members: Sequence[Object]) -> None:
        _, self.skipped = stored.editable(members)
        self._spaces = spaces = located(members)
        locks = spaces.columns.locks()
        roots, _ = stored.editable(hierarchy.roots(members, parent_of))
        rows = np.array(spaces.rows(roots), np.intp)
        self._rows = rows = rows[~locks[rows].all(axis=(1, 2))]
        if not len(rows):
            raise Refusal(
                f"Locked objects hold still: {listed(obj.name for obj in roots)}. Unlock them first."
            )
        self.objects = [spaces.objects[row] for row in rows.tolist()]
        self.worlds, self._locks, self._frames = spaces.worlds[rows], locks[rows], motion_frames(spaces)[rows]
        self.origins = self.worlds[:, :3, 3]
        if len(broken := (~matrices.finite(self.worlds)).nonzero()[0]):
            raise Refusal(f"{self._name(broken[0])} has a transform that is not a finite number. Reset it.")
        self._edit = ChannelEdit(
            self.objects, lambda name: spaces.columns.read(name, channels.WIDTHS[name])[rows]
        )
        self._locations, self._scales = self._edit.first("location"), self._edit.first("scale")
        self.has_changed = False

    @property
    def center(self) -> Floats:
        return self.origins.mean(axis=0)

    @property
    def outcome(self) -> Outcome:
        return Outcome(len(self.objects), self.skipped)

    def pivot(self, primary: Object | None) -> Floats:
        """The primary's origin, or without one, the center."""
        if primary is None:
            return self.center
        spaces = self._spaces if primary in self._spaces.row else Spaces([primary])
        return spaces.worlds[spaces.row[primary], :3, 3]

    def sizes(self, primary: Object | None) -> Floats:
        """The scale along each world axis of the primary, or if that does not move, of the first that does."""
        row = self.objects.index(primary) if primary in self.objects else 0
        return np.abs(self._scales[row])[matrices.nearest_axes(self.worlds[[row]])[0].argsort()]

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
        framed = (self._frames != result).any(axis=(1, 2))
        result[framed] = np.linalg.inv(self._frames[framed])
        return result

    def apply(self, motion: Motion) -> Outcome:
        """A locked channel keeps its value."""
        shifts = np.einsum("nij,nj->ni", self._unframes[:, :3, :3], motion.origins - self.origins)
        shifts[self._locks[:, _LOCATION]] = 0
        locations, scales = self._locations + shifts, self._grown(motion.growth)
        vanishes = (np.abs(scales) < matrices.SMALLEST) & (self._scales != 0)
        fits = (np.abs(np.hstack([locations, scales])) < matrices.LARGEST).all(axis=1) & ~vanishes.any(axis=1)
        if not fits.all():
            raise Refusal(
                f"That would take {self._name(fits.argmin())} past the numbers that Blender can hold."
            )
        rotations, inverses = ({}, {}) if motion.turn is None else self._turned(motion.turn, shifts)
        differs = self._edit.write({"location": locations, "scale": scales, **rotations}, inverses)
        # A turn by nothing still leaves rounding errors.
        self.has_changed = differs and (
            motion.turn is None or not np.allclose(motion.turn, np.eye(3), atol=1e-9)
        )
        return self.outcome

    def restore(self) -> None:
        """Put every channel back exactly."""
        self._edit.restore()

    def _grown(self, growth: Floats | None) -> Floats:
        """Each of an object's own axes takes the factor of the world axis that it is nearest to."""
        if growth is None:
            return self._scales
        factors = growth[matrices.nearest_axes(self.worlds)] if np.ptp(growth) else growth
        return self._scales * np.where(self._locks[:, _SCALE], 1, factors)

    def _turned(self, turn: Floats, shifts: Floats) -> tuple[dict[str, Floats], dict[Object, Floats]]:
        """The rotation channels, and the parent inverses, that give each object this turn in the world."""
        local = matrices.identities(len(self.objects))
        local[:, :3, :3] = self._unframes[:, :3, :3] @ turn @ self._frames[:, :3, :3]
        bases, is_held = self._spaces.bases[self._rows], np.asarray(self._locks[:, _ROTATION].any(axis=1))
        totals = matrices.decompose(local @ bases, self._scales * self._edit.first("delta_scale")).rotations
        # Under a stretched parent no rotation of the channels is this turn, but the parent inverse can hold it.
        by_frame = matrices.stretched(local) & ~is_held & (self._spaces.parents[self._rows] >= 0)
        inverses = {
            self.objects[row]: self._turned_inverse(row, local[row], bases[row, :3, 3] + shifts[row])
            for row in by_frame.nonzero()[0].tolist()
        }
        names = np.array(list(map(channels.rotation_channel, self.objects)))
        columns = {}
        for name in set(names[~by_frame].tolist()):
            rows = ((names == name) & ~by_frame).nonzero()[0]
            objects, first = [self.objects[row] for row in rows.tolist()], self._edit.first(name)
            turned = chain.from_iterable(map(channels.rotation_values, objects, totals[rows].tolist()))
            values = columns[name] = first.copy()
            values[rows] = np.fromiter(turned, float).reshape(len(rows), -1)
            for row in rows[is_held[rows]].tolist():
                values[row] = channels.within_rotation_locks(self.objects[row], first[row], values[row])
        return columns, inverses

    def _turned_inverse(self, row: int, local: Floats, origin: Floats) -> Floats:
        about_origin = matrices.translation(origin) @ local @ matrices.translation(-origin)
        return self._spaces.parent_inverses[self._rows[row]] @ about_origin
