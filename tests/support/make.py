"""Small scenes, made with Blender's own calls."""

import bmesh
import bpy
import numpy as np


def obj(name):
    """References die on undo, so tests go by name."""
    return bpy.data.objects[name]


def thing(name, data=None, at=(0, 0, 0), into=None, **settings):
    made = bpy.data.objects.new(name, data)
    (into or bpy.context.scene.collection).objects.link(made)
    made.location = at
    for key, value in settings.items():
        if key.startswith("dt_"):
            made[key] = value
        else:
            setattr(made, key, value)
    return made


def cube_mesh(name="Cube"):
    mesh, editable = bpy.data.meshes.new(name), bmesh.new()
    editable.loops.layers.uv.new("UVMap")
    bmesh.ops.create_cube(editable, size=1, calc_uvs=True)
    editable.to_mesh(mesh)
    return mesh


def cube(name="Cube", at=(0, 0, 0), material=None, **settings):
    made = thing(name, cube_mesh(name), at, **settings)
    if material:
        made.data.materials.append(material)
    return made


def light(name="Lamp", kind="POINT", **settings):
    return thing(name, bpy.data.lights.new(name, kind), **settings)


def folder(name, parent=None, in_scene=True):
    collection = bpy.data.collections.new(name)
    if in_scene:
        (parent or bpy.context.scene.collection).children.link(collection)
    return collection


def instance(name, collection, at=(0, 0, 0), **settings):
    return thing(name, None, at, instance_type="COLLECTION", instance_collection=collection, **settings)


def select(*names):
    for each in bpy.context.scene.objects:
        each.select_set(each.name in names)
    bpy.context.view_layer.objects.active = obj(names[0]) if names else None


def selected():
    return sorted(each.name for each in bpy.context.view_layer.objects.selected)


def lock(each):
    each.lock_location = each.lock_rotation = each.lock_scale = (True,) * 3
    return each


def material(name="Paint", **inputs):
    made = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    for key, value in inputs.items():
        shader(made).inputs[key.replace("_", " ")].default_value = value
    return made


def shader(of):
    return of.node_tree.nodes["Principled BSDF"]


def feed(socket, kind, output=0, **settings):
    """A new node that feeds the socket."""
    tree = socket.id_data
    node = tree.nodes.new(kind)
    for key, value in settings.items():
        setattr(node, key, value)
    tree.links.new(node.outputs[output], socket)
    return node


def png(path, color=(200, 30, 30), size=4):
    from PIL import Image  # The windowed Blender, which also loads this module, has no Pillow.

    Image.new("RGBA" if len(color) == 4 else "RGB", (size, size), color).save(path)
    return path


def textured(path, name="Textured", **inputs):
    made = material(name, **inputs)
    feed(shader(made).inputs["Base Color"], "ShaderNodeTexImage", image=bpy.data.images.load(str(path)))
    return made


def scatter(owner, source=None, count=3):
    """Geometry Nodes that put a cone, an object or a collection on a line of points."""
    group = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    group.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    instancer = feed(group.nodes.new("NodeGroupOutput").inputs[0], "GeometryNodeInstanceOnPoints")
    feed(instancer.inputs["Points"], "GeometryNodeMeshLine").inputs["Count"].default_value = count
    if source is None:
        feed(instancer.inputs["Instance"], "GeometryNodeMeshCone")
    elif isinstance(source, bpy.types.Collection):
        feed(instancer.inputs["Instance"], "GeometryNodeCollectionInfo").inputs[0].default_value = source
    else:
        info = feed(instancer.inputs["Instance"], "GeometryNodeObjectInfo", "Geometry")
        info.inputs[0].default_value, info.inputs["As Instance"].default_value = source, True
    owner.modifiers.new("Scatter", "NODES").node_group = group
    return owner


def character(name="Hero", into=None, mesh=None):
    """A mesh on two bones, the upper of which bends."""
    rig = thing(f"{name} Rig", bpy.data.armatures.new(name))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    lower, upper = rig.data.edit_bones.new("Lower"), rig.data.edit_bones.new("Upper")
    lower.head, lower.tail, upper.tail, upper.parent = (0, 0, -0.5), (0, 0, 0), (0, 0, 0.5), lower
    bpy.ops.object.mode_set(mode="OBJECT")
    body = thing(name, mesh or cube_mesh(name), parent=rig)
    for bone, is_upper in (("Lower", False), ("Upper", True)):
        body.vertex_groups.new(name=bone).add(
            [v.index for v in body.data.vertices if (v.co.z > 0) == is_upper], 1, "REPLACE"
        )
    body.modifiers.new("Skin", "ARMATURE").object = rig
    bone = rig.pose.bones["Upper"]
    bone.rotation_mode = "XYZ"
    for frame, angle in ((1, 0.2), (10, 1)):
        bone.rotation_euler.x = angle
        bone.keyframe_insert("rotation_euler", frame=frame)
    for each in (rig, body) if into else ():
        bpy.context.scene.collection.objects.unlink(each)
        into.objects.link(each)
    bpy.context.scene.frame_set(1)
    return rig, body


def keyed(each, to=(0, 0, 2)):
    each.keyframe_insert("location", frame=1)
    each.location = to
    each.keyframe_insert("location", frame=10)
    bpy.context.scene.frame_set(1)
    return each


def world(name):
    bpy.context.view_layer.update()
    return np.array(obj(name).matrix_world, float)


