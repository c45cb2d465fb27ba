"""Scenes made of the KayKit dungeon's models, each imported as an artist would."""

import math
import sys
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Material, Mesh, Object

from tests.support import characters, corpus, make


def kit(count: int) -> list[Mesh]:
    """Start a new file with this many of the kit's meshes in it, sharing the kit's one material."""
    if not (models := corpus.files("kaykit-dungeon", "*.glb")):
        sys.exit(corpus.ABSENT)
    make.new_file()
    for index in np.linspace(0, len(models) - 1, min(count, len(models))).astype(int):
        bpy.ops.import_scene.gltf(filepath=str(models[index]))
    bpy.data.batch_remove(bpy.data.objects)
    for mesh in bpy.data.meshes:
        mesh.materials[0] = bpy.data.materials[0]
    bpy.data.batch_remove([*bpy.data.materials[1:], *bpy.data.images[1:]])
    return bpy.data.meshes[:count]


def lay_out(meshes: list[Mesh], count: int) -> list[Object]:
    """Tagged objects on a grid, each turned its own way."""
    random, side, level = np.random.default_rng(1), math.ceil(math.sqrt(count)), make.folder("Level")
    return [
        make.thing(
            f"Piece {number:06}",
            meshes[number % len(meshes)],
            (number % side * 4, number // side * 4, 0),
            level,
            rotation_euler=(0, 0, random.uniform(0, math.tau)),
            dt_tags=f"prop, room-{number // 100 % 50}",
        )
        for number in range(count)
    ]


def level(count: int) -> list[Object]:
    return lay_out(kit(60), count)


def different_meshes() -> None:
    originals, random = kit(203), np.random.default_rng(2)
    meshes = [originals[number % len(originals)].copy() for number in range(1000)]
    for mesh in meshes:
        mesh.transform(np.diag([*random.uniform(0.8, 1.2, 3), 1]).tolist())
    lay_out(meshes, 1000)


def grid(side: int, material: Material | None = None, smooth: bool = True) -> Object:
    """Rolling ground of 2 × side² triangles."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=400)
    ground = bpy.context.object
    points = np.empty((len(ground.data.vertices), 3), np.float32)
    ground.data.vertices.foreach_get("co", points.ravel())
    points[:, 2] = np.sin(points[:, 0] / 7) * np.cos(points[:, 1] / 5) * 3
    ground.data.vertices.foreach_set("co", points.ravel())
    ground.data.materials.append(material)
    (ground.data.shade_smooth if smooth else ground.data.shade_flat)()
    ground.data.update()
    return ground


def million_triangles() -> None:
    """Terrain under a hundred kit pieces."""
    level(100)
    grid(708, bpy.data.materials[0])


def with_a_rig_and_a_bake() -> None:
    level(10_000)
    characters.plain()
    make.node(make.shader(noisy := make.material("Noisy")).inputs["Base Color"], "TexNoise", "Color")
    make.cube("Crystal", material=noisy)


def keyed_objects() -> None:
    random = np.random.default_rng(4)
    for each in level(300):
        for frame in (1, 25, 50):
            each.location.z, each.rotation_euler.z = random.uniform(0, 2), random.uniform(0, 1.5)
            each.keyframe_insert("location", frame=frame), each.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_set(1)


def character(build: Callable[[], object]) -> None:
    make.new_file()
    build()


def with_4k_textures(objects: list[Object], count: int = 2) -> None:
    """Give some objects noisy 4096 × 4096 textures of about 25 MB each."""
    from PIL import Image  # The windowed Blender, which also loads this module, has no Pillow.

    for number, each in enumerate(objects[:count]):
        noise = np.random.default_rng(number).integers(16, size=(4096, 4096, 3), dtype=np.uint8) * 16
        Image.fromarray(noise).save(path := f"noise-{number}.png", compress_level=1)
        each.material_slots[0].link = "OBJECT"
        each.material_slots[0].material = make.textured(Path(path).absolute())


def scatter(count: int = 100_000) -> None:
    """Geometry Nodes strew three of the kit's small models, each turned and sized at random."""
    meshes = sorted(kit(60), key=lambda mesh: len(mesh.vertices))
    props = make.folder("Props", in_scene=False)
    for mesh in meshes[5:8]:
        make.thing(mesh.name, mesh, into=props, dt_tags="prop")
    ground, tree = grid(60, bpy.data.materials[0]), bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = "DistributePointsOnFaces", "InstanceOnPoints", "CollectionInfo", "JoinGeometry"
    points, copies, source, join = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    start, end = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    points.inputs["Density"].default_value = count / sum(face.area for face in ground.data.polygons)
    source.inputs["Collection"].default_value = props
    source.inputs["Separate Children"].default_value = copies.inputs["Pick Instance"].default_value = True
    for name, low, high in (("Rotation", (0, 0, 0), (0.3, 0.3, math.tau)), ("Scale", 0.6, 1.4)):
        random = tree.nodes.new("FunctionNodeRandomValue")
        random.data_type = "FLOAT" if name == "Scale" else "FLOAT_VECTOR"
        for socket, value in zip((each for each in random.inputs if each.enabled), (low, high)):
            socket.default_value = value
        tree.links.new(next(each for each in random.outputs if each.enabled), copies.inputs[name])
    for one, other in ((start, points), (points, copies), (copies, join), (start, join), (join, end)):
        tree.links.new(one.outputs[0], other.inputs[0])
    tree.links.new(source.outputs[0], copies.inputs["Instance"])
    ground.modifiers.new("Scatter", "NODES").node_group = tree


def textured() -> None:
    """500 pieces in six materials, each with a 2048² color map and a normal map, mottled like photographs."""
    from PIL import Image

    def picture(seed: int, is_normal: bool) -> str:
        random = np.random.default_rng(seed)
        octaves = (
            np.asarray(
                Image.fromarray(random.integers(256, size=(side, side, 3), dtype=np.uint8)).resize(
                    (2048, 2048), Image.BICUBIC
                )
            )
            - 128.0
            for side in (8, 64, 512)
        )
        pixels = sum(each * weight for each, weight in zip(octaves, (0.5, 0.2, 0.08))) + 128
        pixels[..., 2] = 245 if is_normal else pixels[..., 2]
        Image.fromarray(pixels.astype(np.uint8)).save(path := Path(f"map-{seed}-{is_normal}.png").absolute())
        return str(path)

    meshes = kit(60)
    for seed in range(6):
        paint = make.textured(picture(seed, False), f"Paint {seed}")
        bumps = make.node(make.shader(paint).inputs["Normal"], "NormalMap")
        image = make.node(bumps.inputs["Color"], "TexImage").image = bpy.data.images.load(picture(seed, True))
        image.colorspace_settings.is_data = True
        for mesh in meshes[seed::6]:
            mesh.materials[0] = paint
    lay_out(meshes, 500)


DESIGN: dict[str, Callable[[], object]] = {
    "10,000 objects, 60 meshes": lambda: level(10_000),
    "1,000 meshes, no two equal": different_meshes,
    "1 million triangles": million_triangles,
    "100 objects": lambda: level(100),
    "300 keyed objects": keyed_objects,
    "a character of 60 bones and 20 clips": lambda: character(characters.plain),
    "a Rigify character with 10 clips": lambda: character(characters.rigify),
}
