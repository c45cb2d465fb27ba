"""Lays what was gathered out as the nodes of one asset."""

from collections.abc import Collection as Members
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from operator import not_

import numpy as np
from bpy.types import ID, Collection, Light, Material, Object
from numpy.typing import NDArray

from ..gamedata import custom_properties, shadow
from ..gltf.asset import Asset
from ..gltf.document import LIGHTS
from ..gltf.elements import Element, Json, present
from ..gltf.nodes import AIM
from ..rules import matrices, names
from ..rules.matrices import Floats
from ..rules.steps import Progress, Steps
from ..scene.storage import stored
from . import aimed, cameras, lights, links, markers
from .animation.rigging import Rigging
from .gathering import Gathered
from .geometry.evaluation import Evaluated
from .geometry.surfaces import Surface
from .links import Placed
from .materials.wearers import Wearer
from .objects import ExportedObjects, ObjectSet
from .physics import bodies
from .physics import settings as physics_settings
from .run import Run

_BATCH = 1000
_PLACING = Progress("Placing nodes", 0.3)

# A set, the row that it goes under, and the objects that it is shown through with their sets, the nearest first.
_Placement = tuple[ObjectSet, int, tuple[Object, ...], tuple[Placed, ...]]


@dataclass(frozen=True)
class _Template:
    """A set's rows, ready to be added wherever it appears, and the objects that need more."""

    parents: NDArray[np.intp]
    locals: Floats
    surfaces: list[Surface | None]
    extras: list[Json | None]
    properties: dict[int, Json]
    scatterers: list[Object]
    rigged: list[Object]
    wearers: list[Object]
    referring: list[Object]


def _among(members: Members[Object], objects: list[Object]) -> list[Object]:
    """The objects that are members, in their own order."""
    return list(filter(members.__contains__, objects)) if members else []


