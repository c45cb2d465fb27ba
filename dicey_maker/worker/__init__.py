"""A background Blender that does what would disturb the artist's own."""
