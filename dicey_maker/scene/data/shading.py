"""Finds things in node trees."""

from collections.abc import Collection, Iterator

from bpy.types import Material, Node, NodeSocket, NodeTree

from ..quirks import versions


def all_nodes(tree: NodeTree | None) -> Iterator[Node]:
    """The nodes of a tree and of the groups in it."""
    trees = [tree] if tree else []
    for current in trees:
        for node in current.nodes:
            yield node
            if node.type == "GROUP" and node.node_tree and node.node_tree not in trees:
                trees.append(node.node_tree)


def used_nodes(material: Material, types: Collection[str] = ()) -> list[Node]:
    """The nodes that feed another; with `types`, only those."""
    return [
        node
        for node in all_nodes(versions.node_tree(material))
        if (not types or node.type in types)
        and not node.mute
        and any(output.is_linked for output in node.outputs)
    ]


class Wiring:
    """What feeds each input. `socket.links` would scan the tree for every question."""

    def __init__(self, tree: NodeTree) -> None:
        self._sources = {
            link.to_socket: link.from_socket for link in tree.links if link.is_valid and not link.is_muted
        }

    def source(self, socket: NodeSocket) -> NodeSocket | None:
        """The output that feeds the input, past any reroutes."""
        source = self._sources.get(socket)
        while source and source.node.type == "REROUTE":
            source = self._sources.get(source.node.inputs[0])
        return source

    def linked_inputs(self, node: Node) -> list[NodeSocket]:
        return [socket for socket in self._sources if socket.node == node]


def output_node(tree: NodeTree) -> Node | None:
    """The output that EEVEE uses, being the nearer to a game's renderer, or else Cycles'."""
    return tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES")


def surface_shader(tree: NodeTree) -> Node | None:
    """The node that feeds the output's Surface."""
    output = output_node(tree)
    source = output and Wiring(tree).source(output.inputs["Surface"])
    return source.node if source else None


def tangent_uv(material: Material) -> str | None:
    """The UV map that the material needs tangents along; "" is the default one."""
    return next((n.uv_map for n in used_nodes(material, ("NORMAL_MAP", "TANGENT"))), None)


def uv_attribute_nodes(material: Material) -> list[Node]:
    """The Attribute nodes that stand in for a UV map."""
    return [node for node in used_nodes(material, ("ATTRIBUTE",)) if node.outputs["Vector"].is_linked]


def has_tiles(material: Material) -> bool:
    return any(node.image and node.image.source == "TILED" for node in used_nodes(material, ("TEX_IMAGE",)))


def is_remapped(node: Node) -> bool:
    """Whether an Image Texture node moves its UVs itself, by the Texture Mapping in its properties."""
    mapping = node.texture_mapping
    return any(mapping.translation) or any(mapping.rotation) or mapping.scale[:] != (1, 1, 1)
