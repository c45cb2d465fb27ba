"""glTF to Blender."""
