"""The command line's standard output."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import TextIO


@cache
def take_output() -> TextIO:
    """Take standard output from Blender for the rest of the process. Its chatter would get into the JSON."""
    sys.stdout.flush()
    output = os.fdopen(os.dup(1), "w", buffering=1, errors="backslashreplace")
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    return output
