"""What the Prefabs panel shows. A redraw reads no folder, and loads only the pictures that are in it."""

import time
from dataclasses import dataclass, field
from pathlib import Path

import bpy
import bpy.utils.previews

from ..gltf.elements import digest_of
from ..library.prefabs import catalog, thumbnail
from ..scene.storage import paths, project
from ..scene.storage.project import PrefabFiles

_LOOK_SECONDS = 1.0


@dataclass
class _Listing:
    folder: Path
    date: object
    names: list[str]
    looked: float = field(default_factory=time.monotonic)
    old_count: int | None = None
    icons: dict[str, int] = field(default_factory=dict)


@dataclass
class _State:
    listing: _Listing | None = None
    previews: bpy.utils.previews.ImagePreviewCollection | None = None


_state = _State()


def _listing(folder: Path) -> _Listing:
    known = _state.listing
    if known and known.folder == folder and time.monotonic() - known.looked < _LOOK_SECONDS:
        return known
    date = paths.date(folder / project.PREFABS)
    if not known or (known.folder, known.date) != (folder, date):
        known = _state.listing = _Listing(folder, date, project.prefab_names(folder))
    known.looked = time.monotonic()
    return known


def names(folder: Path) -> list[str]:
    return _listing(folder).names


def old_count(folder: Path) -> int:
    """How many prefabs have no picture on the shelf."""
    if (listing := _listing(folder)).old_count is None:
        listing.old_count = len(catalog.without_pictures(folder))
    return listing.old_count


def icon(folder: Path, name: str) -> int:
    """0 when the prefab has no sound thumbnail."""
    icons = _listing(folder).icons
    if name not in icons:
        picture = thumbnail.read(PrefabFiles(folder, name).thumbnail)
        icons[name] = _load(picture) if picture else 0
    return icons[name]


def _load(picture: bytes) -> int:
    if _state.previews is None:
        _state.previews = bpy.utils.previews.new()
    if (key := digest_of(picture).hex()) not in _state.previews:
        # Blender loads a preview only from a file.
        (path := Path(bpy.app.tempdir, f"dicey-{key}.png")).write_bytes(picture)
        _state.previews.load(key, str(path), "IMAGE")
    return _state.previews[key].icon_id


def forget() -> None:
    _state.listing = None


def close() -> None:
    if _state.previews is not None:
        bpy.utils.previews.remove(_state.previews)
    _state.listing = _state.previews = None
