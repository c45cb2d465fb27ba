"""Live Export."""
