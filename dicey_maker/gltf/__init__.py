"""The glTF format: fragments, welding, assembly and containers. Nothing here knows Blender."""
