"""Gives the asset in a prefab's .blend its name and its thumbnail."""

from contextlib import suppress
from pathlib import Path

import bpy

from ...library.prefabs.loading import GLTF_DIGEST
from ...rules import colors
from ...rules.steps import Progress, Steps
from ...scene.storage import stored
from ..messages import Result
from . import asset_file, stage


def run(orders: list[tuple[Path, str, bytes | None]]) -> Steps[list[Result]]:
    results = []
    for order in orders:
        yield Progress("", len(results) / len(orders))
        results.append(Result(_relabeled(*order)))
    return results


def _relabeled(path: Path, name: str, thumbnail: bytes | None) -> bytes | None:
    with suppress(RuntimeError):
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
        if collection := next((each for each in bpy.data.collections if GLTF_DIGEST in each), None):
            collection.name = name
            for root in (obj for obj in collection.objects if not obj.parent and stored.PREFAB in obj):
                root[stored.PREFAB] = name
            return asset_file.write(collection, thumbnail and colors.to_bytes(stage.decoded(thumbnail)))
    return None
