"""Lets one process at a time replace a file."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# A lock is held for a look and a rename. One that is older than this was left by a process that died.
_ABANDONED_SECONDS = 10


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Making a folder is the one exclusive step that every system and network drive has."""
    real = path.resolve()
    lock = real.with_name(f".{real.name[:200]}.dicey-lock")
    while True:
        try:
            lock.mkdir()
            break
        except FileExistsError:
            with suppress(FileNotFoundError):
                if abs(time.time() - lock.stat().st_mtime) > _ABANDONED_SECONDS:
                    lock.rmdir()
            time.sleep(0.01)
    try:
        yield
    finally:
        lock.rmdir()
