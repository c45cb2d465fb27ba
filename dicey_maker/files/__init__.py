"""Writing files so that nothing is lost. Nothing here knows Blender."""
