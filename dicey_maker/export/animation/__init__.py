"""Whatever moves or deforms."""