class Assembly:
    """`surfaces` stands in for the nodes' meshes until those are made. `wearers` are the nodes that need their own."""

    def __init__(self, exported: ExportedObjects, gathered: Gathered, run: Run) -> None:
        self._exported, self._gathered, self._run = exported, gathered, run
        self.asset = Asset()
        self.surfaces: list[Surface | None] = self.asset.nodes.meshes
        self.wearers: list[Wearer] = []
        self._table = self.asset.nodes
        self._rigging = Rigging(gathered.motion, gathered.skins, gathered.spaces, self.asset, run)
        self._instancers: set[int] = set()
        self._templates: dict[ObjectSet, _Template] = {}
        self._pointed: dict[ID, dict[bytes, Element]] = {}

    def place(self, top: ObjectSet) -> Steps[None]:
        pending: list[_Placement] = [(top, -1, (), ())]
        for count, placement in enumerate(pending):
            pending += self._place(*placement)
            if count % _BATCH == 0:
                yield _PLACING
        scene = self._run.scene
        self.asset.scene = present(name=scene.name, extras=custom_properties.of(scene, self._run.findings))

    def add_physics(self) -> None:
        """Shapes are fitted to the surfaces, and then those go that the game does not draw."""
        table, keys = self._table, self._gathered.game_data.keys
        undrawn = markers.rows_in(table, self._instancers) if stored.MARKER in keys else []
        if stored.PHYSICS in keys and (found := physics_settings.take(table.extras)):
            count = len(table)
            bodies.add(table, found, self._run)
            undrawn += compress(
                range(count, len(table)), map(set(undrawn).__contains__, table.parents[count:])
            )
        for row in undrawn:
            table.undraw(row)

    def finish(
        self, meshes: Mapping[Surface, Element], materials: Mapping[Material, dict[bytes, Element]]
    ) -> Steps[None]:
        self._table.meshes = list(map(meshes.get, self.surfaces))
        worn = (
            {each for surface in set(self.surfaces) if surface for each in surface.used_materials()}
            if self._gathered.motion.keyed
            else ()
        )
        yield from self._rigging.add_clips(self._pointed | {each: materials[each] for each in worn})

    def _place(
        self, members: ObjectSet, parent: int, through: tuple[Object, ...], around: tuple[Placed, ...]
    ) -> list[_Placement]:
        """Add the set's nodes below a row. Gives the sets that its instancers bring."""
        if members not in self._templates:
            self._templates[members] = self._template(members)
        template, table, start = self._templates[members], self._table, len(self._table)
        parents = np.where(template.parents < 0, parent, template.parents + start)
        table.extend(members.names, parents.tolist(), template.locals, template.surfaces, template.extras)
        table.properties.update((start + row, body) for row, body in template.properties.items())
        self.wearers += [Wearer(start + members.row[obj], obj, through) for obj in template.wearers]
        for obj in template.scatterers:
            self._scatter(self._gathered.instancers[obj], start + members.row[obj], (obj, *through))
        prefix = f"{around[0].prefix}{through[0].name_full}/" if around else ""
        sets = (Placed(members, start, prefix), *around)
        for obj in template.referring:
            links.aim(table, obj, sets, self._run.findings)
        self._instancers.update(start + row for row, _ in members.instancers)
        if template.rigged:
            self._rigging.attach({obj: start + members.row[obj] for obj in template.rigged})
        return [
            (
                self._exported.instanced[collection],
                self._offset(collection, start + row),
                (members.objects[row], *through),
                sets,
            )
            for row, collection in members.instancers
        ]

    def _is_personal(self, surface: Surface | None) -> bool:
        return bool(surface and self._gathered.materials.is_personal(surface.used_materials()))

    def _template(self, members: ObjectSet) -> _Template:
        gathered, objects, shown = self._gathered, members.objects, members.shown_in_order
        surfaces = list(map(gathered.surfaces.get, objects))
        extras = list(map(gathered.game_data.extras.get, objects))
        if shown is not objects:
            for row in (row for row, obj in enumerate(objects) if obj not in members.shown):
                surfaces[row] = extras[row] = None
        turned = [obj for obj in compress(objects, map(not_, surfaces)) if obj.type in aimed.TYPES]
        # Most nodes have a mesh and extras and no more, and are made in bulk. The rest go one by one.
        special = _among(members.shown, turned) + _among(gathered.game_data.extensions, shown)
        personal = set(filter(self._is_personal, set(surfaces)))
        return _Template(
            *self._hierarchy(members, turned),
            surfaces=surfaces,
            extras=extras,
            properties={members.row[obj]: self._properties(obj) for obj in special},
            scatterers=_among(gathered.instancers, shown),
            referring=_among(gathered.game_data.referring, shown),
            rigged=_among(self._rigging.objects, objects),
            wearers=list(compress(objects, map(personal.__contains__, surfaces))) if personal else [],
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
        return (
            self._table.add(collection.name, row, matrices.translation(-np.array(offset)))
            if any(offset)
            else row
        )

    def _scatter(self, result: Evaluated, parent: int, through: tuple[Object, ...]) -> None:
        """Add Geometry Nodes and particle instances."""
        instances, placements = result.instances, result.placements.copy()
        extras = {
            source: self._gathered.game_data.extras.get(source.obj) for source in dict.fromkeys(instances)
        }
        special = {source: body for source in extras if source.obj and (body := self._properties(source.obj))}
        if turned := {source for source in extras if source.obj and source.obj.type in aimed.TYPES}:
            rows = [row for row, source in enumerate(instances) if source in turned]
            placements[rows] = placements[rows] @ AIM
        labels, _, surfaces = zip(*instances)
        added = self._table.extend(
            labels, [parent] * len(labels), placements, surfaces, list(map(extras.get, instances))
        )
        if special:
            self._table.properties.update(
                (row, special[s]) for row, s in zip(added, instances) if s in special
            )
        if personal := {source for source in extras if self._is_personal(source.surface)}:
            self.wearers += [
                Wearer(added[index], source.obj or through[0], through, result, index)
                for index, source in enumerate(instances)
                if source in personal
            ]

    def _properties(self, obj: Object) -> Json:
        run, bodies = self._run, self._gathered.game_data.extensions.get(obj, {})
        if obj.type == "LIGHT":
            body = lights.body(obj, run.scene, run.options.engine, run.findings)
            bodies = bodies | {LIGHTS: {"light": self._element(f"{LIGHTS}/lights", body, obj.data)}}
        elif obj.type == "CAMERA" and (body := cameras.body(obj, run.scene, run.findings)):
            return present(extensions=bodies, camera=self._element("cameras", body, obj.data))
        return {"extensions": bodies} if bodies else {}

    def _element(self, kind: str, body: Json, data: ID) -> Element:
        """One that is keyed stays apart from its equals."""
        identity = data.name_full if data in self._gathered.motion.keyed else names.stem(data.name)
        ours = shadow.write(data) if isinstance(data, Light) else {}
        element = Element(
            kind,
            body | present(extras=custom_properties.of(data, self._run.findings) | ours),
            data.name,
            identity=identity,
        )
        self._pointed.setdefault(data, {})[element.digest] = element
        return element
