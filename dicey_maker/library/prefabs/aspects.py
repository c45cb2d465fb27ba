"""An object as a set of aspects, each of which can be compared and copied by itself.

An aspect is named by its data path, such as `modifiers["Bevel"].width`, or where it has none by a word after @.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from bpy.types import ID, Object, bpy_struct

from ...rules import data_paths, names
from ...rules.data_paths import keyed
from ...scene.quirks import versions
from ...scene.storage import stored
from ...scene.storage.marks import State
from ...scene.transforms import channels
from ..contents import Contents

KIND, PARENT, DATA, MATERIAL, DRIVER, TRACKS, ORDER = (
    "@kind @parent @data @material @driver @tracks @order".split()
)
ACTION = "animation_data.action"
# These are merged entry by entry, so a state has them as they are.
VERBATIM = (stored.TAGS, stored.BEHAVIORS)

# Derived values, the state of the interface, and what has an aspect of its own.
_IGNORED = frozenset(
    """rna_type name original library library_weak_reference override_library preview asset_data tag use_fake_user
    use_nodes use_extra_user is_runtime_data data parent parent_type parent_bone parent_vertices matrix_parent_inverse
    matrix_world matrix_local matrix_basis matrix dimensions active_material active_material_index
    active_shape_key_index animation_data pose motion_path animation_visualization point_cache show_expanded
    is_active active select node_tree child bone mode use_pin_to_last node_tree_path id_data rigid_body_world
    collision soft_body dicey_override_edits""".split()
)
_LISTS = ("targets", "projectors", "variables", "keyframe_points", "modifiers", "strips")
# Light and camera data is small and seldom shared, so each of its settings is an aspect. Other data is one.
_OPEN_DATA = ("LIGHT", "CAMERA", "SPEAKER")
# These hold more than Python can set.
_OPAQUE = frozenset(
    """HOOK MULTIRES MESH_DEFORM SURFACE_DEFORM LAPLACIANDEFORM PARTICLE_SYSTEM CLOTH COLLISION SOFT_BODY FLUID
    DYNAMIC_PAINT SKIN""".split()
)
_DEEPEST = 4


def is_content(path: str) -> bool:
    return path.startswith((KIND, DATA, MATERIAL))


def settable(struct: Any, path: str = "", depth: int = 0) -> Iterator[str]:
    """The paths of all the values in a struct that can be set."""
    # The mode changes what the other values mean.
    for prop in sorted(
        struct.bl_rna.properties, key=lambda prop: prop.identifier not in ("rotation_mode", "type")
    ):
        name = prop.identifier
        below = f"{path}.{name}" if path else name
        if name in _IGNORED or (
            prop.is_runtime and ".properties" not in path and not struct.is_property_set(name)
        ):
            continue
        if prop.type == "COLLECTION":
            is_list = name in _LISTS and not isinstance(struct, Object)
            for index, item in enumerate(getattr(struct, name) if is_list or prop.is_runtime else ()):
                yield from settable(item, f"{below}[{index}]", depth + 1)
        elif not prop.is_readonly and (
            prop.type != "POINTER" or isinstance(getattr(struct, name), ID | None)
        ):
            yield below
        elif (
            prop.type == "POINTER"
            and depth < _DEEPEST
            and not isinstance(inner := getattr(struct, name), ID | None)
        ):
            yield from settable(inner, below, depth + 1)
    for key, _ in versions.custom_properties(struct):
        if key not in (*VERBATIM, stored.PREFAB, stored.PREFAB_PART) and key not in struct.bl_rna.properties:
            yield path + keyed(key)


def stacks(obj: Object) -> list[str]:
    """The paths of its modifiers and constraints."""
    bones = [f"pose.bones{keyed(bone.name)}.constraints" for bone in obj.pose.bones] if obj.pose else []
    return ["modifiers", "constraints", *bones]


def paths(obj: Object) -> list[str]:
    """All its aspects, in an order in which they can be copied."""
    found = [KIND, PARENT, DATA, *(f"{MATERIAL} {index}" for index in range(len(obj.material_slots)))]
    found += settable(obj)
    if obj.type in _OPEN_DATA:
        found += settable(obj.data, "data")
    for name in ("pose.bones", "particle_systems") if obj.pose else ("particle_systems",):
        for item in obj.path_resolve(name):
            found += settable(item, name + keyed(item.name))
    for stack in stacks(obj):
        for item in (items := obj.path_resolve(stack)):
            found += [stack + keyed(item.name), *settable(item, stack + keyed(item.name))]
        found += [f"{ORDER} {stack}"] * (len(items) > 1)
    if animation := obj.animation_data:
        found += [
            ACTION,
            TRACKS,
            *(f"{DRIVER} {curve.array_index} {curve.data_path}" for curve in animation.drivers),
        ]
    return found


def driver_of(obj: Object, path: str) -> Any:
    _, index, data_path = path.split(" ", 2)
    return obj.animation_data and obj.animation_data.drivers.find(data_path, index=int(index))


def digest(value: Any) -> str:
    """Short, since every instance stores them."""
    return hashlib.sha1(json.dumps(value, sort_keys=True).encode(), usedforsecurity=False).hexdigest()[:8]


class Reader:
    """Reads aspects as digests. An object that has a label counts by it, so that instances can be compared."""

    def __init__(self, labels: Mapping[Object, str]) -> None:
        self._contents = Contents(labels)

    def state(self, obj: Object, is_root: bool) -> State:
        """Where a root stands is no concern of its prefab's."""
        own = (PARENT, "rotation_mode", *channels.PLACEMENT) if is_root else ()
        digests = {path: self.read(obj, path) for path in paths(obj) if path not in own}
        digests |= {key: stored.read(obj, key) for key in VERBATIM}
        return {path: value for path, value in digests.items() if value}

    def read(self, obj: Object, path: str) -> str | None:
        """None for what is absent, or at its default."""
        with suppress(LookupError):
            value = self._special(obj, path) if path[0] == "@" else self._value(obj, path)
            return None if value is None else digest(value)
        return None

    def _value(self, start: Any, path: str) -> Any:
        *steps, last = data_paths.parse(path)
        owner = data_paths.follow(start, steps)
        value = self.plain(data_paths.follow(owner, [last]))
        if last.is_attribute and (prop := owner.bl_rna.properties[last.name]).type != "POINTER":
            default = prop.default_array if getattr(prop, "is_array", False) else prop.default
            return None if value == self.plain(default) else value
        return value

    def plain(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | str):
            return value
        if isinstance(value, float):
            return float(f"{value:.6g}") + 0.0
        if isinstance(value, ID):
            # The game gets the names of these two.
            name = names.stem(value.name) if value.id_type in ("MATERIAL", "ACTION") else ""
            return name + self._contents.of(value).hex()
        if isinstance(value, bpy_struct):
            return type(value).__name__
        if hasattr(value, "items"):
            return {key: self.plain(item) for key, item in value.items()}
        return sorted(value) if isinstance(value, set) else list(map(self.plain, value))

    def _whole(self, struct: Any) -> dict[str, Any]:
        values = {path: self._value(struct, path) for path in settable(struct)}
        return {path: value for path, value in values.items() if value is not None}

    def _special(self, obj: Object, path: str) -> Any:
        word, _, rest = path.partition(" ")
        if word == KIND:
            physics = [bool(each) for each in (obj.rigid_body, obj.rigid_body_constraint)]
            return (
                obj.type,
                physics,
                {m.name: found for m in obj.modifiers if (found := self._opaque(obj, m))},
            )
        if word == PARENT:
            mount = (obj.parent_type, obj.parent_bone, obj.parent_vertices)
            return self.plain([obj.parent, mount, obj.matrix_parent_inverse])
        if word == DATA and obj.type in _OPEN_DATA:
            tree = getattr(obj.data, "node_tree", None)
            return self.plain(
                [
                    tree if tree and len(tree.nodes) > 2 else None,
                    getattr(obj.data.animation_data, "action", None),
                ]
            )
        if word == DATA:
            return obj.data and self._contents.of(obj.data, with_materials=False).hex()
        if word == MATERIAL:
            return self.plain(obj.material_slots[int(rest)].material)
        if word == ORDER:
            return data_paths.follow(obj, data_paths.parse(rest)).keys()
        if word == DRIVER:
            return self._whole(curve) if (curve := driver_of(obj, path)) else None
        return [
            [track.name, self._whole(track)] for track in getattr(obj.animation_data, "nla_tracks", ())
        ] or None

    def _opaque(self, obj: Object, modifier: Any) -> Any:
        """What stands for all that can be had only by copying the whole object."""
        if modifier.type in _OPAQUE or getattr(modifier, "is_bind", False):
            return (
                modifier.type,
                self.plain(getattr(modifier, "vertex_indices", None)),
                self._special(obj, DATA),
            )
        if getattr(modifier, "profile_type", "") == "CUSTOM":
            return self.plain([point.location for point in modifier.custom_profile.points])
        if getattr(modifier, "falloff_type", "") == "CURVE":
            mapping = getattr(modifier, "falloff_curve", None) or modifier.map_curve
            return self.plain([point.location for point in mapping.curves[0].points])
        return None
