"""Reads a file's physics, and holds it to the OMI extensions and to what Godot keeps."""

import numpy as np

from .gltf_file import TO_BLENDER

BODY = "OMI_physics_body"


def shapes(gltf):
    """Each shape: its node's name, its role, its type, and the lowest and highest corner of it in Blender's world."""
    found, worlds, nodes = [], gltf.worlds(), gltf["nodes"]
    bodies = {
        at: node["extensions"][BODY] for at, node in enumerate(nodes) if BODY in node.get("extensions", {})
    }
    assert not any(name.startswith("OMI") for name in gltf["extensionsRequired"])
    for at, body in bodies.items():
        assert "mesh" not in nodes[at] and len(body) == 1
        linear, role = worlds[at][:3, :3], next(iter(body))
        assert np.allclose(linear.T @ linear, np.eye(3), atol=1e-4) and np.linalg.det(linear) > 0
        if "shape" not in body[role]:
            parts = [
                each
                for each in nodes[at]["children"]
                if "shape" in next(iter(bodies.get(each, {0: {}}).values()))
            ]
            assert parts and sorted(body[role].get("nodes", parts)) == parts
            assert body[role].get("type") != "dynamic" or "centerOfMass" in body[role]
            continue
        above = parent = gltf.parents.get(at)
        while above is not None and "motion" not in bodies.get(above, {}):
            above = gltf.parents.get(above)
        assert role == "trigger" or above in (None, parent)
        assert {BODY, "OMI_physics_shape"} <= set(gltf["extensionsUsed"])
        shape = gltf["extensions"]["OMI_physics_shape"]["shapes"][body[role]["shape"]]
        points = _points(gltf, shape["type"], shape[shape["type"]]) @ linear.T + worlds[at][:3, 3]
        points = points @ TO_BLENDER[:3, :3].T
        role = role if role == "trigger" or above is None else bodies[above]["motion"]["type"]
        found.append(
            (nodes[at]["name"], role, shape["type"], np.array([points.min(axis=0), points.max(axis=0)]))
        )
    return sorted(found, key=lambda each: each[3].round(2).tolist())


def _points(gltf, kind, fields):
    if "mesh" in fields:
        (primitive,) = gltf["meshes"][fields["mesh"]]["primitives"]
        return gltf.accessor(primitive["attributes"]["POSITION"])
    width = 2 * fields.get("radius", 0)
    height = fields.get("height", width) + width * (kind == "capsule" and "radiusTop" in fields)
    corners = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    return corners * fields.get("size", (width, height, width))


def assert_same(ours, theirs):
    assert [each[1:3] for each in ours] == [each[1:3] for each in theirs]
    assert np.allclose([each[3] for each in ours], [each[3] for each in theirs], atol=2e-3)
