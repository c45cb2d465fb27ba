"""Names what neither we nor Blender's exporter can write."""

from collections.abc import Iterator, Sequence

from bpy.types import Material, Node, Object

from ..gltf.geometry import Layout
from ..rules import hierarchy
from ..rules.findings import Cause, Findings, Severity
from ..rules.wording import quoted
from ..scene.data import images, references, shading
from ..scene.quirks import versions
from ..scene.transforms import channels
from ..scene.transforms.spaces import parent_of

# The nodes that Blender's exporter can make something of, at least in some of their uses.
_UNDERSTOOD = frozenset(
    """BSDF_PRINCIPLED EMISSION BACKGROUND BSDF_TRANSPARENT MIX_SHADER ADD_SHADER VOLUME_ABSORPTION LIGHT_PATH
    TEX_IMAGE NORMAL_MAP TANGENT MAPPING UVMAP TEX_COORD VERTEX_COLOR ATTRIBUTE RGB VALUE MIX MATH VECT_MATH
    SEPARATE_COLOR SEPXYZ COMBXYZ GROUP GROUP_INPUT REROUTE""".split()
)
# Factors, alpha clipping and wrapping.
_UNDERSTOOD_MATHS = ("MULTIPLY", "ROUND", "GREATER_THAN", "LESS_THAN", "PINGPONG", "WRAP")
# Blender's glTF add-on has node set-ups of its own for these inputs, which it reads back.
_SET_UP_INPUTS = ("Alpha", "Occlusion", "Anisotropic", "Anisotropic Rotation", "Thin Film Thickness")
UNANIMATED = "Only transforms, bones and shape keys are animated. Its settings are those of this frame."
MISSING_TEXTURE = Cause("missing-texture", Severity.ERROR)
_BAKE = "Bake it to an image."


def of_material(material: Material, findings: Findings) -> None:
    if not (tree := versions.node_tree(material)):
        return
    if (output := shading.output_node(tree)) and output.inputs["Displacement"].is_linked:
        findings.add(material, "glTF has no displacement. Bake it to a normal map.")
    set_ups = _feeding(material, _SET_UP_INPUTS)
    for node in shading.used_nodes(material):
        if node.type not in _UNDERSTOOD or (node not in set_ups and not _is_held(node)):
            findings.add(material, f"glTF cannot hold its {node.bl_label} node. {_BAKE}")
        elif node.type == "TEX_IMAGE" and node.image and images.is_missing(node.image):
            findings.add(
                material,
                f"The file of its image {quoted(node.image.name)} is missing. Use Find Missing Files.",
                MISSING_TEXTURE,
            )
        elif node.type == "TEX_IMAGE" and shading.is_remapped(node):
            findings.add(material, "An image's own Texture Mapping is left out. Use a Mapping node.")
        elif node.type == "BSDF_PRINCIPLED" and node.inputs["Subsurface Weight"].default_value:
            findings.add(material, "glTF cannot hold subsurface scattering.")


def on_layout(material: Material, layout: Layout, findings: Findings) -> None:
    """For a material on a mesh that we write, which has only its UV maps and colour attributes."""
    if shading.has_tiles(material):
        findings.add(material, "On curves, text and instances, only its first UDIM tile is written.")
    for node in shading.used_nodes(material, ("ATTRIBUTE",)):
        if node.attribute_name not in (*layout.uvs, *layout.colours):
            findings.add(
                material, f"{quoted(node.attribute_name)} is left out: it is no UV map or color attribute."
            )


def of_shape_keys(obj: Object, findings: Findings) -> None:
    if obj.type != "MESH" and channels.is_animated(getattr(obj.data, "shape_keys", None)):
        findings.add(obj, "Only a mesh's shape keys are animated. Convert it to a mesh.")


def _upstream(nodes: Sequence[Node]) -> list[Node]:
    feeders: dict[Node, list[Node]] = {}
    for tree in {node.id_data for node in nodes}:
        for link in tree.links:
            feeders.setdefault(link.to_node, []).append(link.from_node)
    return hierarchy.with_descendants(nodes, feeders)


def _feeding(material: Material, input_names: Sequence[str]) -> set[Node]:
    links = material.node_tree.links
    return set(_upstream([link.from_node for link in links if link.to_socket.name in input_names]))


def _is_held(node: Node) -> bool:
    """Whether an understood node is used in a way that glTF has."""
    if node.type == "MATH":
        return node.operation in _UNDERSTOOD_MATHS
    if node.type == "MIX":
        factor = next(socket for socket in node.inputs if socket.enabled)
        is_product = node.blend_type == "MULTIPLY" and not factor.is_linked and factor.default_value == 1
        return is_product and sum(other.type == "TEX_IMAGE" for other in _upstream([node])) < 2
    if node.type == "TEX_COORD":
        return all(output.name == "UV" for output in node.outputs if output.is_linked)
    return node.type != "TEX_IMAGE" or node.projection == "FLAT"


def of_particles(obj: Object, findings: Findings) -> None:
    for modifier in obj.modifiers:
        if modifier.type == "PARTICLE_SYSTEM" and modifier.show_viewport:
            settings = modifier.particle_system.settings
            has_fewer_children = (
                settings.child_type != "NONE" and settings.child_percent != settings.rendered_child_count
            )
            if settings.render_type not in ("OBJECT", "COLLECTION", "NONE"):
                findings.add(obj, "glTF cannot hold hair strands or halos. Render the particles as objects.")
            elif (
                settings.display_percentage < 100 or settings.display_method != "RENDER" or has_fewer_children
            ):
                findings.add(
                    obj, "Its particles are written as the viewport shows them, which is not as they render."
                )


def of_motion(objects: Sequence[Object], findings: Findings) -> None:
    """`objects` have animation data, constraints or a path as their parent."""
    finder = references.Finder()
    for obj in objects:
        for cause in _unwritten_motion(obj, finder):
            findings.add(obj, f"{cause} is not animated in the file, which has this frame's result.")


def _unwritten_motion(obj: Object, finder: references.Finder) -> Iterator[str]:
    if any(
        not curve.data_path.startswith((*channels.TRANSFORMS, "pose.", "constraints"))
        for curve in channels.keyed_curves(obj)
    ):
        yield "A keyed setting other than its transform"
    # With an action, all of its motion is sampled, whatever causes it.
    if channels.is_animated(obj) or obj.type == "ARMATURE":
        return
    drivers = [curve.driver for curve in obj.animation_data.drivers] if obj.animation_data else []
    sources = [
        pointer.target
        for pointer in finder.in_block(obj)
        if isinstance(pointer.target, Object) and pointer.path.startswith(("constraints", "animation_data"))
    ]
    on_path = obj.parent and obj.parent.type == "CURVE" and channels.is_animated(obj.parent.data)
    follows = any(
        channels.is_animated(source) or channels.is_animated(source.data)
        for source in hierarchy.with_ancestors(sources, parent_of)
    )
    if on_path or follows or any("frame" in driver.expression for driver in drivers):
        yield "Motion from a driver, a constraint or a path"
