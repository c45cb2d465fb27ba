"""A fitted shape as an entry of OMI_physics_shape."""

import numpy as np

from ...gamedata.physics import SHAPE_TYPES, SHAPES
from ...gltf.elements import Element, Json, accessor
from ...gltf.nodes import TO_GLTF
from ...gltf.targets import Target
from ...rules.fitting import Shape, Soup
from ..geometry.surfaces import Surface


def soup_of(surface: Surface) -> Soup:
    arrays = surface.read_arrays()
    return arrays.positions.astype(float), arrays.triangle_vertices().astype(np.intp)


def element(shape: Shape, meters: float, target: Target) -> Element:
    width, depth, height = (float(f"{side * meters:.5g}") for side in shape.size)
    body: Json = {"radius": width / 2}
    if shape.soup:
        points, triangles = shape.soup
        indices = triangles.ravel().astype(np.uint16 if len(points) < 0xFFFF else np.uint32)
        positions = accessor(
            (points @ TO_GLTF[:3, :3].T * meters).astype(np.float32), "VERTICES", bounded=True
        )
        primitive = {"attributes": {"POSITION": positions}, "indices": accessor(indices, "INDICES")}
        body = {"mesh": Element("meshes", {"primitives": [primitive]}, "Collider")}
    elif shape.kind == "BOX":
        body = {"size": [width, height, depth]}
    elif shape.kind != "SPHERE":
        body["height"] = height
        # The drafts differ. With two radii, a capsule's height is without its caps; with one alone, it is with them.
        if not target.has_one_radius:
            body |= {"radiusBottom": width / 2, "radiusTop": width / 2}
            body["height"] = height if shape.kind == "CYLINDER" else max(round(height - width, 6), 1e-6)
    return Element(f"{SHAPES}/shapes", {"type": (kind := SHAPE_TYPES[shape.kind]), kind: body})
