"""Finds things in node trees."""

from collections.abc import Iterable, Iterator

from bpy.types import Node, NodeSocket, NodeTree


def all_nodes(tree: NodeTree | None) -> Iterator[Node]:
    """The nodes of a tree and of the groups in it."""
    trees = [tree] if tree else []
    for current in trees:
        for node in current.nodes:
            yield node
            if node.type == "GROUP" and node.node_tree and node.node_tree not in trees:
                trees.append(node.node_tree)


def output_node(tree: NodeTree) -> Node | None:
    """The output that EEVEE uses, being the nearer to a game's renderer, or else Cycles'."""
    return tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES")


def group_output(tree: NodeTree | None) -> Node | None:
    return (
        next((n for n in tree.nodes if n.type == "GROUP_OUTPUT" and n.is_active_output), None)
        if tree
        else None
    )


def by_identifier(sockets: Iterable[NodeSocket], identifier: str) -> NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)


def surface_shader(tree: NodeTree) -> Node | None:
    """The node that feeds the output's Surface, past any reroutes."""
    node, name = output_node(tree), "Surface"
    while node and (links := node.inputs[name].links):
        if (node := links[0].from_node).type != "REROUTE":
            return node
        name = 0
    return None
