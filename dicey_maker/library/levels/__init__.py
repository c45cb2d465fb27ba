"""Levels from ASCII maps, which can be revised."""
