"""Tells a path on someone's computer from other text, so that none goes out with a file."""

import os
import re

_START = r"""(?:^|(?<=[\s"'=(,;]))"""
_HOMES = "home|Users|root|tmp|var|private|mnt|media|Volumes|opt|srv|usr|etc|run|net|nfs"
_CERTAIN = re.compile(rf"{_START}(?:[A-Za-z]:[\\/]|\\\\[^\\\s]+\\|file://|/(?:{_HOMES})/)")
# Godot calls its tree of nodes /root, and a node's name has no file ending.
_NODE_PATH = re.compile(r"/root(/[A-Z][^/.]*)+")


def has_absolute_path(text: str) -> bool:
    """A game's own path, such as /levels/2, is none, unless this computer has such a folder."""
    if _NODE_PATH.fullmatch(text):
        return False
    top = text[1:].partition("/")[0] if text[:1] == "/" and "/" in text[1:] else ""
    return bool(_CERTAIN.search(text) or (top.strip(".") and os.path.isdir(f"/{top}")))  # noqa: PTH112 - it never raises
