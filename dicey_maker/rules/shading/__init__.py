"""Shader nodes as values that can be simplified, compared and rebuilt."""
