"""All that one file will hold, as data. Passes change it, Check counts it, and only then does it become text."""

from dataclasses import dataclass, field

from .elements import Element, Json
from .nodes import NodeTable


@dataclass
class Asset:
    """`extras` are those of glTF's `asset`, and `extensions` those of its root. Any body may hold elements."""

    nodes: NodeTable = field(default_factory=NodeTable)
    # What no node points at: animations, and the skins of armatures without a mesh.
    loose: list[Element] = field(default_factory=list)
    # Buffer views that come first, in this order, since like bytes side by side compress better.
    leading: list[Element] = field(default_factory=list)
    # A node for each object, where `nodes` no longer has that.
    plain_nodes: NodeTable | None = None
    scene: Json = field(default_factory=dict)
    extras: Json = field(default_factory=dict)
    extensions: dict[str, Json] = field(default_factory=dict)
    required: set[str] = field(default_factory=set)
