"""Saves, renames and deletes the prefabs in a project folder."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ...gltf.containers import File
from ...rules import matrices, names
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene import copies, project, stored, versions
from ...scene.extents import Extents
from ...scene.project import PrefabFiles
from ...scene.spaces import Spaces
from .. import exporter, writing
from ..fingerprints import Fingerprints
from ..options import ExportOptions
from ..steps import Steps
from ..worker.process import Worker
from . import baking

DELETED = ".deleted"


def checked(project_dir: Path, name: str, besides: str = "") -> PrefabFiles:
    """The files for a name that is safe, and is not another prefab's in disguise."""
    files = PrefabFiles(project_dir, name)
    names.check_file_name(name, (other for other in project.prefab_names(project_dir) if other != besides))
    return files


def save(objects: Sequence[Object], files: PrefabFiles, options: ExportOptions) -> Steps[tuple[str, ...]]:
    """Write the roots and their descendants as a prefab. Gives the export's notes."""
    exporter.take_edit_mode_changes()
    roots, members, _ = copies.branches(objects)
    spaces = Spaces(roots)
    origins = spaces.worlds[: len(roots), :3, 3]
    floor = Extents(roots).along(2)[0].min()
    to_origin = matrices.translation(-np.array([*origins[:, :2].mean(axis=0), floor]))
    _, blocks = yield from Fingerprints().of(members)
    settings = {
        (block.id_type, key)
        for block in blocks
        for key, _ in block.items()
        if versions.is_registered_setting(block, key)
    }
    frames = {root: to_origin @ frame for root, frame in zip(roots, spaces.frames)}
    with Worker(bpy.context.scene) as worker:
        job = baking.Job(files.name, members, frames, options, settings)
        gltf, blend, picture, notes = (
            yield from worker.call("Saving the prefab", baking.bake, job, blocks)
        ).load()
    # The .gltf goes last: it is what makes the prefab appear.
    yield from writing.write(
        [File(files.blend, [blend]), File(files.thumbnail, [picture]), File(files.gltf, [gltf])]
    )
    show_in_asset_browser(files.gltf.parent)
    return notes


def show_in_asset_browser(folder: Path) -> None:
    """Add the folder to Blender's asset libraries, unless one of them holds it."""
    libraries = bpy.context.preferences.filepaths.asset_libraries
    if not any(library.path and folder.is_relative_to(library.path) for library in libraries):
        libraries.new(name=f"{folder.parent.name} prefabs", directory=str(folder))


def _move(pairs: Sequence[tuple[Path, Path]]) -> None:
    """Rename all the files, or none."""
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in pairs:
            if source.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                done.append((source.rename(target), source))
    except OSError as error:
        for target, source in done:
            target.rename(source)
        raise Refusal(f'Cannot move "{error.filename}": {error.strerror}.') from error


def rename(project_dir: Path, old_name: str, new_name: str) -> int:
    """The instances in this file follow. Gives how many those are."""
    old, new = project.prefab(project_dir, old_name), checked(project_dir, new_name, besides=old_name)
    pairs = list(zip(old.paths, new.paths))
    if any(
        os.path.lexists(target) and not (source.exists() and source.samefile(target))
        for source, target in pairs
    ):
        raise Refusal(f"There is already a prefab named {quoted(new_name)}.")
    _move(pairs)
    objects = [obj for obj in bpy.data.objects if not obj.library]
    instances = [
        obj for obj, name in zip(objects, stored.read_all(objects, stored.PREFAB)) if name == old_name
    ]
    stored.write_all([(obj, new_name) for obj in instances], stored.PREFAB)
    return len(instances)


def delete(project_dir: Path, name: str) -> Path:
    """No undo reaches files, so they move to a hidden folder, which is returned. Instances stay as they are."""
    files = project.prefab(project_dir, name)
    folder = files.gltf.parent / DELETED / f"{datetime.now():%Y%m%d-%H%M%S-%f}"
    # Under another ending, the Asset Browser no longer lists the .blend.
    _move([(path, folder / (path.name + "1" * (path == files.blend))) for path in files.paths])
    return folder
