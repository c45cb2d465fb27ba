"""The actions on many objects at once."""
