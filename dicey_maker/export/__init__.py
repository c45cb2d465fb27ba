"""Blender to glTF. `exporter` runs the stages in order."""
