"""Every property that Blender lets a script change reaches the fingerprint, unless it cannot change a result."""

import re
import warnings

import bpy
import pytest

from dicey_maker.export.cache.fingerprints import Fingerprints
from dicey_maker.rules.steps import finish
from dicey_maker.scene.quirks import versions
from tests.support import make

# The state of the interface, bookkeeping, and the path of an image that has no file.
HARMLESS = re.compile(
    r"""select.*|hide|hide_select|hide_viewport|show_expanded|is_active|active.*|tag|use_fake_user|use_extra_user
    |is_runtime_data|bl_.*|use_nodes|lock|color_tag|gltf2_.*
    |Node\.(location.*|width|height|label|color|use_custom_color|show_.*)
    |NodeSocket\.(hide_value|link_limit|show_expanded|pin_gizmo|display_shape|description|enabled|type|name)
    |FCurve\.(color.*|is_valid)|ActionGroup\.(color_set|show_.*|use_pin)|.*use_freestyle_mark
    |Keyframe\.type|Collection\.lineart.*|Collection\.use_lineart.*
    |Image\.(filepath.*|use_multiview|views_format)
    |Image\.(display_aspect|resolution|file_format|use_view_as_render|use_deinterlace|seam_margin|use_half_precision)
    |Mesh\.(remesh.*|use_remesh.*|use_mirror.*|use_paint.*|radial_symmetry|uv_layer_.*_index|texco_mesh)""",
    re.VERBOSE,
)
NOT_WALKED = {
    "rna_type",
    "original",
    "preview",
    "cycles",
    "display",
    "animation_visualization",
    "edit_format",
    "vertex_selection",
    "edge_selection",
    "stereo_3d_format",
    "colors",
}


def other_value(prop, value):
    if prop.type == "ENUM":
        others = [item.identifier for item in prop.enum_items if item.identifier != value]
        return set(others[:1]) ^ value if prop.is_enum_flag else next(iter(others), value)
    if getattr(prop, "is_array", False):
        return [other_scalar(prop, value[0]), *value[1:]]
    return other_scalar(prop, value)


def other_scalar(prop, value):
    if prop.type in ("BOOLEAN", "STRING"):
        return not value if prop.type == "BOOLEAN" else f"{value}x"
    step = 1 if prop.type == "INT" else 0.125
    return value + step if value + step <= prop.hard_max else value - step


def structs_of(block):
    """The block and what is in it, with the first item of each collection."""
    found = [block]
    for struct in found:
        for prop in struct.bl_rna.properties:
            if prop.type in ("POINTER", "COLLECTION") and prop.identifier not in NOT_WALKED:
                value = getattr(struct, prop.identifier)
                if getattr(struct, "name", "").startswith((".select", ".vs.", ".es.", ".uv_")):
                    continue
                items = list(value)[-1:] if prop.type == "COLLECTION" else [value]
                found += [
                    item
                    for item in items
                    if item
                    and item not in found
                    and (not isinstance(item, bpy.types.ID) or item.is_embedded_data)
                ]
    return found


def digest(block):
    prints = Fingerprints()
    return prints.digest(finish(prints.used_by([block])))


def missed_on(block, structs):
    missed, count = set(), 0
    # The innermost first, since a change can free what is inside.
    for struct in reversed(structs):
        families = [kind.__name__ for kind in type(struct).__mro__]
        for prop in struct.bl_rna.properties:
            name = prop.identifier
            if (
                prop.is_readonly
                or prop.type in ("POINTER", "COLLECTION")
                or name in ("name", "type", "pixels")
            ):
                continue
            if any(HARMLESS.fullmatch(each) for each in (name, *(f"{family}.{name}" for family in families))):
                continue
            before, value = digest(block), getattr(struct, name)
            value = value[:] if getattr(prop, "is_array", False) else value
            try:
                setattr(struct, name, other_value(prop, value))
            except (TypeError, ValueError, AttributeError, RuntimeError):
                continue
            now = getattr(struct, name)
            if (now[:] if getattr(prop, "is_array", False) else now) != value:
                count += 1
                if digest(block) == before:
                    missed.add(f"{families[0]}.{name}")
                setattr(struct, name, value)
    return missed, count


def whole(block):
    return block, structs_of(block)


def modifiers():
    for item in bpy.types.Modifier.bl_rna.properties["type"].enum_items:
        if item.identifier not in ("FLUID", "OCEAN") and (
            made := (cube := make.cube()).modifiers.new("M", item.identifier)
        ):
            yield cube, structs_of(made)


def constraints():
    for item in bpy.types.Constraint.bl_rna.properties["type"].enum_items:
        if item.identifier not in ("IK", "SPLINE_IK"):
            yield (empty := make.thing("Empty")), structs_of(empty.constraints.new(item.identifier))


def nodes():
    for prefix, kind in (("ShaderNode", "ShaderNodeTree"), ("GeometryNode", "GeometryNodeTree")):
        for name in (name for name in dir(bpy.types) if name.startswith(prefix)):
            tree = bpy.data.node_groups.new("Tree", kind)
            try:
                node = tree.nodes.new(name)
            except RuntimeError:
                continue
            # Blender 4.5 crashes on reading the input of a zone that has no output, which only a script can make.
            if hasattr(node, "pair_with_output"):
                continue
            yield tree, [node]
            if node.inputs:
                yield tree, [node.inputs[-1]]


def data():
    rig, body = make.character()
    body.shape_key_add(), body.shape_key_add()
    action = make.keyed(make.cube()).animation_data.action
    sampled = make.keyed(make.cube()).animation_data.action
    for curve in versions.curves(sampled):
        curve.convert_to_samples(1, 5)
    bpy.ops.curve.primitive_bezier_curve_add(), bpy.ops.curve.primitive_nurbs_path_add()
    bpy.ops.object.text_add(), bpy.ops.object.metaball_add(), bpy.ops.object.add(type="LATTICE")
    blocks = (
        rig,
        rig.data,
        body,
        make.cube_mesh(),
        body.data.shape_keys,
        action,
        sampled,
        make.folder("Room"),
    )
    more = (
        make.material(),
        make.light(kind="SPOT").data,
        bpy.data.cameras.new("C"),
        bpy.data.images.new("I", 2, 2),
    )
    hair = make.hairy(make.cube(), body).particle_systems[0].settings
    yield from map(whole, (*blocks, *more, hair, *bpy.data.curves, *bpy.data.metaballs, *bpy.data.lattices))


@pytest.mark.parametrize("samples", [modifiers, constraints, nodes, data])
def test_no_property_is_missed(samples):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        results = [missed_on(block, structs) for block, structs in samples()]
    missed = sorted(set().union(*(missed for missed, _ in results)))
    assert not missed, " ".join(missed)
    assert sum(count for _, count in results) > 200
