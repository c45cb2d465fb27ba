"""The state of the file, as a value to compare. It shares no code with the add-on."""

import bpy
import numpy as np

# Where things are in memory, what Blender derives, and the state of the interface.
SKIPPED = {
    "rna_type",
    "use_nodes",
    "original",
    "session_uid",
    "execution_time",
    "is_active",
    "point_cache",
    "is_override_data",
}


def plain(value):
    if isinstance(value, bpy.types.ID):
        return value.name_full
    if hasattr(value, "to_dict"):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, float):
        return round(value, 4) + 0.0
    if value is None or isinstance(value, str | int | bytes):
        return value
    return sorted(value) if isinstance(value, set) else [plain(item) for item in value]


def custom(struct):
    try:
        return {key: plain(value) for key, value in struct.items() if key != "cycles"}
    except TypeError:
        return {}


def settings(struct, depth=3):
    """All that can be set on it, and on what it holds."""
    found = custom(struct)
    for prop in struct.bl_rna.properties:
        name = prop.identifier
        if name in SKIPPED or (prop.type not in ("POINTER", "COLLECTION") and prop.is_readonly):
            continue
        value = getattr(struct, name)
        if prop.type == "COLLECTION":
            found[name] = [settings(item, depth - 1) for item in value] if depth else len(value)
        elif isinstance(value, bpy.types.bpy_struct) and not isinstance(value, bpy.types.ID):
            found[name] = depth and settings(value, depth - 1)
        else:
            found[name] = plain(value)
    return found


def nodes(tree):
    return tree and (
        [
            (node.name, [plain(getattr(socket, "default_value", None)) for socket in node.inputs])
            for node in tree.nodes
        ],
        [(link.from_node.name, link.to_node.name) for link in tree.links],
    )


def animation(block):
    data = getattr(block, "animation_data", None)
    return data and (
        plain(data.action),
        [(curve.data_path, settings(curve.driver)) for curve in data.drivers],
        [[plain(strip.action) for strip in track.strips] for track in data.nla_tracks],
    )


def data_of(block):
    # In Edit Mode the mesh is brought up to date by whatever saves it.
    if isinstance(block, bpy.types.Mesh) and not block.is_editmode:
        points = np.empty(len(block.vertices) * 3, np.float32)
        block.vertices.foreach_get("co", points)
        return block.name, points.round(4).tobytes(), len(block.polygons), animation(block.shape_keys)
    return block and (block.name, settings(block, 0) if isinstance(block, bpy.types.Light) else None)


def snapshot():
    bpy.context.view_layer.update()
    in_layer = set(bpy.context.view_layer.objects)
    objects = {
        each.name: (
            each.parent and each.parent.name,
            (np.array(each.matrix_world).round(3) + 0.0).tolist(),
            sorted(home.name for home in each.users_collection),
            each in in_layer and (each.select_get(), each.hide_get()),
            (
                *each.lock_location,
                *each.lock_rotation,
                *each.lock_scale,
                each.hide_render,
                each.hide_viewport,
            ),
            custom(each),
            [settings(item) for item in (*each.modifiers, *each.constraints)],
            [slot.name for slot in each.material_slots],
            data_of(each.data),
            animation(each),
        )
        for each in bpy.context.scene.objects
    }
    shaded = {each.name: nodes(each.node_tree) for each in bpy.data.materials}
    grouped = {each.name: nodes(each) for each in bpy.data.node_groups}
    kinds = ("objects", "meshes", "materials", "images", "collections", "lights", "actions", "libraries")
    return (
        objects,
        shaded,
        grouped,
        [len(getattr(bpy.data, kind)) for kind in kinds],
        len(bpy.context.scene.dicey_trash),
    )
