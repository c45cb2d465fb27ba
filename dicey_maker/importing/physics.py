"""Turns a file's OMI physics into our settings, before Blender's importer makes objects of its nodes."""

from collections.abc import Iterator
from typing import Any

from ..gamedata.physics import BODY, MESH_NODE, SHAPE_NODE, SHAPE_TYPES, SHAPES
from ..rules.behaviors import is_vector
from ..rules.findings import Findings
from ..rules.physics import Physics
from ..rules.refusal import Refusal
from ..scene.storage import stored

_KINDS = {name: kind for kind, name in SHAPE_TYPES.items()}
_UNSOUND = (Refusal, LookupError, TypeError, AttributeError)


class Translation:
    """The `unwanted` nodes go. The `hidden` become shapes that are disabled in renders, and the `cubes` empties."""

    def __init__(self, data: Any, findings: Findings) -> None:
        self._data, self._nodes = data, data.nodes or []
        self.unwanted, self.hidden, self.cubes = set[int](), set[int](), set[int]()
        bodies = {
            at: node.extensions[BODY]
            for at, node in enumerate(self._nodes)
            if BODY in (node.extensions or ())
        }
        self._parents = {
            child: at
            for at, node in enumerate(self._nodes if bodies else ())
            for child in node.children or ()
        }
        self._settings: dict[int, Physics] = {}
        for step in (self._read_body, self._read_shape):
            for index, body in bodies.items():
                try:
                    step(index, body)
                except _UNSOUND:
                    findings.add(
                        self._nodes[index].name or f"node {index}", f"Its {BODY} is unsound, and is left out."
                    )
        for index, settings in self._settings.items():
            extras = self._nodes[index].extras
            self._nodes[index].extras = (extras if isinstance(extras, dict) else {}) | {
                stored.PHYSICS: settings.text
            }

    def _read_body(self, index: int, body: Any) -> None:
        node = self._nodes[index]
        if motion := body.get("motion"):
            self._settings[index] = Physics(motion["type"].upper(), mass=motion.get("mass", 1)).checked()
            for child in node.children or ():
                inner = self._nodes[child]
                is_ours = inner.name == f"{node.name}{MESH_NODE}" and not (
                    inner.translation or inner.rotation
                )
                if (
                    is_ours
                    and node.mesh is None
                    and not (inner.scale and (node.scale or self._others(index)))
                ):
                    node.mesh, node.scale = inner.mesh, inner.scale or node.scale
                    self.unwanted.add(child)
        elif "trigger" in body:
            self._settings[index] = Physics("TRIGGER")

    def _others(self, index: int) -> list[int]:
        """Its children, but for those that the export made of it."""
        made = [f"{self._nodes[index].name}{ending}" for ending in (MESH_NODE, SHAPE_NODE)]
        return [child for child in self._nodes[index].children if self._nodes[child].name not in made]

    def _subtree(self, index: int) -> Iterator[int]:
        for each in (pending := [index]):
            pending += self._nodes[each].children or ()
            yield each

    def _fitted_to(self, index: int) -> int | None:
        """The node whose mesh an export made this shape of. Any other shape becomes a hand-made one."""
        node, parent = self._nodes[index], self._parents.get(index)
        for each in self._subtree(parent) if parent is not None and not node.children else ():
            if node.name == f"{self._nodes[each].name}{SHAPE_NODE}":
                return each if self._nodes[each].mesh is not None and each not in self.hidden else None
        return None

    def _read_shape(self, index: int, body: Any) -> None:
        if (number := (body.get("collider") or body.get("trigger") or {}).get("shape")) is None:
            return
        shape, node, parent = (
            self._data.extensions[SHAPES]["shapes"][number],
            self._nodes[index],
            self._parents.get(index),
        )
        kind, fields = _KINDS[shape["type"]], shape.get(shape["type"], {})
        if (owner := self._fitted_to(index)) is not None:
            self._settings.pop(index, None)
            self._settings[owner] = self._settings.get(owner, Physics("STATIC"))._replace(shape=kind)
            self.unwanted.add(index)
            return
        if node.mesh is None and not node.children:
            if kind in ("HULL", "MESH"):
                node.mesh = range(len(self._data.meshes))[fields["mesh"]]
                self.hidden.add(index)
            else:
                node.scale = [
                    side * each / 2 for side, each in zip(_size(kind, fields), node.scale or (1, 1, 1))
                ]
                self.cubes.add(index)
        own = self._settings.get(index, Physics("STATIC"))._replace(shape=kind)
        is_in_trigger = own.body == self._settings.get(parent, own._replace(body="")).body == "TRIGGER"
        self._settings[index] = own._replace(body="STATIC") if is_in_trigger else own


def _size(kind: str, fields: Any) -> list[float]:
    width = 2 * fields.get("radiusTop", fields.get("radius", 0.5))
    height = (
        width
        if kind == "SPHERE"
        else fields.get("height", 2) + width * (kind == "CAPSULE" and "radiusTop" in fields)
    )
    if not is_vector(size := fields.get("size", [1, 1, 1]) if kind == "BOX" else [width, height, width]):
        raise Refusal("Its size is not three numbers.")
    return size
