"""Colliders, bodies and triggers, as the OMI extensions have them."""
