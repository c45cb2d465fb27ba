"""Where Blender is slow, or differs between versions."""
