"""Prefabs: the files in the project folder, and their instances in the scene."""
