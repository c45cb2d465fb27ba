"""A digest of everything that the worker would see of some data, so that its result can be cached.

This reads the data itself, through Blender's introspection. Update events would be cheaper, but they
miss edits by scripts and edits to disabled objects.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
from bpy.types import (
    ID,
    ActionGroup,
    FCurve,
    Image,
    LatticePoint,
    Material,
    Mesh,
    Node,
    NodeLink,
    NodeSocket,
    Object,
    PoseBone,
    Scene,
    bpy_prop_collection,
    bpy_struct,
)

from ...gltf.elements import digest_of
from ...rules import data_paths
from ...rules.steps import Progress, Steps
from ...scene.data import external_files, images, references, scene_inputs
from ...scene.quirks import versions
from ...scene.quirks.columns import array
from ...scene.storage import paths
from ...scene.transforms import channels
from ..geometry import deformation, mesh_reading

# Derived values, bookkeeping, and the state of the interface.
_IGNORED = frozenset(
    """rna_type original library library_weak_reference override_library preview asset_data tag id_data
    use_fake_user use_nodes use_extra_user is_runtime_data select select_control_point
    edit_format select_left_handle select_right_handle select_head select_tail hide hide_select hide_viewport
    show_expanded is_active execution_time persistent_uid storage_type active_material
    active_material_index active_shape_key edit_bones motion_path animation_visualization display
    cycles internal_links color_srgb groups particles texture_paint_images texture_paint_slots
    custom_shape""".split()
)
# A name and a place count apart from the content, and how a node looks not at all.
_ALSO_IGNORED = {
    ID: ("name",),
    Object: (*channels.PLACEMENT, "dimensions", "matrix_world", "matrix_local", "matrix_basis"),
    FCurve: ("color", "color_mode", "is_valid", "is_empty", "lock"),
    ActionGroup: ("channels", "colors", "color_set", "lock", "show_expanded_graph", "use_pin"),
    LatticePoint: ("co",),
    # Reading it after an undo crashes Blender 4.5.
    NodeLink: ("is_hidden",),
    PoseBone: ("matrix", "matrix_basis", "matrix_channel", "head", "tail", "length"),
    Node: """location location_absolute dimensions width height label color parent use_custom_color color_tag
        show_options show_preview show_texture bl_label bl_description bl_icon bl_static_type bl_width_default
        bl_width_min bl_width_max bl_height_default bl_height_min bl_height_max""".split(),
}
# For these types, only these properties. The rest would repeat them, or pull in the whole file.
_ONLY = {
    "Mesh": (
        "attributes",
        "materials",
        "shape_keys",
        "animation_data",
        "skin_vertices",
        "use_auto_texspace",
        "texspace_location",
        "texspace_size",
    ),
    "Image": (
        *("source", "alpha_mode", "colorspace_settings", "tiles", "use_generated_float"),
        *("generated_type", "generated_width", "generated_height", "generated_color"),
    ),
    "Scene": (),
    "Collection": ("objects", "children", "instance_offset", "hide_render"),
}
_OF_SOCKETS = ("identifier", "name", "default_value")
_OPAQUE_MODIFIERS = frozenset(
    ["MULTIRES", "MESH_DEFORM", "SURFACE_DEFORM", "LAPLACIANDEFORM", "MESH_CACHE", "MESH_SEQUENCE_CACHE"]
)
_DTYPES = {"FLOAT": np.float32, "INT": np.intc, "ENUM": np.intc, "BOOLEAN": np.bool_}
_SIMPLE = (str, float, int, bytes)
_PAUSE_EVERY = 200
_READING = Progress("Looking for changes", 0.5)


@dataclass(frozen=True)
class _Fields:
    """The properties of one type that matter."""

    # Reads all that are a single number or text.
    scalars: Callable[[bpy_struct], Any]
    scalar_names: tuple[str, ...]
    # Arrays, sets and pointers.
    others: tuple[str, ...]
    collections: tuple[str, ...]
    # Name, width and type of each, if all are numbers, so that a collection can be read in bulk.
    columns: tuple[tuple[str, int, Any], ...] | None


def _fields(struct: bpy_struct) -> _Fields:
    rna = struct.bl_rna
    if rna.identifier in _ONLY:
        chosen = [rna.properties[name] for name in _ONLY[rna.identifier]]
    elif isinstance(struct, NodeSocket):
        chosen = [prop for prop in rna.properties if prop.identifier in _OF_SOCKETS]
    else:
        ignored = _IGNORED.union(
            *(names for kind, names in _ALSO_IGNORED.items() if isinstance(struct, kind))
        )
        chosen = [prop for prop in rna.properties if prop.identifier not in ignored]
    nested = {
        kind: tuple(p.identifier for p in chosen if p.type == kind) for kind in ("POINTER", "COLLECTION")
    }
    # On a datablock, what is read-only is derived. Inside one it can be stored data, such as a bone's rest pose.
    values = [p for p in chosen if p.type not in nested and not (p.is_readonly and isinstance(struct, ID))]
    is_flat = not any(nested.values()) and all(p.type in _DTYPES for p in values)
    columns = tuple((p.identifier, getattr(p, "array_length", 0) or 1, _DTYPES.get(p.type)) for p in values)
    compound = [p.identifier for p in values if getattr(p, "is_array", False) or p.is_enum_flag]
    scalars = tuple(p.identifier for p in values if p.identifier not in compound)
    return _Fields(
        attrgetter("__class__.__name__", *scalars),
        scalars,
        (*compound, *nested["POINTER"]),
        nested["COLLECTION"],
        columns if is_flat else None,
    )


class Fingerprints:
    """Reads each datablock once, so it must not outlive an export.

    With `at_any_frame`, a value that keys or a driver overwrite does not count.
    """

    def __init__(self, at_any_frame: bool = False) -> None:
        self._at_any_frame = at_any_frame
        self._own: dict[ID, tuple[bytes, list[ID]]] = {}
        self._types: dict[type, _Fields] = {}

    def used_by(self, roots: Iterable[ID], ignored: Collection[ID] = ()) -> Steps[list[ID]]:
        """Read the roots and all that they use, and list those datablocks."""
        found = list(dict.fromkeys(roots))
        known = set(found)
        for block in found:
            for used in (yield from self.own(block))[1]:
                if used not in known and used not in ignored:
                    known.add(used)
                    found.append(used)
        return found

    def digest(self, blocks: Iterable[ID]) -> bytes:
        """The digest of datablocks that `used_by` has found, with their names and their places."""
        pieces: list[str | bytes] = []
        for block in blocks:
            names = channels.PLACEMENT if isinstance(block, Object) else ()
            free = [name for name in names if not (self._at_any_frame and channels.is_keyed(block, (name,)))]
            pieces += (block.name_full, repr([getattr(block, name)[:] for name in free]), self._named(block))
        return digest_of(*pieces)

    def own(self, block: ID) -> Steps[tuple[bytes, list[ID]]]:
        """A digest that has no datablock's name in it, and the datablocks that it uses, in order."""
        if block not in self._own:
            self._own[block] = yield from self._read(block)
        return self._own[block]

    def _named(self, block: ID) -> bytes:
        digest, used = self._own[block]
        return digest_of(digest, *(other.name_full for other in used))

    def _fields_of(self, struct: bpy_struct) -> _Fields:
        if (fields := self._types.get(type(struct))) is None:
            fields = self._types[type(struct)] = _fields(struct)
        return fields

    def _read(self, block: ID) -> Steps[tuple[bytes, list[ID]]]:
        used: list[ID] = []
        structs, places = [block], {block: 0}

        def refer(value: Any) -> Any:
            """Something that stands for a value, and does not depend on where it is in memory."""
            if value is None or isinstance(value, _SIMPLE):
                return value
            if isinstance(value, ID) and not value.is_embedded_data and value != block:
                used.append(value)
                return value.id_type
            if isinstance(value, bpy_struct):
                if value not in places:
                    places[value] = len(structs)
                    structs.append(value)
                return places[value]
            if isinstance(value, set):
                return sorted(value)
            return [refer(item) for item in (value.items() if hasattr(value, "to_dict") else value)]

        record = [refer(sorted(scene_inputs.read_by(block).items(), key=itemgetter(0)))]
        arrays = [digest_of(piece) for piece in _unlisted_content(block)]
        animated = _animated(block) if self._at_any_frame else {}
        for count, struct in enumerate(structs):
            fields = self._fields_of(struct)
            if skipped := animated.get(struct):
                record.append([getattr(struct, name) for name in fields.scalar_names if name not in skipped])
            else:
                record.append(fields.scalars(struct))
            if own := versions.custom_properties(struct):
                record.append(refer(own))
            for name in fields.others:
                record.append(None if skipped and name in skipped else refer(getattr(struct, name)))
            for name in fields.collections:
                items = getattr(struct, name)
                if (columns := self._columns(struct, name, items)) is None:
                    record.append([refer(item) for item in items])
                else:
                    arrays.append(digest_of(*(array(items, *column).ravel() for column in columns)))
            if count % _PAUSE_EVERY == 0:
                yield _READING
        if isinstance(block, Object) and block.type == "MESH" and block.vertex_groups:
            arrays += deformation.memberships(block.data)
        return digest_of(repr(record), *arrays), used

    def _columns(
        self, owner: bpy_struct, name: str, items: bpy_prop_collection
    ) -> tuple[tuple[str, int, Any], ...] | None:
        if name == "data" and getattr(owner, "name", "").startswith(
            (".select", ".hide", ".vs.", ".es.", ".uv_")
        ):
            return ()
        if name not in ("data", "keyframe_points", "sampled_points", "points", "bezier_points") or not items:
            return None
        return self._fields_of(items[0]).columns


