"""Finds the pointers from modifiers, constraints, drivers, nodes and properties to other data, and re-aims them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from bpy.types import ID, HookModifier, NodeTree, Object, Scene, bpy_struct

from ...rules import data_paths
from ...rules.data_paths import keyed
from ..quirks import versions
from ..storage import stored

# Parenting has its own rules, and the rest is bookkeeping.
_SKIPPED = frozenset(
    (
        "parent",
        "rna_type",
        "original",
        "library",
        "override_library",
        "data",
        "active_material",
        *stored.SETTINGS,
    )
)
_NESTED = ("targets", "projectors", "properties", "inputs", "dof", "field", "texture_slots", "flow_settings")
# These have drivers of their own, and are copied with their owner.
_DRIVEN = ("shape_keys", "node_tree")


class Pointer(NamedTuple):
    """The data path, from some datablock, of a property that points at `target`."""

    path: str
    target: ID


class _Property(NamedTuple):
    name: str
    is_collection: bool
    is_settable: bool
    is_add_ons: bool


def aim(block: ID, path: str, target: ID | None) -> None:
    """Raises LookupError if the path no longer leads anywhere."""
    steps = data_paths.parse(path)
    if isinstance(struct := data_paths.follow(block, steps[:-1]), HookModifier):
        # A new object would bind the hook afresh.
        binding = struct.matrix_inverse.copy()
        data_paths.assign(block, steps, target)
        struct.matrix_inverse = binding
    else:
        data_paths.assign(block, steps, target)
    block.update_tag()


def _pointer_properties(struct: bpy_struct, all_nested: bool) -> list[_Property]:
    """Those that can be set, or lead further."""
    return [
        _Property(
            prop.identifier,
            prop.type == "COLLECTION",
            not prop.is_readonly,
            prop.is_runtime and not all_nested,
        )
        for prop in struct.bl_rna.properties
        if prop.type in ("POINTER", "COLLECTION")
        and prop.identifier not in _SKIPPED
        and (
            prop.identifier in _NESTED
            or prop.is_runtime
            or (prop.type == "POINTER" and (all_nested or not prop.is_readonly))
        )
    ]


def values_in(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    """All that a custom property holds, however deep, with its paths."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from values_in(f"{path}[{index}]", item)
    elif hasattr(value, "to_dict"):
        for key, item in value.items():
            yield from values_in(path + keyed(key), item)
    else:
        yield path, value


class Finder:
    """Keeps what it learns about each type. Geometry Nodes' types change, so it must not outlive an action."""

    def __init__(self) -> None:
        self._properties: dict[type, list[_Property]] = {}

    def in_struct(self, struct: bpy_struct, path: str = "") -> Iterator[Pointer]:
        """The pointers in one modifier, constraint, node or the like."""
        if type(struct) not in self._properties:
            self._properties[type(struct)] = _pointer_properties(struct, ".properties" in path)
        for name, is_collection, is_settable, is_add_ons in self._properties[type(struct)]:
            # Merely reading an add-on's group of settings would store one.
            if (is_add_ons and not struct.is_property_set(name)) or not (value := getattr(struct, name)):
                continue
            below = f"{path}.{name}" if path else name
            if is_collection:
                for index, item in enumerate(value):
                    yield from self.in_struct(item, f"{below}[{index}]") if item else ()
            elif isinstance(value, ID):
                if is_settable:
                    yield Pointer(below, value)
            elif is_add_ons or name in _NESTED or ".properties" in path:
                yield from self.in_struct(value, below)
        for key, value in versions.custom_properties(struct):
            if type(value) is not str and key not in stored.SETTINGS:
                found = values_in(path + keyed(key), value)
                yield from (Pointer(*pair) for pair in found if isinstance(pair[1], ID))

    def in_block(self, block: ID) -> list[Pointer]:
        return [pointer for path, struct in structs_in(block) for pointer in self.in_struct(struct, path)]


def structs_in(block: ID) -> Iterator[tuple[str, Any]]:
    """The block, and each thing in it that can point at other data, with its path."""

    def named(path: str) -> list[tuple[str, Any]]:
        return [(path + keyed(item.name), item) for item in block.path_resolve(path)]

    yield "", block
    if isinstance(block, Object):
        yield from named("modifiers") + named("constraints") + named("particle_systems")
        for path, bone in named("pose.bones") if block.pose else ():
            yield from [(path, bone), *named(f"{path}.constraints")]
        if block.rigid_body_constraint:
            yield "rigid_body_constraint", block.rigid_body_constraint
    elif isinstance(block, Scene):
        yield from named("timeline_markers")
    elif isinstance(block, NodeTree):
        yield from named("nodes")
    elif getattr(block, "node_tree", None):
        yield from named("node_tree.nodes")
    for prefix, owner in driven_in(block):
        for index in range(len(owner.animation_data.drivers)):
            yield from named(f"{prefix}animation_data.drivers[{index}].driver.variables")


def driven_in(block: ID) -> list[tuple[str, Any]]:
    """The block, its shape keys and its nodes, as far as they have animation data, each with its path."""
    owners = {"": block, **{f"{name}.": getattr(block, name, None) for name in _DRIVEN}}
    return [pair for pair in owners.items() if getattr(pair[1], "animation_data", None)]


def redirect(blocks: Iterable[ID], replacements: Mapping[Any, Any], finder: Finder | None = None) -> None:
    """Make the blocks point at the replacements instead."""
    finder = finder or Finder()
    for block in blocks:
        for path, target in finder.in_block(block):
            if target in replacements:
                aim(block, path, replacements[target])
