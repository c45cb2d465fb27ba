"""What the command line prints to: standard output, and a terminal's line of progress."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TextIO

from .rules import steps


@cache
def take_output() -> TextIO:
    """Take standard output from Blender for the rest of the process. Its chatter would get into the JSON."""
    sys.stdout.flush()
    output = os.fdopen(os.dup(1), "w", buffering=1, errors="backslashreplace")
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    return output


@contextmanager
def progress_shown() -> Iterator[None]:
    shown = ""

    def show(label: str) -> None:
        nonlocal shown
        if label != shown and sys.stderr.isatty():
            print(label.ljust(len(shown)), end="\r", file=sys.stderr, flush=True)
            shown = label

    token = steps.watcher.set(lambda progress: show(progress.label))
    try:
        yield
    finally:
        steps.watcher.reset(token)
        show("")