def _animated(block: ID) -> dict[bpy_struct, set[str]]:
    found: dict[bpy_struct, set[str]] = {}
    for _, owner in references.driven_in(block):
        for curve in (*owner.animation_data.drivers, *channels.keyed_curves(owner)):
            with suppress(LookupError, ValueError):
                *steps, last = data_paths.parse(curve.data_path)
                found.setdefault(data_paths.follow(owner, steps), set()).add(last.name)
    return found


def _unlisted_content(block: ID) -> Iterator[Any]:
    """What matters about a datablock and is not among its properties."""
    if not isinstance(block, Image | Mesh | Scene):
        yield repr([paths.date(each.path.resolve()) for each in external_files.of(block)])
    if isinstance(block, Image):
        yield from [images.pixels(block).ravel()] if block.is_dirty else images.saved_bytes(block)
    elif _is_opaque(block):
        yield os.urandom(16)
    elif isinstance(block, Mesh):
        yield repr(mesh_reading.layout(block))
        yield array(block.polygons, "loop_start", 1, np.uintc)
        yield array(block.corner_normals, "vector", 3).ravel()
    elif isinstance(block, Material):
        yield repr(versions.node_tree(block) is None)


def _is_opaque(block: ID) -> bool:
    """Whether Python cannot read all of it, so that what comes of it must never be cached."""
    if isinstance(block, Object):
        return any(modifier.type in _OPAQUE_MODIFIERS for modifier in block.modifiers)
    return isinstance(block, Mesh) and block.is_editmode
