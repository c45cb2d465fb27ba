"""From objects to glTF meshes."""
