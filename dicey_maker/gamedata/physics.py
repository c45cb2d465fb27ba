"""dt_physics: an object's physics as text. Our export turns it into the OMI extensions, and import back."""

from ..rules import physics
from ..scene.storage import stored
from .extra import Extra

BODY, SHAPES = "OMI_physics_body", "OMI_physics_shape"
# The name that each of our shapes has in the file.
SHAPE_TYPES = {
    **{kind: kind.lower() for kind in ("BOX", "SPHERE", "CAPSULE", "CYLINDER")},
    "HULL": "convex",
    "MESH": "trimesh",
}
# After an object's name, those of the nodes that hold its shape and its mesh.
SHAPE_NODE, MESH_NODE = " Shape", " Mesh"

EXTRA = Extra(stored.PHYSICS, lambda value, _report: physics.parse(value).text)
