"""The Dicey tool in the viewport."""
