"""Builds shader nodes that give a value."""

from typing import Any

from bpy.types import NodeTree

from ...export.materials import node_settings
from ...rules.shading import values
from ...rules.shading.values import ATTRIBUTE, CHANNEL, GENERATED, IMAGE, PRODUCT, UV, Value, Varying

# The attribute in which a mesh that is baked on has its generated coordinates.
GENERATED_ATTRIBUTE = "dicey_generated"


class Builder:
    """With `in_texture_space`, each image lies once over the UV square. One of the `exact_size` is not blurred."""

    def __init__(
        self, tree: NodeTree, in_texture_space: bool = False, exact_size: tuple[int, int] | None = None
    ) -> None:
        self._tree, self._in_texture_space, self._exact_size = tree, in_texture_space, exact_size
        self._made: dict[Varying, Any] = {}

    def feed(self, socket: Any, value: Value) -> None:
        if isinstance(value, Varying):
            if value not in self._made:
                self._made[value] = self._build(value)
            self._tree.links.new(self._made[value], socket)
        elif socket.type in ("RGBA", "VECTOR"):
            socket.default_value[:3] = values.triple(value)[: len(socket.default_value)]
        else:
            socket.default_value = type(socket.default_value)(value[0])

    def _node(
        self, kind: str, settings: dict[str, Any], inputs: dict[int, Value], output: int | str = 0
    ) -> Any:
        node = self._tree.nodes.new(kind)
        node_settings.write(node, settings)
        for index, value in inputs.items():
            self.feed(node.inputs[index], value)
        return node.outputs[output]

    def _build(self, value: Varying) -> Any:
        kind, settings, inputs = value.kind, dict(value.settings), dict(value.inputs)
        if kind == PRODUCT:
            result: Value = settings["factor"]
            for part in inputs.values():
                result = values.operation("MULTIPLY", result, part)
            return self._build(result)
        if kind == CHANNEL:
            return self._node(
                "ShaderNodeVectorMath", {"operation": "DOT_PRODUCT"}, {**inputs, 1: settings["weights"]}, 1
            )
        if kind == UV:
            return self._node("ShaderNodeUVMap", {"uv_map": settings["name"]}, {})
        if kind == GENERATED:
            return self._node("ShaderNodeAttribute", {"attribute_name": GENERATED_ATTRIBUTE}, {}, "Vector")
        if kind == ATTRIBUTE:
            how = (
                ("ShaderNodeAttribute", {"attribute_name": settings["name"]})
                if settings["name"]
                else ("ShaderNodeVertexColor", {})
            )
            return self._node(*how, {}, "Alpha" if value.output else "Color")
        if kind == IMAGE:
            # The value says by itself where the alpha changes the color.
            if settings["image"].alpha_mode == "STRAIGHT":
                settings["image"].alpha_mode = "CHANNEL_PACKED"
            if self._in_texture_space:
                inputs = {}
                if settings["image"].size[:] == self._exact_size:
                    settings["interpolation"] = "Closest"
        return self._node(kind, settings, inputs, value.output)
