"""Lays what was gathered out as the nodes of one document."""

from collections.abc import Collection as Members
from dataclasses import dataclass
from itertools import chain, compress, repeat
from operator import not_

import numpy as np
from bpy.types import Collection, Object
from numpy.typing import NDArray

from ..gltf.document import LIGHTS, Document
from ..gltf.nodes import AIM, NodeTable, to_gltf_vector, transform_texts
from ..gltf.parts import Json, Part, present, quote, to_json
from ..gltf.performance import Graft
from ..rules import matrices, names
from ..rules.matrices import Floats
from . import extras, optics
from .evaluation import Evaluated
from .gathering import Gathered
from .run import Run
from .steps import Progress, Steps, batches
from .surfaces import Surface
from .survey import Group, Survey

SMALL_WORLD_EXTRAS = {"schemaVersion": 2}

_BATCH = 1000
_PLACING = Progress("Placing nodes", 0.85)


@dataclass(frozen=True)
class _Template:
    """A group's rows, ready to be added wherever the group appears, and the objects that need more."""

    fields: list[str]
    parents: NDArray[np.intp]
    locals: Floats
    lights: list[Object]
    scatterers: list[Object]
    cast: list[Object]


def _among(members: Members[Object], objects: list[Object]) -> list[Object]:
    """The objects that are members, in their own order."""
    return list(filter(members.__contains__, objects)) if members else []