def place(name):
    return tuple(world(name)[:3, 3].round(4) + 0.0)


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def linked(folder_path, kind, *names):
    """Saves the present file as a library, and links from it into a new file."""
    bpy.ops.wm.save_as_mainfile(filepath=str(path := folder_path / "library.blend"))
    new_file()
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        setattr(wanted, kind, list(names))
    return getattr(wanted, kind)


def painted_by_nodes(owner, paint, through=None):
    """Geometry Nodes that set a material, on the owner's geometry or on what a node makes of it."""
    group = bpy.data.node_groups.new("Paint", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    last = feed(group.nodes.new("NodeGroupOutput").inputs[0], "GeometryNodeSetMaterial")
    last.inputs["Material"].default_value = paint
    last = feed(last.inputs[0], through) if through else last
    feed(last.inputs[0], "NodeGroupInput")
    owner.modifiers.new("Paint", "NODES").node_group = group
    return last


def rope(paint):
    bpy.ops.curve.primitive_bezier_curve_add()
    sweep = painted_by_nodes(bpy.context.object, paint, "GeometryNodeCurveToMesh")
    feed(sweep.inputs[1], "GeometryNodeCurvePrimitiveCircle")
    return bpy.context.object


def driven_by_scene(each):
    bpy.context.scene["open"] = 1.0
    target = each.driver_add("scale", 2).driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", bpy.context.scene, '["open"]'
    return each


def overridden(folder_path, name, editable=False):
    """Saves the present file as a library, and overrides its collection in a new file."""
    (kit,) = linked(folder_path, "collections", name)
    top = bpy.context.scene.collection.children
    top.link(kit)
    kit.override_hierarchy_create(bpy.context.scene, bpy.context.view_layer, do_fully_editable=editable)
    if kit in top.values():
        top.unlink(kit)
    assert all(each.override_library for each in bpy.context.scene.objects)


def reading_nodes(owner, target, space="RELATIVE"):
    """Geometry Nodes that join another object's or collection's geometry, which is picked inside the tree."""
    group = bpy.data.node_groups.new("Join", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    join = feed(group.nodes.new("NodeGroupOutput").inputs[0], "GeometryNodeJoinGeometry")
    feed(join.inputs[0], "NodeGroupInput")
    is_object = isinstance(target, bpy.types.Object)
    kind = "GeometryNodeObjectInfo" if is_object else "GeometryNodeCollectionInfo"
    feed(join.inputs[0], kind, "Geometry" if is_object else 0, transform_space=space).inputs[
        0
    ].default_value = target
    owner.modifiers.new("Join", "NODES").node_group = group
    return owner


def follows_height(curve, target):
    """Makes a driver read an object's own Z."""
    curve.driver.type = "SUM"
    aim = curve.driver.variables.new().targets[0]
    aim.id, aim.data_path = target, "location[2]"


def key_driven_by(owner, target):
    owner.shape_key_add()
    key = owner.shape_key_add(name="Bulge")
    key.data[0].co.x -= 1
    follows_height(key.driver_add("value"), target)
    return owner


def cut_by_collection(owner, *cutters):
    tools = folder("Cutters")
    for each in cutters:
        for home in each.users_collection:
            home.objects.unlink(each)
        tools.objects.link(each)
        each.hide_render = True
    cut = owner.modifiers.new("Cut", "BOOLEAN")
    cut.operand_type, cut.collection = "COLLECTION", tools
    return owner


def hairy(owner, source, count=4):
    hair = owner.modifiers.new("Rocks", "PARTICLE_SYSTEM").particle_system.settings
    hair.type, hair.count, hair.render_type, hair.instance_object = "HAIR", count, "OBJECT", source
    return owner


def world_of(color, strength=1):
    made = bpy.data.worlds.new("World")
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    inputs = made.node_tree.nodes["Background"].inputs
    inputs["Color"].default_value, inputs["Strength"].default_value = (*color, 1), strength
    return made


def node(socket, kind, output=0, *inputs, **settings):
    """Like `feed`, for a shader node. Its inputs in use take the values given; a function feeds one instead."""
    made = feed(socket, f"ShaderNode{kind}", 0, **settings)
    outputs = [each for each in made.outputs if each.enabled]
    socket.id_data.links.new(made.outputs[output] if isinstance(output, str) else outputs[output], socket)
    for each, value in zip([each for each in made.inputs if each.enabled], inputs):
        if callable(value):
            value(each)
        elif value is not None:
            each.default_value = (*value, 1) if each.type == "RGBA" and len(value) == 3 else value
    return made


def surface(of):
    return of.node_tree.nodes["Material Output"].inputs["Surface"]


def pattern(path, seed=0, channels=3, size=16, space="sRGB"):
    """An image of four by four random colors."""
    from PIL import Image

    cells = (
        np.random.default_rng(seed)
        .integers(30, 256, (4, 4, channels), np.uint8)
        .repeat(size // 4, 0)
        .repeat(size // 4, 1)
    )
    Image.fromarray(cells.squeeze()).save(path)
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name = space
    return image


def ball(name="Ball", at=(0, 0, 0), material=None):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=16, ring_count=8, radius=0.6, location=at)
    made = bpy.context.object
    made.name = name
    made.data.shade_smooth()
    made.data.materials.append(material)
    return made


def poly(name, points, at=(0, 0, 0)):
    made = thing(name, bpy.data.curves.new(name, "CURVE"), at)
    made.data.dimensions, spline = "3D", made.data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, place in zip(spline.points, points):
        point.co = (*place, 1)
    return made
