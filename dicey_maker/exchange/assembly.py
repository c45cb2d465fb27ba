"""Lays what was gathered out as the nodes of one document."""

import numpy as np
from bpy.types import Collection, Object

from ..gltf.document import LIGHTS, Document
from ..gltf.nodes import AIM, NodeTable, to_gltf_vector
from ..gltf.parts import Json, Part, present, to_json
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

_BATCH = 2500
_PLACING = Progress("Placing nodes", 0.85)


class _Template:
    """A group's rows, ready to be added wherever the group appears."""

    def __init__(self, group: Group, fields: list[str], gathered: Gathered) -> None:
        self.fields = fields
        self.locals = gathered.spaces.locals[gathered.spaces.rows(group.objects)]
        aimed = np.array([obj.type in optics.AIMED_TYPES for obj in group.objects] + [False])
        self.locals[aimed[:-1]] = self.locals[aimed[:-1]] @ AIM
        self.locals[aimed[group.parents]] = AIM.T @ self.locals[aimed[group.parents]]
        shown = [(row, obj) for row, obj in enumerate(group.objects) if obj in group.shown]
        self.lights = [(row, obj) for row, obj in shown if aimed[row] and obj.type == "LIGHT"]
        self.instancers = [
            (row, gathered.instancers[obj]) for row, obj in shown if obj in gathered.instancers
        ]
        self.cast = {gathered.cast[obj]: row for row, obj in enumerate(group.objects) if obj in gathered.cast}
        self.shown_cast = {number for number, row in self.cast.items() if group.objects[row] in group.shown}


class Assembly:
    def __init__(self, survey: Survey, gathered: Gathered, run: Run) -> None:
        self._survey, self._gathered, self._run = survey, gathered, run
        self._document, self._table = Document(), NodeTable()
        self._graft = Graft(gathered.performance, self._table, self._document)
        self._templates: dict[Group, _Template] = {}
        self._mesh_fields: dict[Surface | None, str] = {None: ""}
        self._lights: list[tuple[int, Object]] = []

    def document(self, top: Group) -> Steps[Document]:
        document, table, run = self._document, self._table, self._run
        pending = [(top, -1)]
        for count, (group, parent) in enumerate(pending):
            pending += yield from self._place(group, parent)
            if count % 500 == 0:
                yield _PLACING
        for row, obj in self._lights:
            table.fields[row] += self._extensions(obj, self._light(obj, row))
        for _ in self._graft.finish():
            yield _PLACING
        table.split_shear()
        transforms: list[str] = []
        for batch in batches(len(table), _BATCH * 2):
            transforms += table.transforms(batch)
            yield _PLACING
        document.nodes, roots = table.texts(transforms)
        document.scene = present(
            name=run.scene.name, nodes=roots, extras=extras.of_data(run.scene, run.notes)
        )
        if run.options.small_world:
            document.asset["extras"] = SMALL_WORLD_EXTRAS
        yield _PLACING
        return document

    def _place(self, group: Group, parent: int) -> Steps[list[tuple[Group, int]]]:
        """Add the group's nodes below a row. Gives the groups that its instancers bring, with their parents."""
        if group not in self._templates:
            fields = []
            for batch in batches(len(group.objects), _BATCH):
                fields += [self._fields(obj, obj in group.shown) for obj in group.objects[batch]]
                yield _PLACING
            self._templates[group] = _Template(group, fields, self._gathered)
        template, table, start = self._templates[group], self._table, len(self._table)
        table.extend(
            template.fields, [parent if p < 0 else start + p for p in group.parents], template.locals
        )
        self._lights += [(start + row, obj) for row, obj in template.lights]
        for row, result in template.instancers:
            self._scatter(result, start + row)
        if template.cast:
            self._attach_cast(group, template, start)
        return [
            (self._survey.instanced[collection], self._offset(collection, start + row))
            for row, collection in group.instancers
        ]

    def _offset(self, collection: Collection, row: int) -> int:
        offset = collection.instance_offset
        if not any(offset):
            return row
        return self._table.add_helper(collection.name, row, matrices.translation(-np.array(offset)))

    def _attach_cast(self, group: Group, template: _Template, start: int) -> None:
        table, spaces = self._table, self._gathered.spaces
        for number, row in template.cast.items():
            if number in self._gathered.performance.freed:
                obj = group.objects[row]
                frame = spaces.parent_inverses[spaces.row[obj]]
                frame = AIM.T @ frame if obj.parent.type in optics.AIMED_TYPES else frame
                if not np.allclose(frame, np.eye(4)):
                    table.parents[start + row] = table.add_helper(
                        "Parent Inverse", table.parents[start + row], frame
                    )
        self._graft.attach(
            {number: start + row for number, row in template.cast.items()}, template.shown_cast
        )

    def _scatter(self, result: Evaluated, parent: int) -> None:
        """Add Geometry Nodes and particle instances."""
        fields = {
            source: f'"name":{to_json(source.name)}' + self._content(source.obj, source.surface)
            for source in dict.fromkeys(result.instances)
        }
        placements: Floats = result.placements.copy()
        if aimed := {source for source in fields if source.obj and source.obj.type in optics.AIMED_TYPES}:
            rows = [row for row, source in enumerate(result.instances) if source in aimed]
            placements[rows] = placements[rows] @ AIM
            objects = [(len(self._table) + row, result.instances[row].obj) for row in rows]
            self._lights += [(row, obj) for row, obj in objects if obj and obj.type == "LIGHT"]
        parents = [parent] * len(placements)
        self._table.extend([fields[source] for source in result.instances], parents, placements)

    def _fields(self, obj: Object, is_shown: bool) -> str:
        name = f'"name":{to_json(obj.name)}'
        return name + self._content(obj, self._gathered.surfaces.get(obj)) if is_shown else name

    def _content(self, obj: Object | None, surface: Surface | None) -> str:
        """All but a light's extensions, which can depend on where the node ends up."""
        if (fields := self._mesh_fields.get(surface)) is None:
            assert surface
            fields = self._mesh_fields[surface] = (
                f',"mesh":{self._document.add(self._gathered.meshes[surface])}'
            )
        if obj is None:
            return fields
        if obj in self._gathered.extensions and obj.type != "LIGHT":
            fields += self._extensions(obj, {})
        if (
            not surface
            and obj.type == "CAMERA"
            and (camera := optics.camera(obj, self._run.scene, self._run.notes))
        ):
            fields += f',"camera":{self._document.add(camera)}'
        return fields + self._gathered.extras[obj]

    def _extensions(self, obj: Object, more: Json) -> str:
        bodies = self._gathered.extensions.get(obj, {}) | more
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
        part = Part(
            "lights",
            body,
            obj.data.name,
            identity=str(row) if run.options.small_world else names.stem(obj.data.name),
        )
        return {LIGHTS: {"light": self._document.add(part)}}
