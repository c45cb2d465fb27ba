"""Turns a file of the Web target back into one with plain buffers and a node for each object."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gamedata import prefab_instance
from ..gamedata.batches import INSTANCES, INSTANCING, MERGED
from ..gamedata.physics import BODY, MESH_NODE, SHAPE_NODE
from ..gltf import accessors, meshopt, node_text, quantizing
from ..gltf.document import GENERATOR
from ..gltf.elements import COMPONENT_TYPES, SHAPES, Bytes, Json, present
from ..gltf.geometry import transformed
from ..gltf.nodes import TO_GLTF
from ..rules import matrices, quaternions
from ..rules.matrices import Floats
from ..scene.storage import stored

# What reading a damaged file raises.
DAMAGE = (OSError, LookupError, ValueError, TypeError, AttributeError)
_IDENTITY = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def is_packed(document: Json) -> bool:
    is_ours = str(document["asset"].get("generator")).startswith(GENERATOR)
    return is_ours and meshopt.EXTENSION in str(document.get("extensionsRequired"))


def unpack(document: Json, buffer: Bytes) -> bytes:
    """Changes the document, and gives its new buffer."""
    file = File(document, buffer)
    for key in ("extensionsUsed", "extensionsRequired"):
        document[key] = [name for name in document[key] if name not in (meshopt.EXTENSION, INSTANCING)]
    return file.buffer()


def _decoded(fields: Json, buffer: Bytes) -> bytes:
    data = bytes(buffer[fields.get("byteOffset", 0) :][: fields["byteLength"]])
    if fields.get("mode") == "INDICES":
        return meshopt.decode_indices(data, fields["count"]).astype(f"u{fields['byteStride']}").tobytes()
    if "mode" not in fields:
        return data
    rows = meshopt.decode_attributes(data, fields["count"], fields["byteStride"])
    return quantizing.unpacked(rows, fields.get("filter", "NONE")).tobytes()


def _composed(translation: Any, rotation: Any, scale: Any) -> Floats:
    rotation = np.array(rotation, float).reshape(-1, 4)
    stack = matrices.identities(len(translation))
    stack[:, :3, :3] = quaternions.to_matrices(rotation / np.linalg.norm(rotation, axis=1, keepdims=True))
    stack[:, :3, :3] *= np.reshape(scale, (-1, 1, 3))
    stack[:, :3, 3] = translation
    return stack


def _matrices(nodes: list[Json]) -> Floats:
    return _composed(*([node.get(key, default) for node in nodes] for key, default in _IDENTITY.items()))


class File:
    def __init__(self, document: Json, buffer: Bytes) -> None:
        self._document, self._nodes, self._views = document, document["nodes"], document["bufferViews"]
        self._data = [
            _decoded(view.pop("extensions", {}).get(meshopt.EXTENSION, view), buffer) for view in self._views
        ]
        self._parents = {
            child: at for at, node in enumerate(self._nodes) for child in node.get("children", ())
        }
        self._worlds = self._world_matrices()
        self._separate()

    def _world_matrices(self) -> Floats:
        """The last is the scene's, which stands for the parent -1."""
        worlds, seen = np.concatenate([_matrices(self._nodes), matrices.identities(1)]), set[int]()
        for parent, index in (pending := [(-1, root) for root in self._children(-1)]):
            if index not in seen:
                seen.add(index)
                worlds[index] = worlds[parent] @ worlds[index]
                pending += [(index, child) for child in self._nodes[index].get("children", ())]
        return worlds

    def triangle_corners(self) -> Floats:
        """Of all that is drawn, at rest."""
        return np.concatenate(
            [
                matrices.transformed(
                    world, self._values(each["attributes"]["POSITION"])[self._values(each["indices"])]
                )
                for node, world in zip(self._nodes, self._world_matrices())
                for each in (self._document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ())
            ]
        )

    def buffer(self) -> bytes:
        pieces, offset = [data + bytes(-len(data) % 4) for data in self._data], 0
        for view, data, piece in zip(self._views, self._data, pieces):
            view |= {"buffer": 0, "byteOffset": offset, "byteLength": len(data)}
            offset += len(piece)
        self._document["buffers"] = [{"byteLength": offset}]
        return b"".join(pieces)

    def _children(self, parent: int) -> list[int]:
        return (
            self._nodes[parent].setdefault("children", [])
            if parent >= 0
            else self._document["scenes"][0]["nodes"]
        )

    def _values(self, index: int) -> NDArray[Any]:
        return accessors.read(
            self._document["accessors"][index], lambda view: (self._views[view], self._data[view])
        )

    def _add_accessor(self, values: NDArray[Any]) -> int:
        self._views.append({})
        self._data.append(values.tobytes())
        fields = {"componentType": COMPONENT_TYPES[values.dtype.str[1:]], "type": SHAPES[values.shape[1:]]}
        self._document["accessors"].append(
            fields | {"bufferView": len(self._views) - 1, "count": len(values)}
        )
        return len(self._document["accessors"]) - 1

    def _add_node(self, node: Json, parent: int) -> int:
        self._children(parent).append(len(self._nodes))
        self._nodes.append(node)
        return len(self._nodes) - 1

    def _separate(self) -> None:
        """The nodes that draw many objects come last in a file, so they can go without renumbering any other."""
        batches = []
        while self._nodes and self._nodes[-1].get("extras", {}).keys() & {INSTANCES, MERGED}:
            index = len(self._nodes) - 1
            batches.append((index, self._nodes.pop()))
            self._children(self._parents.get(index, -1)).remove(index)
        for index, node in reversed(batches):
            (self._add_instances if INSTANCES in node["extras"] else self._add_merged)(index, node)

    def _add_objects(self, index: int, about: Json, stack: Floats, meshes: list[int]) -> list[int]:
        """The node of each. One that was only the mesh of its parent goes back onto that."""
        parents, made = about.get("parents") or [self._parents.get(index, -1)] * len(stack), []
        local = matrices.inverses(self._worlds[parents]) @ self._worlds[index] @ stack
        for name, parent, transform, mesh in zip(
            about["names"], parents, node_text.transforms(TO_GLTF.T @ local @ TO_GLTF), meshes, strict=True
        ):
            if (
                parent >= 0
                and name == self._nodes[parent]["name"] + MESH_NODE
                and "mesh" not in self._nodes[parent]
            ):
                self._nodes[parent]["mesh"] = mesh
                made.append(parent)
            else:
                made.append(self._add_node({"name": name, "mesh": mesh, **transform}, parent))
        return made

    def _add_instances(self, index: int, node: Json) -> None:
        about, found = node["extras"][INSTANCES], node["extensions"][INSTANCING]["attributes"]
        stack = _composed(
            *(
                self._values(found[key.upper()]) if key.upper() in found else default
                for key, default in _IDENTITY.items()
            )
        )
        made = self._add_objects(index, about, stack, [node["mesh"]] * len(stack))
        for row, entry, collider in zip(made, about["index"], about.get("collider") or [-1] * len(made)):
            own, extras = self._nodes[row], dict(about["data"][entry])
            source = extras.pop(stored.PREFAB, None)
            own |= present(
                extras=extras, extensions=source and {prefab_instance.EXTENSION.name: {"source": source}}
            )
            if collider >= 0:
                transform = dict(about["colliders"][collider])
                body = {BODY: {"collider": {"shape": transform.pop("shape")}}}
                self._add_node({"name": own["name"] + SHAPE_NODE, "extensions": body, **transform}, row)

    def _add_merged(self, index: int, node: Json) -> None:
        about, meshes = node["extras"][MERGED], self._document["meshes"]
        stack, parts = (
            _matrices(about["transforms"]),
            [{"name": name, "primitives": []} for name in about["names"]],
        )
        for primitive, runs in zip(meshes[node["mesh"]]["primitives"], about["parts"], strict=True):
            columns = {name: self._values(each) for name, each in primitive["attributes"].items()}
            triangles = np.split(
                self._values(primitive["indices"]).reshape(-1, 3), np.cumsum([count for _, count in runs])
            )
            for (number, _), own in zip(runs, triangles):
                back, low, high = np.linalg.inv(stack[number]), int(own.min()), int(own.max()) + 1
                attributes = {
                    name: self._add_accessor(transformed(name, rows[low:high], back).astype("f4"))
                    for name, rows in columns.items()
                }
                indices = self._add_accessor((own[:, :: -1 if np.linalg.det(back) < 0 else 1] - low).ravel())
                parts[number]["primitives"].append(primitive | {"attributes": attributes, "indices": indices})
        self._add_objects(index, about, stack, list(range(len(meshes), len(meshes) + len(parts))))
        meshes += parts
