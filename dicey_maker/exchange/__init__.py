"""Blender to glTF and back."""
