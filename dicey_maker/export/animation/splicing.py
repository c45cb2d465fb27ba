"""Grafts the joints, skins, morphs and animations of a donor document onto our own nodes."""

from collections.abc import Collection, Iterator, Mapping

from ...gltf.asset import Asset
from ...gltf.elements import Element, Json, present
from ...gltf.splice import Donor
from ...rules import matrices

# With the identity of each.
_TRANSFORM = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}


def _pose(node: Json) -> Json:
    rounded = {key: [round(value, 6) + 0.0 for value in node[key]] for key in _TRANSFORM if key in node}
    return {key: values for key, values in rounded.items() if values != _TRANSFORM[key]}


class Spliced:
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
    def empty(cls) -> "Spliced":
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
    """One spliced going into one document, once for each place where its members appear."""

    def __init__(self, spliced: Spliced, asset: Asset) -> None:
        self._performance, self._table, self._asset = spliced, asset.nodes, asset
        self._channels: list[list[Json]] = [[] for _ in spliced.animations]

    def attach(self, member_rows: Mapping[int, int], shown: Collection[int]) -> None:
        """`member_rows` has the row of each member that appears here; only the `shown` get meshes."""
        spliced, table, nodes = self._performance, self._table, self._performance.nodes
        present_members = {n: spliced.node_of[n] for n in member_rows if n in spliced.node_of}
        rows = {index: member_rows[number] for number, index in present_members.items()}
        verbatim = spliced.moved.intersection(rows)
        for index in list(rows):
            for joint, parent in spliced.joints(index):
                rows[joint] = table.add(nodes[joint].get("name", ""), rows[parent], matrices.identities(1)[0])
                table.extras[rows[joint]] = nodes[joint].get("extras")
                verbatim.add(joint)
                for child in nodes[joint].get("children", ()):
                    if child in rows:
                        table.parents[rows[child]] = rows[joint]
                        verbatim.add(child)
        for index in verbatim:
            table.posed[rows[index]] = _pose(nodes[index])
        drawn = [
            index for number, index in present_members.items() if number in shown and "mesh" in nodes[index]
        ]
        for index in drawn:
            self._mesh(rows[index], nodes[index], rows)
        for channels, animation in zip(self._channels, spliced.animations):
            for channel in animation["channels"]:
                index, path = channel["target"]["node"], channel["target"]["path"]
                if index in rows and (path in _TRANSFORM or index in drawn):
                    channels.append(
                        {"sampler": channel["sampler"], "target": {"node": rows[index], "path": path}}
                    )

    def _mesh(self, row: int, node: Json, rows: Mapping[int, int]) -> None:
        donor = self._performance.donor
        self._table.meshes[row] = donor.part("meshes", node["mesh"])
        if "skin" in node:
            skin = donor.body("skins", node["skin"])
            body = {
                "inverseBindMatrices": skin["inverseBindMatrices"],
                "joints": [rows[j] for j in skin["joints"]],
            }
            self._table.set(row, skin=Element("skins", body, skin.get("name", "")))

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
                self._asset.animations.append(Element("animations", body, name, identity=name))
                yield
