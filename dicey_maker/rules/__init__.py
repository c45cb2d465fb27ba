"""The product's rules as pure functions. Nothing here knows Blender."""
