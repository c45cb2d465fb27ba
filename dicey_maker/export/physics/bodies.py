"""Gives a table of nodes its bodies and shapes, laid out so that Godot keeps them.

No node has both a mesh and physics, each shape is a direct child of its body, and neither is scaled in the world.
"""

from functools import cache
from typing import Any, cast

import numpy as np

from ...gamedata.physics import BODY, MESH_NODE, SHAPE_NODE
from ...gltf.elements import Json
from ...gltf.nodes import NodeTable, to_gltf_vector
from ...rules import colliders, hierarchy, matrices
from ...rules.colliders import Collider, Layout, Order
from ...rules.findings import Cause, Severity, Subject
from ...rules.fitting import Shape
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...scene.things import colliders as things
from ..geometry.surfaces import Surface
from ..run import Run
from . import shapes

_UNFITTED, _MOVING_MESH = Cause("no-shape", Severity.ERROR), Cause("moving-mesh")


def add(table: NodeTable, found: dict[int, Collider], run: Run) -> None:
    """The table's meshes are still surfaces."""
    _Bodies(table, found, run).add()


class _Bodies:
    def __init__(self, table: NodeTable, found: dict[int, Collider], run: Run) -> None:
        self._table, self._found, self._run, self._worlds = table, found, run, table.world_matrices()
        self._children = table.children()
        self._failures: dict[Order, str] = {}
        self._properties = cache(self._shape_properties)

    def _fit(self, order: Order) -> Shape | None:
        parts = [(each if isinstance(each, tuple) else each.summary.digest, at) for each, at in order[0]]
        try:
            return self._run.cache.get(
                ("shape", *parts, *order[1:]), lambda: things.fit(order, shapes.soup_of)
            )
        except Refusal as refusal:
            self._failures[order] = str(refusal)
            return None

    def _shape_properties(self, shape: Shape, is_trigger: bool) -> Json:
        run = self._run
        key = ("shape element", shape, run.meters, run.options.target)
        element = run.cache.get(key, lambda: shapes.element(shape, run.meters, run.options.engine))
        return {"extensions": {BODY: {"trigger" if is_trigger else "collider": {"shape": element}}}}

    def _note(self, row: int, message: str, cause: Cause) -> None:
        self._run.findings.add(Subject(name := self._table.names[row], "OBJECT", name), message, cause)

    def add(self) -> None:
        table, found = self._table, self._found
        layout = colliders.lay_out(table.parents, self._worlds, table.meshes, found, self._fit)
        for row, order in zip(layout.rows, layout.orders) if self._failures else ():
            if order in self._failures:
                self._note(row, f"No shape can be fitted. {self._failures[order]}", _UNFITTED)
        fitted = [index for index, shape in enumerate(layout.shapes) if shape]
        members = hierarchy.children_of(fitted, layout.bodies.__getitem__)
        frames = layout.frames.copy()
        frames[fitted] = frames[fitted] @ np.array([layout.shapes[index].frame for index in fitted]).reshape(
            -1, 4, 4
        )
        # Where each body's shapes go. Most bodies are static and drawn, and stay as they are.
        homes: dict[int, int] = {}
        for index, (row, (physics, is_drawn, _)) in enumerate(found.items()):
            if not is_drawn or physics.body == "TRIGGER":
                self._undraw(row, with_contents=layout.orders[index] is not None)
            if physics.body != "STATIC" and row in members:
                homes[row] = self._body(row, layout.frames[index])
        own = {index for index in fitted if self._holds_itself(layout, index, members, frames[index])}
        nodes = self._add_shapes(layout, [index for index in fitted if index not in own], frames, homes)
        for index in own:
            self._move(row := layout.rows[index], frames[index])
            is_trigger = found[layout.bodies[index]].physics.body == "TRIGGER"
            nodes[index] = row
            self._extend(row, self._properties(layout.shapes[index], is_trigger)["extensions"][BODY])
        for index, row in enumerate(layout.rows if homes else ()):
            if row in homes and found[row].physics.moves:
                self._extend(
                    homes[row], {"motion": self._motion(row, layout, members[row], layout.frames[index])}
                )
            elif row in homes and index not in own:
                self._extend(homes[row], {"trigger": {"nodes": [nodes[each] for each in members[row]]}})

    def _undraw(self, row: int, with_contents: bool) -> None:
        """With all that its shape was fitted to."""
        table = self._table
        for each in (pending := [row]):
            if each != row or (with_contents and not (table.meshes[row] or self._found[row].empty)):
                pending += [child for child in self._children.get(each, ()) if child not in self._found]
            table.undraw(each)

    def _extend(self, row: int, body: Json) -> None:
        self._table.set(row, extensions=self._table.extensions(row) | {BODY: body})

    def _is_free(self, row: int) -> bool:
        """Whether its transform can change: no clip sets it, nor a child's."""
        posed = self._table.posed
        return not posed or not any(each in posed for each in (row, *self._children.get(row, ())))

    def _move(self, row: int, world: Floats) -> Floats:
        """Its children stay where they are. Gives its old matrix in the new."""
        stack, change = self._table.local_matrices(), np.linalg.solve(world, self._worlds[row])
        stack[row] = stack[row] @ matrices.inverses(change[None])[0]
        children = self._children.get(row, [])
        stack[children] = change @ stack[children]
        self._worlds[row] = world
        return change

    def _body(self, row: int, frame: Floats) -> int:
        table, mesh = self._table, cast(Surface | None, self._table.meshes[row])
        if mesh and ("skin" in table.properties.get(row, ()) or mesh.summary.morphs):
            # Clips and skins are aimed at the node that has the mesh, so the body goes below it.
            home = table.add(
                f"{table.names[row]} Body", row, matrices.inverses(self._worlds[[row]])[0] @ frame
            )
            self._worlds = np.concatenate([self._worlds, table.world_matrices()[len(self._worlds) :]])
            return home
        inner = self._move(row, frame) if self._is_free(row) else np.eye(4)
        if mesh:
            table.extend([table.names[row] + MESH_NODE], [row], inner[None], [mesh])
            table.meshes[row] = None
        return row

    def _holds_itself(self, layout: Layout, index: int, members: dict[int, list[int]], frame: Floats) -> bool:
        """A node that is not drawn can be its own shape, if it stands where that does."""
        row, body = layout.rows[index], layout.bodies[index]
        physics, is_drawn, _ = self._found[row]
        if (
            physics.moves
            or (is_drawn and physics.body == "STATIC")
            or row in self._children
            or not self._is_free(row)
        ):
            return False
        is_placed = len(members[row]) == 1 if body == row else self._table.parents[row] == body
        return is_placed and np.allclose(frame[:3, 3], self._worlds[row, :3, 3], atol=1e-4)

    def _add_shapes(
        self, layout: Layout, indices: list[int], frames: Floats, homes: dict[int, int]
    ) -> dict[int, int]:
        table, bodies = self._table, list(map(layout.bodies.__getitem__, indices))
        parents = list(map(homes.get, bodies, bodies))
        names = [table.names[layout.rows[index]] + SHAPE_NODE for index in indices]
        rows = table.extend(
            names, parents, (matrices.inverses(self._worlds[parents]) @ frames[indices]).round(7)
        )
        triggers = {row for row in homes if self._found[row].physics.body == "TRIGGER"}
        fitted = map(layout.shapes.__getitem__, indices)
        table.properties.update(zip(rows, map(self._properties, fitted, map(triggers.__contains__, bodies))))
        return dict(zip(indices, rows))

    def _motion(self, row: int, layout: Layout, members: list[int], frame: Floats) -> Json:
        physics, own = self._found[row].physics, list[Any](map(layout.shapes.__getitem__, members))
        if any(shape.kind == "MESH" for shape in own):
            self._note(row, "A triangle mesh that moves falls through things. Use a hull.", _MOVING_MESH)
        motion: Json = {"type": physics.body.lower()}
        if physics.body == "DYNAMIC":
            # Godot would take the origin.
            centers = [
                matrices.transformed(layout.frames[at], shape.center) for at, shape in zip(members, own)
            ]
            center = np.average(centers, axis=0, weights=[shape.size.prod() + 1e-12 for shape in own])
            local = (center - frame[:3, 3]) @ frame[:3, :3] * self._run.meters
            motion |= {"mass": physics.mass, "centerOfMass": to_gltf_vector((local.round(5) + 0.0).tolist())}
        return motion
