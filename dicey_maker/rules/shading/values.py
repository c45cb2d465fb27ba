"""What a socket gives: a constant, or a node with its inputs. Arithmetic keeps constant factors apart."""

import hashlib
from collections.abc import Iterator, Mapping
from enum import Flag, auto
from typing import Any

import numpy as np

Constant = tuple[float, ...]

ZERO, ONE = (0.0,), (1.0,)
# The kinds of node that are our own. All others are Blender's, by `bl_idname`.
PRODUCT, CHANNEL, UV, GENERATED, ATTRIBUTE, UNIFORM = "Product Channel UV Generated Attribute Uniform".split()
IMAGE = "ShaderNodeTexImage"


class Reads(Flag):
    """What a value depends on."""

    NOTHING = 0
    # Images under a UV mapping that glTF has.
    IMAGES = auto()
    # Anything else of the mesh.
    SURFACE = auto()
    # Something that is the same all over one object.
    UNIFORMS = auto()
    SCALE = auto()
    ROTATION = auto()
    POSITION = auto()


class Varying:
    """One output of a node. `inputs` go by the socket's index, and `width` is 1 or 3. Equal ones are equal."""

    __slots__ = ("digest", "inputs", "kind", "output", "own_reads", "reads", "settings", "width")

    def __init__(
        self,
        kind: str,
        settings: Mapping[str, Any],
        inputs: Mapping[int, "Value"],
        output: int = 0,
        width: int = 3,
        reads: Reads = Reads.NOTHING,
    ) -> None:
        self.kind, self.settings, self.inputs, self.output, self.width = kind, settings, inputs, output, width
        self.own_reads = reads
        # An image under a plain mapping needs nothing of the surface: the game does that lookup.
        for value in () if kind == IMAGE and settings["mapping"] else inputs.values():
            reads |= reads_of(value)
        self.reads: Reads = reads
        text = repr((kind, settings, inputs, output))
        self.digest: str = hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()

    def __repr__(self) -> str:
        return self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Varying) and self.digest == other.digest


Value = Constant | Varying


def reads_of(value: Value | None) -> Reads:
    return value.reads if isinstance(value, Varying) else Reads.NOTHING


def width_of(*values: Value) -> int:
    return max(value.width if isinstance(value, Varying) else len(value) for value in values)


def nodes_in(*values: Value | None) -> Iterator[Varying]:
    """Each node once."""
    found = list(dict.fromkeys(value for value in values if isinstance(value, Varying)))
    known = set(found)
    for node in found:
        yield node
        fresh = [
            each
            for each in dict.fromkeys(node.inputs.values())
            if isinstance(each, Varying) and each not in known
        ]
        known.update(fresh)
        found += fresh


def constant(numbers: Any) -> Constant:
    """A gray is one number, so that it equals one."""
    values = tuple(np.ravel(numbers).tolist())
    return values[:1] if len(set(values)) == 1 else values


def triple(value: Constant) -> Constant:
    return value * 3 if len(value) == 1 else value


def factored(value: Value) -> tuple[Constant, list[Varying]]:
    """The value as a constant times some that vary."""
    if isinstance(value, tuple):
        return value, []
    if value.kind == PRODUCT:
        return value.settings["factor"], [each for each in value.inputs.values() if isinstance(each, Varying)]
    return ONE, [value]


def product(*values: Value) -> Value:
    factor: Constant = ONE
    parts: list[Varying] = []
    for value in values:
        own, more = factored(value)
        parts += more
        if own != ONE:
            factor = own if factor == ONE else constant(np.multiply(factor, own))
    if not parts or factor == ZERO:
        return factor
    if len(parts) == 1 and factor == ONE:
        return parts[0]
    return Varying(PRODUCT, {"factor": factor}, dict(enumerate(parts)), width=width_of(factor, *parts))


def operation(name: str, *values: Value) -> Varying:
    """A Math node, or a Vector Math node if any of the values is wide."""
    width = width_of(*values)
    kind = "ShaderNodeMath" if width == 1 else "ShaderNodeVectorMath"
    return Varying(kind, {"operation": name}, dict(enumerate(values)), width=width)


def total(a: Value, b: Value) -> Value:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return constant(np.add(a, b))
    (first, parts), (second, others) = factored(a), factored(b)
    if parts == others:
        return product(constant(np.add(first, second)), *parts)
    return a if b == ZERO else b if a == ZERO else operation("ADD", a, b)


def complement(value: Value) -> Value:
    if isinstance(value, tuple):
        return constant(np.subtract(1, value))
    if value.settings.get("operation") == "SUBTRACT" and value.inputs[0] == ONE:
        return value.inputs[1]
    return operation("SUBTRACT", ONE, value)


def mix(a: Value, b: Value, share: Value) -> Value:
    return a if a == b else total(product(a, complement(share)), product(b, share))


def quotient(a: Value, b: Value) -> Value:
    """Zero where `b` is, as in Blender."""
    if isinstance(b, tuple):
        return product(a, constant([1 / each if each else 0.0 for each in b]))
    return operation("DIVIDE", a, b)


def is_unit(value: Value) -> bool:
    """Whether it is known to stay between 0 and 1."""
    factor, parts = factored(value)
    return all(0 <= each <= 1 for each in factor) and all(
        part.settings.get("is_unit") or (part.kind == CHANNEL and is_unit(part.inputs[0])) for part in parts
    )


def clamped(value: Value) -> Value:
    if isinstance(value, tuple):
        return constant(np.clip(value, 0, 1))
    if is_unit(value):
        return value
    upper = operation("MINIMUM", operation("MAXIMUM", value, ZERO), ONE)
    return Varying(upper.kind, {**upper.settings, "is_unit": True}, upper.inputs, width=upper.width)


def weighted(value: Value, weights: Constant) -> Value:
    """One number from three."""
    factor, parts = factored(value)
    if not parts:
        return factor if len(factor) == 1 else constant(np.dot(factor, weights))
    if width_of(*parts) == 1:
        return product(weighted(factor, weights), *parts)
    # A tint can stay apart only if one channel is picked. The weights must add up to one, like a gray's.
    if len(factor) > 1 and max(weights) < 1:
        return Varying(CHANNEL, {"weights": weights}, {0: value}, width=1)
    return product(
        weighted(factor, weights), Varying(CHANNEL, {"weights": weights}, {0: product(*parts)}, width=1)
    )


def channel(value: Value, index: int) -> Value:
    if isinstance(value, Varying) and value.kind == "ShaderNodeCombineXYZ":
        return value.inputs[index]
    return weighted(value, tuple(float(index == each) for each in range(3)))


def combined(x: Value, y: Value, z: Value) -> Value:
    if isinstance(x, tuple) and isinstance(y, tuple) and isinstance(z, tuple):
        return constant([x[0], y[0], z[0]])
    return Varying("ShaderNodeCombineXYZ", {}, {0: x, 1: y, 2: z})
