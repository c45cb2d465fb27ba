"""Add Kit: a prefab for each model in a folder."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from ...files.writing import Transaction
from ...gltf import reading
from ...gltf.elements import digest_of
from ...gltf.options import ExportOptions
from ...rules import names
from ...rules.refusal import Refusal
from ...rules.steps import Progress, Steps, batches, reported
from ...rules.wording import counted, quoted
from ...scene.storage import project
from ...scene.storage.project import PrefabFiles
from ...worker import client
from . import about, catalog, saving
from .about import About

# A kit often has each model in several formats. Those with the lowest number count.
FORMATS = {".glb": 0, ".gltf": 0, ".fbx": 1, ".obj": 2}
MAX_MODELS = 5000
_BATCH = 12


class Order(NamedTuple):
    path: Path
    name: str
    about: About
    options: ExportOptions


@dataclass
class KitReport:
    """The names of the prefabs, and the paths of the models that `failed`."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        rest = [
            f"{len(found):,} {word}"
            for word in ("updated", "unchanged", "failed")
            if (found := getattr(self, word))
        ]
        return ", ".join([f"Added {counted(len(self.added), 'prefab')}", *rest])


def add(folder: Path, project_dir: Path, options: ExportOptions) -> Steps[KitReport]:
    """What is done stays done if it is canceled, so that the next run goes on from there."""
    folder, report, orders = folder.resolve(), KitReport(), []
    known = {name: about.of(PrefabFiles(project_dir, name)) for name in project.prefab_names(project_dir)}
    models = {
        f"{folder.name}/{path.relative_to(folder).as_posix()}": path for path in _models(folder, project_dir)
    }
    for model, name in _names(list(models), known).items():
        wanted, before = About("ORIGIN", model, _digest(models[model], options)), known.get(name)
        if before and before.digest in ("", wanted.digest):
            report.unchanged.append(name)
            report.notes += [f"{name}: You have saved over it, so it stays as it is."] * (not before.digest)
        else:
            orders.append(Order(models[model], name, wanted, replace(options, separate_files=False)))
        yield Progress("Reading the kit", 0)
    for batch in (pending := batches(len(orders), _BATCH)):
        own, done = orders[batch], len(report.added + report.updated + report.failed)
        try:
            results = yield from _made(own, done, len(orders))
        except Refusal as refusal:
            # It may be one model that takes the worker down.
            if len(own) > 1:
                pending += [slice(at, at + 1) for at in range(batch.start, batch.start + len(own))]
                continue
            results = [(str(refusal), ())]
        for order, (saved, findings) in zip(own, results):
            if isinstance(saved, str):
                report.failed.append(order.about.model)
                report.notes.append(saved if order.path.name in saved else f"{order.about.model}: {saved}")
                continue
            with Transaction() as transaction:
                catalog.draft_catalogs(project_dir, [order.about.catalog], transaction)
                saving.draft(PrefabFiles(project_dir, order.name), saved, transaction)
                catalog.commit(project_dir, transaction)
            (report.updated if order.name in known else report.added).append(order.name)
            report.notes += [f"{order.about.model}: {finding.note}" for finding in findings]
    return report


def _made(orders: Sequence[Order], done: int, total: int) -> Steps[list[tuple[saving.Saved | str, tuple]]]:
    def relabel(progress: Progress) -> Progress:
        count = done + progress.fraction * len(orders)
        return Progress(f"Adding {int(count) + 1:,} of {total:,}", count / total, progress.waiting)

    return [
        answer.load()
        for answer in (yield from reported(client.call("Adding it", "kit", orders, []), relabel))
    ]


def _stem(path: PurePosixPath | Path) -> str:
    return path.stem.removesuffix(".gltf")


def _models(folder: Path, project_dir: Path) -> list[Path]:
    if not folder.is_dir():
        raise Refusal(f'"{folder}" is no folder. Choose the one that has the kit\'s models.')
    found, own = list[Path](), (project_dir / project.PREFABS).resolve()
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name for name in folders if not name.startswith((".", "__MACOSX")) and Path(parent, name) != own
        ]
        found += [
            path
            for name in files
            if (path := Path(parent, name)).suffix.lower() in FORMATS and name[0] != "."
        ]
        if len(found) > MAX_MODELS * len(FORMATS):
            break
    ranks = {path: FORMATS[path.suffix.lower()] for path in found}
    best = {_stem(path): ranks[path] for path in sorted(found, key=ranks.__getitem__, reverse=True)}
    chosen = {
        (path.parent, _stem(path)): path
        for path in sorted(found, reverse=True)
        if ranks[path] == best[_stem(path)]
    }
    if not (found := sorted(chosen.values())) or folder == own:
        raise Refusal(f"{quoted(folder.name)} has no models for a kit. They end in {', '.join(FORMATS)}.")
    if len(found) > MAX_MODELS:
        raise Refusal(f"{quoted(folder.name)} has over {MAX_MODELS:,} models. Add its folders one at a time.")
    return found


def _names(models: list[str], known: dict[str, About]) -> dict[str, str]:
    """A model keeps the prefab that it has. One whose name is taken gets that of its folder in front."""
    found = {each.model: name for name, each in known.items()}
    new = [PurePosixPath(model) for model in models if model not in found]
    counts = Counter(map(names.folded, [*known, *map(_stem, new)]))
    wanted = [
        _stem(path) if counts[names.folded(_stem(path))] == 1 else f"{path.parent.name} {_stem(path)}"
        for path in new
    ]
    found.update(zip(map(str, new), names.distinct_file_names(wanted, known)))
    return {model: found[model] for model in models}


def _digest(path: Path, options: ExportOptions) -> str:
    """Of the model with the files that it reads. For FBX and OBJ, those are taken to be the pictures beside it."""
    others = list[Path]()
    if FORMATS[path.suffix.lower()]:
        others = sorted(
            each for each in path.parent.iterdir() if each.suffix.lower() in (".mtl", ".png", ".jpg")
        )
    with suppress(Refusal, TypeError, AttributeError):
        document = {} if others else reading.read(path)[0]
        uris = (
            entry.get("uri", "data:") for kind in ("buffers", "images") for entry in document.get(kind, ())
        )
        others += [path.parent / unquote(uri) for uri in uris if not uri.startswith("data:")]
    digest = digest_of(options.target, str(options.max_texture))
    for each in (path, *others):
        with suppress(OSError, ValueError):
            digest = digest_of(digest, each.read_bytes() if each.is_file() else b"")
    return digest.hex()[:16]
