"""Public test models, which are not part of the project. DICEY_CORPUS names the folder with their archives."""

import os
import tarfile
import tempfile
from functools import cache
from pathlib import Path

ARCHIVES = Path(os.environ.get("DICEY_CORPUS", Path(__file__).parents[3] / "shared" / "corpus"))
ABSENT = "the corpus is absent: set DICEY_CORPUS to the folder with kaykit-dungeon.tar.xz and khronos.tar.xz"


@cache
def unpacked(name):
    """The archive's folder, or None."""
    archive = ARCHIVES / f"{name}.tar.xz"
    if not archive.exists():
        return None
    home = Path(tempfile.gettempdir(), f"dicey-corpus-{name}-{archive.stat().st_size}")
    if not home.exists():
        draft = tempfile.mkdtemp(prefix="dicey-corpus-")
        with tarfile.open(archive) as tar:
            tar.extractall(draft, filter="data")
        Path(draft).rename(home)
    return home / name


def files(name, pattern):
    folder = unpacked(name)
    return sorted(folder.glob(pattern)) if folder else []
