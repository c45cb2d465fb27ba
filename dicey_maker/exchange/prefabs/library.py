"""Saves, renames and deletes the prefabs in a project folder."""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path

import bpy
from bpy.types import ID, Object

from ...gltf.containers import File
from ...rules import matrices, names
from ...rules.matrices import Floats
from ...rules.refusal import Refusal
from ...rules.wording import quoted
from ...scene import copies, hiding, project, references, stored, versions, zones
from ...scene.extents import Extents
from ...scene.locating import located
from ...scene.project import PrefabFiles
from ...scene.spaces import Spaces
from .. import cast, exporter, writing
from ..fingerprints import Fingerprints
from ..options import ExportOptions
from ..steps import Steps
from ..worker.process import Worker
from . import baking, renaming

DELETED = ".deleted"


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


def save(prefabs: Mapping[PrefabFiles, Sequence[Object]], options: ExportOptions) -> Steps[tuple[str, ...]]:
    """Write the roots of each set, with their descendants, as a prefab. Gives the exports' notes."""
    exporter.take_edit_mode_changes()
    outputs: list[File] = []
    notes: dict[str, None] = {}
    with Worker(bpy.context.scene) as worker:
        for files, objects in prefabs.items():
            job, blocks = yield from _job(objects, files.name, options)
            answer = yield from worker.call(f"Saving {quoted(files.name)}", baking.bake, job, blocks)
            gltf, blend, picture, more = answer.load()
            notes |= dict.fromkeys(more)
            # The .gltf goes last: it is what makes the prefab appear.
            outputs += [
                File(files.blend, [blend]),
                File(files.thumbnail, [picture]),
                File(files.gltf, [gltf]),
            ]
    yield from writing.write(outputs)
    show_in_asset_browser(outputs[0].path.parent)
    return tuple(notes)


def _job(objects: Sequence[Object], name: str, options: ExportOptions) -> Steps[tuple[baking.Job, list[ID]]]:
    roots, members, _ = copies.branches(objects)
    if zone := next(filter(zones.is_zone, roots), None):
        raise Refusal(f"{quoted(zone.name)} is a zone, which needs its stage. Select that too.")
    helpers = _helpers(members)
    # Saving an instance under its own name edits the prefab, wherever and however the instance stands.
    instance = next((root for root in roots if stored.read(root, stored.PREFAB) == name), None)
    spaces = located([*roots, *helpers])
    to_origin = matrices.inverses(_origin(roots, instance, spaces)[None])[0]
    frames = {obj: to_origin @ frame for obj, frame in zip([*roots, *helpers], spaces.frames)}
    unrendered = hiding.unrendered_among(members[len(roots) :])
    unseen = [obj for obj in unrendered if not obj.visible_get()]
    clips = [
        action for action in cast.spare_actions(members + helpers) if action.users == action.use_fake_user
    ]
    _, blocks = yield from Fingerprints().of([*members, *helpers, *clips])
    settings = {
        (block.id_type, key)
        for block in blocks
        for key, _ in block.items()
        if versions.is_registered_setting(block, key)
    }
    job = baking.Job(
        name,
        members + helpers,
        unrendered + helpers,
        unseen + helpers,
        instance,
        frames,
        options,
        settings,
        clips,
    )
    return job, blocks


def _helpers(members: Sequence[Object]) -> list[Object]:
    """The other objects that the members point at, such as a Boolean's cutter."""
    finder, found = references.Finder(), dict.fromkeys(members)
    pending = list(members)
    for obj in pending:
        for _, target in finder.in_block(obj):
            if isinstance(target, Object) and target not in found:
                found[target] = None
                pending.append(target)
    return pending[len(members) :]


def _origin(roots: Sequence[Object], instance: Object | None, spaces: Spaces) -> Floats:
    """The space that becomes the prefab's own. For several roots, it is on the ground below their centre."""
    if instance:
        if matrices.flat(world := spaces.worlds[[spaces.row[instance]]])[0]:
            raise Refusal(f"{quoted(instance.name)} has a scale of zero. Give it a size.")
        return world[0]
    origin = spaces.worlds[: len(roots), :3, 3].mean(axis=0)
    if len(roots) > 1:
        origin[2] = Extents(roots).along(2)[0].min()
    return matrices.translation(origin)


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
    """The instances and map legends in this file follow. Gives how many instances those are."""
    old, new = project.prefab(project_dir, old_name), checked(project_dir, new_name, besides=old_name)
    pairs = list(zip(old.paths, new.paths))
    if any(
        os.path.lexists(target) and not (source.exists() and source.samefile(target))
        for source, target in pairs
    ):
        raise Refusal(f"There is already a prefab named {quoted(new_name)}.")
    _move(pairs)
    return renaming.follow(old, new_name)


def delete(project_dir: Path, name: str) -> Path:
    """No undo reaches files, so they move to a hidden folder, which is returned. Instances stay as they are."""
    files = project.prefab(project_dir, name)
    folder = files.gltf.parent / DELETED / f"{datetime.now():%Y%m%d-%H%M%S-%f}"
    # Under another ending, the Asset Browser no longer lists the .blend.
    _move([(path, folder / (f"{path.name}1" if path == files.blend else path.name)) for path in files.paths])
    return folder
