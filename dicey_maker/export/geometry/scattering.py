"""What an object's instances are made from, other than a collection instance's."""

import bpy
from bpy.types import ID, Collection, Object

from ...rules import names
from ...scene.data import references, shading
from ...scene.data.collection_tree import stamps_children

# A node group with none of these words in its nodes' types gives a mesh and nothing else.
_INSTANCING_WORDS = ("Instance", "Info", "Curve", "Import", "Point", "Volume")


def may_instance(obj: Object) -> bool:
    return stamps_children(obj) or any(
        modifier.type == "PARTICLE_SYSTEM"
        or (
            modifier.type == "NODES"
            and any(
                w in n.bl_idname for n in shading.all_nodes(modifier.node_group) for w in _INSTANCING_WORDS
            )
        )
        for modifier in obj.modifiers
        if modifier.show_viewport
    )


def companions(obj: Object) -> list[Object]:
    """The objects that shape this one though it does not point at them: stamped children, and fellow metaballs."""
    if not (stamps_children(obj) or obj.type == "META"):
        return []
    others = bpy.context.view_layer.objects
    if obj.type == "META":
        return [
            o for o in others if o.type == "META" and o != obj and names.stem(o.name) == names.stem(obj.name)
        ]
    return [other for other in others if other.parent == obj]


def sources(obj: Object) -> list[ID]:
    """The objects and collections that its particles and Geometry Nodes are given."""
    found = [
        getattr(s.settings, name)
        for s in obj.particle_systems
        for name in ("instance_object", "instance_collection")
    ]
    for modifier in obj.modifiers:
        if modifier.type == "NODES":
            sockets = (socket for node in shading.all_nodes(modifier.node_group) for socket in node.inputs)
            found += [socket.default_value for socket in sockets if socket.type in ("OBJECT", "COLLECTION")]
            found += [pointer.target for pointer in references.Finder().in_struct(modifier)]
    return [block for block in found if isinstance(block, Object | Collection)]


def inside(blocks: list[ID]) -> list[ID]:
    """The collections and objects in the collections among the blocks."""
    collections = [block for block in blocks if isinstance(block, Collection)]
    return [
        inner
        for collection in collections
        for inner in (*collection.children_recursive, *collection.all_objects)
    ]


def unrendered(obj: Object) -> set[Object]:
    """What the viewport scatters and a render does not. An object that is given directly always counts."""
    members = [*inside(sources(obj)), *companions(obj)]
    hidden = [block for block in members if block.hide_render]
    return {block for block in (*hidden, *inside(hidden)) if isinstance(block, Object)}


def is_thinned(obj: Object) -> bool:
    """Whether hiding in the viewport has taken away some of what the object is made from."""
    given = sources(obj)
    return any(block.hide_viewport for block in (*given, *inside(given))) or not all(
        other.visible_get() for other in companions(obj)
    )
