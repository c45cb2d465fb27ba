"""Makes the objects of a level: prefabs, or plain shapes."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object
from mathutils import Matrix

from ...rules import hierarchy, map_poses, tags
from ...rules.grids import Grid
from ...rules.maps import Key, Piece, Spot
from ...rules.physics import Physics
from ...rules.placement import Pose
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene.edits import physics, tagging
from ...scene.storage import project, stored
from ...scene.things import paint, palette
from ..prefabs.stamps import Stamp
from .records import Pieces


class Order(NamedTuple):
    """An object can stand in for another that has the same `what`."""

    piece: Piece
    prefab: str
    what: str
    pose: Pose


class Maker:
    def __init__(self, grid: Grid, project_dir: Path | None, home: Collection, standing: Pieces) -> None:
        self._grid, self._project_dir, self._home, self._standing = grid, project_dir, home, standing
        self._stamps: dict[str, Stamp] = {}
        self.notes: dict[str, None] = {}

    def _stamp(self, name: str) -> Stamp:
        if name not in self._stamps:
            if not self._project_dir:
                raise Refusal(f"The legend uses the prefab {quoted(name)}, but no project folder is set.")
            self._stamps[name] = Stamp(project.prefab(self._project_dir, name), self._home)
            self.notes |= dict.fromkeys(self._stamps[name].notes)
        return self._stamps[name]

    def orders(self, spot: Spot) -> list[Order]:
        """From the middle of the cell."""
        piece, found = spot.piece, map_poses.poses(spot, self._grid, lambda name: self._stamp(name).spans)
        if (
            piece.prefab
            and found
            and (note := map_poses.misfit(piece, self._stamp(piece.prefab).spans, self._grid))
        ):
            self.notes[note] = None
        plain = f"{self._grid.shape} {self._grid.step:g} {np.round(piece.colour, 3).tolist()}"
        return [
            Order(piece, name, f"{piece.name} {piece.shape} {name or plain}", pose) for name, pose in found
        ]

    def final(self, order: Order) -> Pose:
        """The pose of the object itself."""
        lift = self._stamps[order.prefab].lift(as_floor=order.piece.shape == "FLOOR") if order.prefab else 0
        return order.pose._replace(z=order.pose.z + lift) if lift else order.pose

    def make(self, orders: Sequence[tuple[Key, Order]]) -> list[Object]:
        """An object for each, in their order."""
        made, wanted = dict[int, Object](), [order for _, order in orders]
        alike = hierarchy.children_of(range(len(wanted)), lambda at: wanted[at].what)
        # A prefab is copied before any of its instances is tagged.
        for name, own in hierarchy.children_of(
            range(len(wanted)), lambda at: wanted[at].prefab or None
        ).items():
            made.update(
                zip(
                    own,
                    self._stamps[name].put(
                        [self._standing.frame @ self.final(wanted[at]).matrix for at in own]
                    ),
                )
            )
        # Blender keeps objects sorted by name, and adds one fastest when it sorts last.
        for own in sorted(alike.values(), key=lambda own: wanted[own[0]].piece.name):
            piece, prefab, what, _ = wanted[own[0]]
            if not prefab:
                made.update(zip(own, self._block_out(piece, what, [wanted[at].pose for at in own])))
                continue
            tagging.add(roots := [made[at] for at in own], piece.name)
            if (piece.shape != "MARKER" or piece.turns) and not self._stamps[prefab].has_physics:
                physics.set_physics(roots, body="STATIC")
        return [made[at] for at in range(len(wanted))]

    def close(self) -> bool:
        """Says whether any prefab was loaded only to be measured."""
        return any([stamp.take_back_unused() for stamp in self._stamps.values()])  # noqa: C419 - each must run

    def _mesh(self, piece: Piece, what: str) -> Mesh:
        """That of the pieces that are there, which the artist may have worked on."""
        used = Counter(
            each.obj.data for own in self._standing.by_key.values() for each in own if each.what == what
        )
        if used:
            return used.most_common(1)[0][0]
        is_floor, grid = piece.shape == "FLOOR", self._grid
        shape = (
            ("HEXAGON" if is_floor else "PRISM")
            if grid.is_hexagonal and piece.shape != "MARKER"
            else "PLANE"
            if is_floor
            else "CUBE"
        )
        mesh = palette.primitive(
            shape,
            piece.name,
            map_poses.plain_size(piece, grid.step),
            paint.new_material(piece.name, piece.colour),
        )
        if grid.shape == "POINTY":
            mesh.transform(Matrix.Rotation(np.pi / 2, 4, "Z"))
        return mesh

    def _block_out(self, piece: Piece, what: str, poses: list[Pose]) -> list[Object]:
        mesh, text = self._mesh(piece, what), tags.TagList(tags.parse_entry(piece.name)).text
        key, value = (
            (stored.MARKER, True) if piece.shape == "MARKER" else (stored.PHYSICS, Physics("STATIC").text)
        )
        taken, stem, digits = set(bpy.data.objects.keys()), mesh.name.replace(".", "-"), len(str(len(poses)))
        names = (name for number in count(1) if (name := f"{stem}_{number:0{digits}}") not in taken)
        frame, made = self._standing.frame, []
        is_moved = not np.array_equal(frame, np.eye(4))
        for pose, name in zip(poses, names):
            made.append(obj := bpy.data.objects.new(name, mesh))
            if is_moved or pose.angle:
                obj.matrix_basis = Matrix((frame @ pose.matrix).tolist())
            else:
                obj.location = pose[:3]
            obj[stored.TAGS], obj[key] = text, value
            self._home.objects.link(obj)
        return made
