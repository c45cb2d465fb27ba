"""Serves the preview of a file until it is stopped, and follows the file as it is saved."""

import sys
from pathlib import Path
from typing import NoReturn

from ..gltf.containers import SUFFIXES
from ..rules.refusal import Refusal
from ..scene.storage import blend_files, paths
from . import content
from .scene import ScenePreview
from .site import Site

_LOOK_SECONDS = 0.1


def load(path: Path, site: Site) -> None:
    if path.suffix.lower() in SUFFIXES:
        site.show(content.of_file(path), title=path.name, failure="")
        return
    blend_files.open_file(path)
    (preview := ScenePreview(site)).flush()
    if preview.status.is_trouble:
        raise Refusal(preview.status.message)
    site.tell(failure="")


def follow(path: Path, site: Site, loaded: object) -> NoReturn:
    """`loaded` is the date of what the site shows."""
    while True:
        site.server.pump(_LOOK_SECONDS)
        # Blender takes the old file away before it puts the new one there.
        if (date := paths.date(path.resolve())) and date != loaded:
            loaded = date
            try:
                load(path, site)
            except Refusal as refusal:
                site.tell(failure=str(refusal))
                print(refusal, file=sys.stderr)
