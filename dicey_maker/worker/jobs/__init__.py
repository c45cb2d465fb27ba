"""All the code that may wreck the background Blender's scene. Only the server imports it, by name."""
