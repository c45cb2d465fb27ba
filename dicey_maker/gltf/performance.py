"""Grafts the joints, skins, morphs and animations of a donor document onto our own nodes."""

from collections.abc import Collection, Iterator, Mapping

from ..rules import matrices
from .document import Document
from .nodes import NodeTable
from .parts import Json, Part, present, to_json
from .splice import Donor

# With the identity of each.
_TRANSFORM = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def _transform_text(node: Json) -> str:
    """Without the noise in the last digits, which would differ after each import."""
    rounded = {key: [round(value, 6) + 0.0 for value in node[key]] for key in _TRANSFORM if key in node}
    return "".join(
        f',"{key}":{to_json(values)}' for key, values in rounded.items() if values != _TRANSFORM[key]
    )


class Performance:
    """A donor in which some nodes stand for numbered members, and the others are their joints.

    The channels of `freed` members are relative to their parent inverse matrix, not to their parent.
    """

    def __init__(self, donor: Donor, marker: str, freed: Collection[int]) -> None:
        self.donor, self.freed = donor, freed
        self.nodes: list[Json] = donor.document.get("nodes", [])
        self.node_of = {
            node["extras"].pop(marker): index
            for index, node in enumerate(self.nodes)
            if marker in node.get("extras", ())
        }
        self._members = set(self.node_of.values())
        self.animations: list[Json] = []
        self.moved: set[int] = set()

    @classmethod
    def empty(cls) -> "Performance":
        return cls(Donor({}, b""), "", ())

    def cut(self) -> Iterator[None]:
        """Cut the animations into parts, with a pause after each."""
        for index in range(len(self.donor.document.get("animations", ()))):
            self.animations.append(animation := self.donor.body("animations", index))
            targets = [channel["target"] for channel in animation["channels"]]
            self.moved.update(target["node"] for target in targets if target["path"] in _TRANSFORM)
            yield

    def joints(self, index: int) -> list[tuple[int, int]]:
        """The joints below a node, each with its parent, parents first."""
        found = [(index, -1)]
        for parent, _ in found:
            found += [
                (child, parent)
                for child in self.nodes[parent].get("children", ())
                if child not in self._members
            ]
        return found[1:]

    def has_morphs(self, number: int) -> bool:
        mesh = self.nodes[self.node_of[number]].get("mesh") if number in self.node_of else None
        return mesh is not None and "targets" in self.donor.document["meshes"][mesh]["primitives"][0]


class Graft:
    """One performance going into one document, once for each place where its members appear."""

    def __init__(self, performance: Performance, table: NodeTable, document: Document) -> None:
        self._performance, self._table, self._document = performance, table, document
        self._channels: list[list[Json]] = [[] for _ in performance.animations]

    def attach(self, member_rows: Mapping[int, int], shown: Collection[int]) -> None:
        """`member_rows` has the row of each member that appears here; only the `shown` get meshes."""
        performance, table, nodes = self._performance, self._table, self._performance.nodes
        present_members = {n: performance.node_of[n] for n in member_rows if n in performance.node_of}
        rows = {index: member_rows[number] for number, index in present_members.items()}
        verbatim = performance.moved.intersection(rows)
        for index in list(rows):
            for joint, parent in performance.joints(index):
                fields = to_json(
                    present(name=nodes[joint].get("name", ""), extras=nodes[joint].get("extras"))
                )
                rows[joint] = table.extend([fields[1:-1]], [rows[parent]], matrices.identities(1))[0]
                verbatim.add(joint)
                for child in nodes[joint].get("children", ()):
                    if child in rows:
                        table.parents[rows[child]] = rows[joint]
                        verbatim.add(child)
        for index in verbatim:
            table.verbatim[rows[index]] = _transform_text(nodes[index])
        drawn = [
            index for number, index in present_members.items() if number in shown and "mesh" in nodes[index]
        ]
        for index in drawn:
            table.fields[rows[index]] += self._mesh_fields(nodes[index], rows)
        for channels, animation in zip(self._channels, performance.animations):
            for channel in animation["channels"]:
                index, path = channel["target"]["node"], channel["target"]["path"]
                if index in rows and (path in _TRANSFORM or index in drawn):
                    channels.append(
                        {"sampler": channel["sampler"], "target": {"node": rows[index], "path": path}}
                    )

    def _mesh_fields(self, node: Json, rows: Mapping[int, int]) -> str:
        donor = self._performance.donor
        fields = f',"mesh":{self._document.add(donor.part("meshes", node["mesh"]))}'
        if "skin" in node:
            skin = donor.body("skins", node["skin"])
            body = {
                "inverseBindMatrices": skin["inverseBindMatrices"],
                "joints": [rows[j] for j in skin["joints"]],
            }
            fields += f',"skin":{self._document.add(Part("skins", body, skin.get("name", "")))}'
        return fields

    def finish(self) -> Iterator[None]:
        """Add the animations, with a pause after each."""
        for channels, animation in zip(self._channels, self._performance.animations):
            if channels:
                used = {old: new for new, old in enumerate(dict.fromkeys(c["sampler"] for c in channels))}
                body = present(
                    channels=[channel | {"sampler": used[channel["sampler"]]} for channel in channels],
                    samplers=[animation["samplers"][old] for old in used],
                    extras=animation.get("extras"),
                )
                name = animation.get("name", "")
                self._document.add(Part("animations", body, name, identity=name))
                yield
