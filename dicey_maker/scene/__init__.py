"""Reads and edits Blender data."""
