"""Names, renames and deletes the prefabs in a project folder."""

import glob
import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

import bpy
from bpy.types import Object

from ...files.writing import Transaction
from ...rules import names
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene.edits import copies
from ...scene.storage import project, stored
from ...scene.storage.project import PrefabFiles
from . import renaming

DELETED, REPLACED = ".deleted", ".replaced"


def checked(project_dir: Path, name: str, besides: str = "") -> PrefabFiles:
    """The files for a name that is safe, and is not another prefab's in disguise."""
    files = PrefabFiles(project_dir, name)
    names.check_file_name(name, (other for other in project.prefab_names(project_dir) if other != besides))
    return files


def one_each(objects: Sequence[Object], project_dir: Path) -> dict[PrefabFiles, list[Object]]:
    """A prefab for each root, named after it."""
    roots = copies.branches(objects)[0]
    titles = names.distinct_file_names(map(suggested_name, roots))
    return {checked(project_dir, title): [root] for title, root in zip(titles, roots)}


def suggested_name(obj: Object) -> str:
    source = stored.read(obj, stored.PREFAB)
    return names.as_file_name(
        source if isinstance(source, str) else names.stem(obj.name).removesuffix(".gltf")
    )


def show_in_asset_browser(folder: Path) -> None:
    """Add the folder to Blender's asset libraries, unless one of them holds it."""
    libraries = bpy.context.preferences.filepaths.asset_libraries
    if not any(library.path and folder.is_relative_to(library.path) for library in libraries):
        libraries.new(name=f"{folder.parent.name} prefabs", directory=str(folder))


def _move(pairs: Iterable[tuple[Path, Path]]) -> None:
    with Transaction() as transaction:
        for source, target in pairs:
            if source.exists():
                transaction.move(source, target)
        transaction.commit()


def backups(files: PrefabFiles, reason: str) -> list[tuple[Path, Path]]:
    """Each of its files with a path in a new hidden folder. No undo reaches files, so none is ever removed."""
    folder = files.gltf.parent / reason / f"{datetime.now():%Y%m%d-%H%M%S-%f}"
    # Under another ending, the Asset Browser no longer lists the .blend.
    return [(path, folder / (path.name + "1" * (path.suffix == ".blend"))) for path in files.paths]


def _replaced(files: PrefabFiles) -> list[Path]:
    """The folders that have an earlier version of it, the oldest first."""
    return sorted(
        path.parent for path in (files.gltf.parent / REPLACED).glob(f"*/{glob.escape(files.gltf.name)}")
    )


def first_replaced(files: PrefabFiles) -> tuple[Path, Path] | None:
    """The .gltf and the .blend that were there before it was first saved over."""
    return next(
        ((folder / files.gltf.name, folder / f"{files.blend.name}1") for folder in _replaced(files)), None
    )


def rename(project_dir: Path, old_name: str, new_name: str) -> int:
    """The instances and map legends in this file follow. Gives how many instances those are."""
    old = project.prefab(project_dir, old_name)
    checked(project_dir, new_name, besides=old_name)
    pairs = [(path, path.with_name(new_name + path.name.removeprefix(old_name))) for path in old.paths]
    if any(
        os.path.lexists(target) and not (source.exists() and source.samefile(target))
        for source, target in pairs
    ):
        raise Refusal(f"There is already a prefab named {quoted(new_name)}.")
    endings = (".gltf", ".blend1", ".thumb.json")
    _move(
        pairs
        + [(each / (old_name + end), each / (new_name + end)) for each in _replaced(old) for end in endings]
    )
    return renaming.follow(old, new_name)


def delete(project_dir: Path, name: str) -> Path:
    """The files move to a hidden folder, which is returned. Instances stay as they are."""
    _move(pairs := backups(project.prefab(project_dir, name), DELETED))
    return pairs[0][1].parent
