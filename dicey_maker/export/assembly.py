"""Lays what was gathered out as the nodes of one asset."""

from collections.abc import Collection as Members
from dataclasses import dataclass
from itertools import compress
from operator import not_

import numpy as np
from bpy.types import Collection, Object
from numpy.typing import NDArray

from ..gamedata import custom_properties
from ..gltf.asset import Asset
from ..gltf.document import LIGHTS
from ..gltf.elements import Element, Json, present
from ..gltf.nodes import AIM
from ..rules import matrices
from ..rules.matrices import Floats
from ..rules.steps import Progress, Steps
from . import aimed, cameras, lights
from .animation.splicing import Graft
from .gathering import Gathered
from .geometry.evaluation import Evaluated
from .objects import ExportedObjects, ObjectSet
from .run import Run

_BATCH = 1000
_PLACING = Progress("Placing nodes", 0.85)


@dataclass(frozen=True)
class _Template:
    """A set's rows, ready to be added wherever it appears, and the objects that need more."""

    parents: NDArray[np.intp]
    locals: Floats
    meshes: list[Element | None]
    extras: list[Json | None]
    properties: dict[int, Json]
    scatterers: list[Object]
    cast: list[Object]


def _among(members: Members[Object], objects: list[Object]) -> list[Object]:
    """The objects that are members, in their own order."""
    return list(filter(members.__contains__, objects)) if members else []


class Assembly:
    def __init__(self, exported: ExportedObjects, gathered: Gathered, run: Run) -> None:
        self._exported, self._gathered, self._run = exported, gathered, run
        self._asset = Asset()
        self._table = self._asset.nodes
        self._graft = Graft(gathered.spliced, self._asset)
        self._templates: dict[ObjectSet, _Template] = {}

    def asset(self, top: ObjectSet) -> Steps[Asset]:
        pending, scene = [(top, -1)], self._run.scene
        for count, (members, parent) in enumerate(pending):
            pending += self._place(members, parent)
            if count % _BATCH == 0:
                yield _PLACING
        for _ in self._graft.finish():
            yield _PLACING
        self._asset.scene = present(name=scene.name, extras=custom_properties.of(scene, self._run.findings))
        return self._asset

    def _place(self, members: ObjectSet, parent: int) -> list[tuple[ObjectSet, int]]:
        """Add the set's nodes below a row. Gives the sets that its instancers bring, with their parents."""
        if members not in self._templates:
            self._templates[members] = self._template(members)
        template, table, start = self._templates[members], self._table, len(self._table)
        parents = np.where(template.parents < 0, parent, template.parents + start)
        table.extend(members.names, parents.tolist(), template.locals, template.meshes, template.extras)
        table.properties.update((start + row, body) for row, body in template.properties.items())
        for obj in template.scatterers:
            self._scatter(self._gathered.instancers[obj], start + members.row[obj])
        if template.cast:
            self._attach_cast({obj: start + members.row[obj] for obj in template.cast}, members)
        return [
            (self._exported.instanced[collection], self._offset(collection, start + row))
            for row, collection in members.instancers
        ]

    def _template(self, members: ObjectSet) -> _Template:
        gathered, objects, shown = self._gathered, members.objects, members.shown_in_order
        meshes = list(map(gathered.meshes.get, map(gathered.surfaces.get, objects)))
        extras = list(map(gathered.game_data.extras.get, objects))
        if shown is not objects:
            for row in (row for row, obj in enumerate(objects) if obj not in members.shown):
                meshes[row] = extras[row] = None
        turned = [obj for obj in compress(objects, map(not_, meshes)) if obj.type in aimed.TYPES]
        # Most nodes have a mesh and extras and no more, and are made in bulk. The rest go one by one.
        special = _among(members.shown, turned) + _among(gathered.game_data.extensions, shown)
        return _Template(
            *self._hierarchy(members, turned),
            meshes=meshes,
            extras=extras,
            properties={members.row[obj]: self._properties(obj) for obj in special},
            scatterers=_among(gathered.instancers, shown),
            cast=_among(gathered.cast, objects),
        )

    def _hierarchy(self, members: ObjectSet, turned: list[Object]) -> tuple[NDArray[np.intp], Floats]:
        """Each object's parent within the set, or -1, and its matrix under that parent."""
        spaces = self._gathered.spaces
        rows = np.array(spaces.rows(members.objects), np.intp)
        parents, stack = spaces.parents[rows], spaces.locals[rows]
        order, is_child = rows.argsort(), parents >= 0
        parents[is_child] = order[rows.searchsorted(parents[is_child], sorter=order)]
        # Lights and cameras turn to glTF's aim, and their children turn back.
        if rows_turned := [members.row[obj] for obj in turned]:
            children = np.isin(parents, rows_turned)
            stack[rows_turned] = stack[rows_turned] @ AIM
            stack[children] = AIM.T @ stack[children]
        return parents, stack

    def _offset(self, collection: Collection, row: int) -> int:
        offset = collection.instance_offset
        if not any(offset):
            return row
        return self._table.add(collection.name, row, matrices.translation(-np.array(offset)))

    def _attach_cast(self, rows: dict[Object, int], members: ObjectSet) -> None:
        table, spaces, numbers = self._table, self._gathered.spaces, self._gathered.cast
        for obj, row in rows.items():
            if numbers[obj] in self._gathered.spliced.freed:
                frame = spaces.parent_inverses[spaces.row[obj]]
                frame = AIM.T @ frame if obj.parent.type in aimed.TYPES else frame
                if not np.allclose(frame, np.eye(4)):
                    table.parents[row] = table.add("Parent Inverse", table.parents[row], frame)
        shown = {numbers[obj] for obj in rows if obj in members.shown}
        self._graft.attach({numbers[obj]: row for obj, row in rows.items()}, shown)

    def _scatter(self, result: Evaluated, parent: int) -> None:
        """Add Geometry Nodes and particle instances."""
        gathered, instances, placements = self._gathered, result.instances, result.placements.copy()
        sources = dict.fromkeys(instances)
        meshes = {source: gathered.meshes.get(source.surface) for source in sources}
        extras = {source: gathered.game_data.extras.get(source.obj) for source in sources}
        special = {s: body for s in sources if s.obj and (body := self._properties(s.obj))}
        if turned := {source for source in sources if source.obj and source.obj.type in aimed.TYPES}:
            rows = [row for row, source in enumerate(instances) if source in turned]
            placements[rows] = placements[rows] @ AIM
        added = self._table.extend(
            [source.name for source in instances],
            [parent] * len(instances),
            placements,
            list(map(meshes.__getitem__, instances)),
            list(map(extras.__getitem__, instances)),
        )
        if special:
            self._table.properties.update(
                (row, special[s]) for row, s in zip(added, instances) if s in special
            )

    def _properties(self, obj: Object) -> Json:
        run, bodies = self._run, self._gathered.game_data.extensions.get(obj, {})
        if obj.type == "LIGHT" and (light := lights.element(obj, run)):
            bodies = bodies | {LIGHTS: {"light": light}}
        if obj.type == "CAMERA":
            return present(extensions=bodies, camera=cameras.camera(obj, run.scene, run.findings))
        return {"extensions": bodies} if bodies else {}
