"""Names, renames and deletes the prefabs in a project folder."""

import glob
import os
import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import bpy
from bpy.types import Object

from ...files.writing import Transaction
from ...rules import names
from ...rules.refusal import Refusal
from ...rules.steps import Steps, finish
from ...rules.wording import quoted
from ...scene.edits import copies
from ...scene.storage import project, stored
from ...scene.storage.project import PrefabFiles
from ...worker import client
from . import renaming, thumbnail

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


def is_listed(folder: Path) -> bool:
    """Whether one of Blender's asset libraries holds it."""
    return any(
        each.path and folder.resolve().is_relative_to(each.path)
        for each in bpy.context.preferences.filepaths.asset_libraries
    )


def _list(folder: Path) -> None:
    if not is_listed(folder):
        library = bpy.context.preferences.filepaths.asset_libraries.new(
            name=f"{folder.parent.name} prefabs", directory=str(folder.resolve())
        )
        # What is dragged from the Asset Browser then is objects of this file, and so an instance.
        library.import_method = "APPEND"


def commit(project_dir: Path, transaction: Transaction) -> None:
    if not (ignore := project_dir / project.PREFABS / project.BLENDS / ".gdignore").exists():
        transaction.draft(ignore).touch()
    transaction.commit()
    _list(project_dir / project.PREFABS)


def catalog_id(path: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"dicey-maker:{path}"))


def draft_catalogs(project_dir: Path, paths: Iterable[str], transaction: Transaction) -> None:
    """Adds to Blender's list of the folder's catalogs, which may have the artist's own too."""
    file = project_dir / project.PREFABS / "blender_assets.cats.txt"
    known = file.read_bytes() if file.exists() else b"VERSION 1\n"
    # A colon ends a field, and a line break an entry.
    lines = {catalog_id(path): re.sub(r"[:\s]", " ", path) for path in sorted(paths)}
    new = [
        f"{key}:{path}:{path.rpartition('/')[2][:60]}\n"
        for key, path in lines.items()
        if key.encode() not in known
    ]
    if new:
        transaction.draft(file).write_bytes(known.rstrip() + b"\n" + "".join(new).encode(errors="replace"))


def relabeled(files: Sequence[PrefabFiles], names: Sequence[str]) -> Steps[list[bytes | None]]:
    """Each one's .blend as an asset of that name, with its thumbnail. None for one that Blender cannot open."""
    orders = [(each.original, name, thumbnail.read(each.thumbnail)) for each, name in zip(files, names)]
    return [
        answer.load().value for answer in (yield from client.call("Labeling prefabs", "relabel", orders, []))
    ]


def without_pictures(project_dir: Path) -> list[PrefabFiles]:
    """Those of the first release."""
    every = (PrefabFiles(project_dir, name) for name in project.prefab_names(project_dir))
    return [files for files in every if files.original == files.first_blend]


def add_pictures(project_dir: Path) -> Steps[None]:
    """Each .blend moves to where this release keeps it, and the old one is kept."""
    old = without_pictures(project_dir)
    blends = (yield from relabeled(old, [files.name for files in old])) if old else []
    with Transaction() as transaction:
        for files, data in zip(old, blends):
            if data:
                transaction.draft(files.blend).write_bytes(data)
                transaction.move(*backups(files, REPLACED)[1])
        commit(project_dir, transaction)


def _move(pairs: Iterable[tuple[Path, Path]], rewritten: Mapping[Path, bytes] = {}) -> None:
    with Transaction() as transaction:
        for path, data in rewritten.items():
            transaction.draft(path).write_bytes(data)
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
    (blend,) = finish(relabeled([old], [new_name])) if old.original.exists() else (None,)
    endings = (".gltf", ".blend1", ".thumb.json")
    _move(
        pairs
        + [(each / (old_name + end), each / (new_name + end)) for each in _replaced(old) for end in endings],
        {old.original: blend} if blend else {},
    )
    return renaming.follow(old, new_name)


def delete(project_dir: Path, name: str) -> Path:
    """The files move to a hidden folder, which is returned. Instances stay as they are."""
    _move(pairs := backups(project.prefab(project_dir, name), DELETED))
    return pairs[0][1].parent
