"""Finds the pointers from modifiers, constraints, drivers and nodes to other data, and re-aims them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import bpy
from bpy.types import ID, HookModifier, Object, Scene, bpy_struct

from . import versions

# Parenting has its own rules, and the rest is bookkeeping.
_SKIPPED = frozenset(
    ("parent", "rna_type", "original", "library", "override_library", "data", "active_material")
)
_NESTED = ("targets", "projectors", "properties", "inputs", "dof")
# These have drivers of their own, and are copied with their owner.
_DRIVEN_PARTS = ("shape_keys", "node_tree")


class Pointer(NamedTuple):
    """The data path, from some datablock, of a property that points at `target`."""

    path: str
    target: ID


def _keyed(name: str) -> str:
    return f'["{bpy.utils.escape_identifier(name)}"]'


def aim(block: ID, path: str, target: ID | None) -> None:
    """Raises ValueError if the path no longer leads anywhere."""
    start = path.rfind('["') if path.endswith('"]') else path.rfind(".")
    struct = block.path_resolve(path[:start]) if start > 0 else block
    if path.endswith('"]'):
        struct[bpy.utils.unescape_identifier(path[start + 2 : -2])] = target
    elif isinstance(struct, HookModifier):
        # A new object would bind the hook afresh.
        binding = struct.matrix_inverse.copy()
        struct.object, struct.matrix_inverse = target, binding
    else:
        setattr(struct, path[start + 1 :], target)
    block.update_tag()


def _pointer_properties(struct: bpy_struct, all_nested: bool) -> list[tuple[str, bool, bool]]:
    """Those that can be set or lead further: each one's name, whether it is a collection, and whether it can be set."""
    return [
        (prop.identifier, prop.type == "COLLECTION", not prop.is_readonly)
        for prop in struct.bl_rna.properties
        if (prop.type == "COLLECTION" and prop.identifier in _NESTED)
        or (
            prop.type == "POINTER"
            and prop.identifier not in _SKIPPED
            and (all_nested or prop.identifier in _NESTED or not prop.is_readonly)
        )
    ]


class Finder:
    """Keeps what it learns about each type. Geometry Nodes' types change, so it must not outlive an action."""

    def __init__(self) -> None:
        self._properties: dict[type, list[tuple[str, bool, bool]]] = {}

    def in_struct(self, struct: bpy_struct, path: str = "") -> Iterator[Pointer]:
        """The pointers in one modifier, constraint, node or the like."""
        if type(struct) not in self._properties:
            self._properties[type(struct)] = _pointer_properties(struct, path.endswith(".inputs"))
        for name, is_collection, is_settable in self._properties[type(struct)]:
            if not (value := getattr(struct, name)):
                continue
            below = f"{path}.{name}" if path else name
            if is_collection:
                for index, item in enumerate(value):
                    yield from self.in_struct(item, f"{below}[{index}]")
            elif isinstance(value, ID):
                if is_settable:
                    yield Pointer(below, value)
            elif name in _NESTED or path.endswith(".inputs"):
                yield from self.in_struct(value, below)
        for key, value in versions.custom_properties(struct):
            if isinstance(value, ID):
                yield Pointer(path + _keyed(key), value)

    def in_block(self, block: ID) -> list[Pointer]:
        return [pointer for path, struct in _structs(block) for pointer in self.in_struct(struct, path)]


def _structs(block: ID) -> Iterator[tuple[str, bpy_struct]]:
    def named(path: str) -> list[tuple[str, bpy_struct]]:
        return [(path + _keyed(item.name), item) for item in block.path_resolve(path)]

    yield "", block
    if isinstance(block, Object):
        yield from named("modifiers") + named("constraints")
        for path, _ in named("pose.bones") if block.pose else ():
            yield from named(f"{path}.constraints")
        if block.rigid_body_constraint:
            yield "rigid_body_constraint", block.rigid_body_constraint
    elif isinstance(block, Scene):
        yield from named("timeline_markers")
    elif isinstance(block, bpy.types.NodeTree):
        yield from named("nodes")
    elif getattr(block, "node_tree", None):
        yield from named("node_tree.nodes")
    parts = {f"{name}.": getattr(block, name, None) for name in _DRIVEN_PARTS}
    for prefix, owner in {"": block, **parts}.items():
        if animation := getattr(owner, "animation_data", None):
            for index in range(len(animation.drivers)):
                yield from named(f"{prefix}animation_data.drivers[{index}].driver.variables")


def redirect(blocks: Iterable[ID], replacements: Mapping[ID, ID], finder: Finder | None = None) -> None:
    """Make the blocks point at the replacements instead."""
    finder = finder or Finder()
    for block in blocks:
        for path, target in finder.in_block(block):
            if target in replacements:
                aim(block, path, replacements[target])
