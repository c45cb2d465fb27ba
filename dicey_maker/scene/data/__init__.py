"""Datablocks: what uses what, and bringing them in from other files."""
