"""Whether two exports, or an export and Blender's viewport, show the same thing."""

import hashlib
import math
from collections import defaultdict

import bpy
import numpy as np
from mathutils import kdtree

DEFAULTS = {
    "baseColorFactor": [1, 1, 1, 1],
    "metallicFactor": 1,
    "roughnessFactor": 1,
    "emissiveFactor": [0, 0, 0],
    "texCoord": 0,
    "alphaMode": "OPAQUE",
    "doubleSided": False,
    "scale": 1,
    "strength": 1,
    "wrapS": 10497,
    "wrapT": 10497,
}


def described(gltf, value):
    """A material as a hashable value: numbers rounded, defaults dropped, textures by their pixels."""
    if isinstance(value, float):
        return round(value, 4)
    if isinstance(value, list):
        return tuple(described(gltf, item) for item in value)
    if not isinstance(value, dict):
        return value
    value = dict(value)
    if "index" in value:
        index = value.pop("index")
        value["pixels"] = hashlib.sha1(gltf.pixels(index)).hexdigest()
        value |= gltf["samplers"][gltf["textures"][index]["sampler"]]
    kept = (
        (k, described(gltf, v))
        for k, v in value.items()
        if k not in ("name", "extras") and DEFAULTS.get(k) != v
    )
    return tuple(sorted(item for item in kept if item[1] != () or item[0].startswith("KHR")))


def _by_material(gltf, nodes):
    looks = {index: described(gltf, material) for index, material in enumerate(gltf["materials"])}
    groups = defaultdict(list)
    for _, material, values in gltf.corners(nodes):
        colors = values.get("COLOR_0", np.ones((len(values["NORMAL"]), 3, 4)))
        uvs = sorted(name for name in values if name.startswith("TEXCOORD"))
        rgba = np.concatenate([colors, np.ones((len(colors), 3, 1))], axis=2)[..., :4]
        # Blender's exporter stores colors in 16 bits, or 8.
        columns = [values["POSITION"], values["NORMAL"] * 0.2, rgba * 0.2, *(values[name] for name in uvs)]
        groups[looks.get(material), len(uvs)].append(np.concatenate(columns, axis=2))
    return {key: np.concatenate(parts) for key, parts in groups.items()}


def assert_same_triangles(ours, theirs, tolerance=5e-4):
    """Each triangle has a twin with the same corners in the same winding. A corner starts with its position."""
    assert ours.shape == theirs.shape
    tolerance *= max(1, np.abs(theirs[..., :3]).max(initial=0) / 50)
    tree = kdtree.KDTree(len(theirs))
    for index, center in enumerate(theirs[..., :3].mean(axis=1).tolist()):
        tree.insert(center, index)
    tree.balance()
    pairs = [
        (index, found[1])
        for index, center in enumerate(ours[..., :3].mean(axis=1).tolist())
        for found in tree.find_range(center, tolerance * 2)
    ]
    a, b = np.array(pairs, int).reshape(-1, 2).T
    gaps = np.min(
        [np.abs(np.roll(ours[a], n, axis=1) - theirs[b]).max(axis=(1, 2)) for n in range(3)], axis=0
    )
    unmatched = [len(ours) - len(set(side[gaps < tolerance].tolist())) for side in (a, b)]
    assert unmatched == [0, 0], f"{unmatched} of {len(ours)} triangles have no twin"


def assert_same_look(ours, theirs, our_nodes=None, their_nodes=None):
    a, b = _by_material(ours, our_nodes), _by_material(theirs, their_nodes)
    assert a.keys() == b.keys()
    for key in a:
        assert_same_triangles(a[key], b[key])


def viewport_triangles():
    """What Blender's dependency graph shows, in world space."""
    found = [np.empty((0, 3, 3))]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = instance.parent if instance.is_instance else instance.object
        if (
            instance.object.type == "MESH"
            and instance.show_self
            and not (owner.hide_render or owner.original.get("dt_marker"))
        ):
            mesh, world = instance.object.data, np.array(instance.matrix_world)
            points = (
                np.array([vertex.co for vertex in mesh.vertices]).reshape(-1, 3) @ world[:3, :3].T
                + world[:3, 3]
            )
            order = np.array([triangle.vertices for triangle in mesh.loop_triangles], int).reshape(-1, 3)
            found.append(points[order[:, ::-1] if np.linalg.det(world) < 0 else order])
    return np.concatenate(found)


def assert_shows_viewport(gltf):
    assert_same_triangles(gltf.triangles(), viewport_triangles())


def assert_same_vertices(triangles):
    """Within a millimeter of the viewport's. Blender splits a quad anew in each pose, so the triangles may differ."""
    sides = triangles, viewport_triangles() * bpy.context.scene.unit_settings.scale_length
    assert sides[0].shape == sides[1].shape
    sides = [np.unique(side.reshape(-1, 3), axis=0).tolist() for side in sides]
    for ours, theirs in (sides, sides[::-1]):
        tree = kdtree.KDTree(len(theirs))
        for index, point in enumerate(theirs):
            tree.insert(point, index)
        tree.balance()
        gap = max((tree.find(point)[2] for point in ours), default=0)
        assert gap < 1e-3, f"a vertex is {gap * 1000:.2f} mm off"


def assert_plays(gltf, frames, start=1, clips=None):
    """Within a millimeter of Blender at each of the frames, where the clips' time starts at `start`."""
    scene = bpy.context.scene
    for frame in frames:
        scene.frame_set(math.floor(frame), subframe=frame % 1)
        time = (frame - start) * scene.render.fps_base / scene.render.fps
        nodes = gltf.posed(gltf["animations"] if clips is None else map(gltf.clip, clips), time)
        try:
            assert_same_vertices(gltf.triangles(nodes))
        except AssertionError as error:
            raise AssertionError(f"at frame {frame}: {error}") from None