class Assembly:
    def __init__(self, top: Group, survey: Survey, gathered: Gathered, run: Run) -> None:
        self._top, self._survey, self._gathered, self._run = top, survey, gathered, run
        self._document, self._table = self._with_meshes(), NodeTable()
        self._graft = Graft(gathered.performance, self._table, self._document)
        self._templates: dict[Group, _Template] = {}
        self._lights: list[tuple[int, Object]] = []

    def _with_meshes(self) -> Document:
        """A document that has its meshes already. They are most of its JSON, and a move changes none."""
        gathered = self._gathered
        shown = list(chain.from_iterable(g.shown_in_order for g in self._survey.reached_from(self._top)))
        sources = (
            s
            for obj in _among(gathered.instancers, shown)
            for s in dict.fromkeys(gathered.instancers[obj].instances)
        )
        surfaces = dict.fromkeys(
            [*map(gathered.surfaces.get, shown), *(source.surface for source in sources)]
        )
        parts = [gathered.meshes[surface] for surface in surfaces if surface]
        key = ("meshes", *[(part.digest, part.names) for part in parts])
        return self._run.cache.get(key, lambda: Document.sealed(parts)).fork()

    def document(self) -> Steps[Document]:
        document, table, run = self._document, self._table, self._run
        pending = [(self._top, -1)]
        for count, (group, parent) in enumerate(pending):
            pending += self._place(group, parent)
            if count % _BATCH == 0:
                yield _PLACING
        for row, obj in self._lights:
            table.fields[row] += self._extensions(obj, self._light(obj, row))
        for _ in self._graft.finish():
            yield _PLACING
        table.split_shear()
        document.nodes, roots = table.texts((yield from self._transforms()))
        document.scene = present(
            name=run.scene.name, nodes=roots, extras=extras.of_data(run.scene, run.notes)
        )
        if run.options.small_world:
            document.asset["extras"] = SMALL_WORLD_EXTRAS
        yield _PLACING
        return document

    def _transforms(self) -> Steps[list[str]]:
        """Each node's transform as JSON. After a move, all but one are as in the last table of this length."""
        stack, cache = self._table.local_matrices(), self._run.cache
        key = ("transforms", len(stack))
        known, known_texts = cache.get(key, lambda: (np.nan, np.empty(len(stack), object)))
        texts, stale = known_texts.copy(), (stack != known).any(axis=(1, 2)).nonzero()[0]
        for batch in batches(len(stale), _BATCH):
            texts[stale[batch]] = transform_texts(stack[stale[batch]])
            yield _PLACING
        cache[key] = stack, texts
        return texts.tolist()

    def _place(self, group: Group, parent: int) -> list[tuple[Group, int]]:
        """Add the group's nodes below a row. Gives the groups that its instancers bring, with their parents."""
        if group not in self._templates:
            self._templates[group] = self._template(group)
        template, table, start = self._templates[group], self._table, len(self._table)
        parents = np.where(template.parents < 0, parent, template.parents + start)
        table.extend(template.fields, parents.tolist(), template.locals)
        self._lights += [(start + group.row[obj], obj) for obj in template.lights]
        for obj in template.scatterers:
            self._scatter(self._gathered.instancers[obj], start + group.row[obj])
        if template.cast:
            self._attach_cast({obj: start + group.row[obj] for obj in template.cast}, group)
        return [
            (self._survey.instanced[collection], self._offset(collection, start + row))
            for row, collection in group.instancers
        ]

    def _template(self, group: Group) -> _Template:
        gathered, objects, shown = self._gathered, group.objects, group.shown_in_order
        surfaces = list(map(gathered.surfaces.get, objects))
        contents = list(map(gathered.annotations.extras.get, objects, repeat("")))
        if shown is not objects:
            for row in (row for row, obj in enumerate(objects) if obj not in group.shown):
                surfaces[row], contents[row] = None, ""
        aimed = [obj for obj in compress(objects, map(not_, surfaces)) if obj.type in optics.AIMED_TYPES]
        # Most nodes have a mesh and extras and no more, and are joined in bulk. The rest go one by one.
        for obj in _among(group.shown, aimed) + _among(gathered.annotations.extensions, shown):
            contents[group.row[obj]] = self._content(obj)
        meshes = {surface: self._mesh(surface) for surface in dict.fromkeys(surfaces)}
        columns = (repeat('"name":'), map(quote, group.names), map(meshes.__getitem__, surfaces), contents)
        parents, stack = self._hierarchy(group, aimed)
        return _Template(
            fields=list(map("".join, zip(*columns))),
            parents=parents,
            locals=stack,
            lights=[obj for obj in aimed if obj.type == "LIGHT" and obj in group.shown],
            scatterers=_among(gathered.instancers, shown),
            cast=_among(gathered.cast, objects),
        )

    def _hierarchy(self, group: Group, aimed: list[Object]) -> tuple[NDArray[np.intp], Floats]:
        """Each object's parent within the group, or -1, and its matrix under that parent."""
        spaces = self._gathered.spaces
        rows = np.array(spaces.rows(group.objects), np.intp)
        parents, stack = spaces.parents[rows], spaces.locals[rows]
        order, is_child = rows.argsort(), parents >= 0
        parents[is_child] = order[rows.searchsorted(parents[is_child], sorter=order)]
        # Lights and cameras turn to glTF's aim, and their children turn back.
        if turned := [group.row[obj] for obj in aimed]:
            children = np.isin(parents, turned)
            stack[turned] = stack[turned] @ AIM
            stack[children] = AIM.T @ stack[children]
        return parents, stack

    def _offset(self, collection: Collection, row: int) -> int:
        offset = collection.instance_offset
        if not any(offset):
            return row
        return self._table.add_helper(collection.name, row, matrices.translation(-np.array(offset)))

    def _attach_cast(self, rows: dict[Object, int], group: Group) -> None:
        table, spaces, numbers = self._table, self._gathered.spaces, self._gathered.cast
        for obj, row in rows.items():
            if numbers[obj] in self._gathered.performance.freed:
                frame = spaces.parent_inverses[spaces.row[obj]]
                frame = AIM.T @ frame if obj.parent.type in optics.AIMED_TYPES else frame
                if not np.allclose(frame, np.eye(4)):
                    table.parents[row] = table.add_helper("Parent Inverse", table.parents[row], frame)
        shown = {numbers[obj] for obj in rows if obj in group.shown}
        self._graft.attach({numbers[obj]: row for obj, row in rows.items()}, shown)

    def _scatter(self, result: Evaluated, parent: int) -> None:
        """Add Geometry Nodes and particle instances."""
        fields = {}
        for source in dict.fromkeys(result.instances):
            content = self._content(source.obj) if source.obj else ""
            fields[source] = f'"name":{quote(source.name)}{self._mesh(source.surface)}{content}'
        placements = result.placements.copy()
        if aimed := {source for source in fields if source.obj and source.obj.type in optics.AIMED_TYPES}:
            rows = [row for row, source in enumerate(result.instances) if source in aimed]
            placements[rows] = placements[rows] @ AIM
            objects = [(len(self._table) + row, result.instances[row].obj) for row in rows]
            self._lights += [(row, obj) for row, obj in objects if obj and obj.type == "LIGHT"]
        self._table.extend(
            list(map(fields.__getitem__, result.instances)), [parent] * len(placements), placements
        )

    def _mesh(self, surface: Surface | None) -> str:
        return f',"mesh":{self._document.add(self._gathered.meshes[surface])}' if surface else ""

    def _content(self, obj: Object) -> str:
        """All but the mesh, and a light's extensions, which can depend on where the node ends up."""
        fields = "" if obj.type == "LIGHT" else self._extensions(obj, {})
        if obj.type == "CAMERA" and (camera := optics.camera(obj, self._run.scene, self._run.notes)):
            fields += f',"camera":{self._document.add(camera)}'
        return fields + self._gathered.annotations.extras[obj]

    def _extensions(self, obj: Object, more: Json) -> str:
        bodies = self._gathered.annotations.extensions.get(obj, {}) | more
        self._document.extensions_used.update(bodies)
        return f',"extensions":{to_json(bodies)}' if bodies else ""

    def _light(self, obj: Object, row: int) -> Json:
        run = self._run
        if not (body := optics.light(obj, run.scene, run.options.small_world, run.notes)):
            return {}
        if run.options.small_world and body["type"] != "point":
            # After AIM, the light shines along its node's Y in Blender's axes.
            forward = self._table.world_matrix(row)[:3, 1]
            direction = (forward / (np.linalg.norm(forward) or 1)).round(6) + 0.0
            body["extras"] = body.get("extras", {}) | {"direction": to_gltf_vector(direction.tolist())}
        identity = str(row) if run.options.small_world else names.stem(obj.data.name)
        return {LIGHTS: {"light": self._document.add(Part("lights", body, obj.data.name, identity=identity))}}
