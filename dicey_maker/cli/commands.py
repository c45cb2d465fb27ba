"""What each command does with one file."""

import json
import os
import signal
import webbrowser
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Object

from .. import api
from .. import demo as demo_scene
from ..console import take_output
from ..export.exporter import ExportReport
from ..gltf.options import ExportOptions, chosen_in
from ..library.prefabs import kits
from ..preview import files as previews
from ..preview.site import Site
from ..rules import steps
from ..rules.budgets import TOTALS
from ..rules.refusal import Refusal
from ..rules.tags import parse_filter
from ..rules.wording import counted, listed, quoted
from ..scene.data import collection_tree
from ..scene.edits import physics, tagging
from ..scene.edits.outcome import Outcome
from ..scene.storage import blend_files, paths
from ..scene.storage.settings import settings_of
from ..scene.things import instances

# How often an edit starts again from a file that another run has just saved.
_MOST_TRIES = 10


@dataclass(frozen=True)
class Answer:
    """The same result for programs and for people."""

    fields: dict[str, Any]
    lines: list[str]
    ok: bool = True


def _output(source: Path, output: str | None, suffix: str) -> Path:
    if output is None:
        return source.with_suffix(suffix)
    path = Path(output)
    is_folder = output.endswith(("/", os.sep)) or path.is_dir() or not path.suffix
    return path / (source.stem + suffix) if is_folder else path


def _exported(report: ExportReport) -> Answer:
    fields = {"outputs": list(map(str, report.paths)), "objects": report.objects, "bytes": report.size}
    return Answer(
        fields | {"notes": list(report.notes)}, [report.summary, *(f"  note: {n}" for n in report.notes)]
    )


def export(path: Path, options: Namespace) -> Answer:
    """Export .blend files to glTF."""
    blend_files.open_file(path)
    scopes = {
        "TAGGED": options.tagged is not None,
        "COLLECTION": options.collection is not None,
        "SELECTION": options.selection,
    }
    report = api.export(
        _output(path, options.output, f".{options.format}").absolute(),
        scope=next((scope for scope, chosen in scopes.items() if chosen), "SCENE"),
        tags=options.tagged or "",
        match_all=options.match_all,
        each_root=options.each_root,
        at_origin=options.at_origin,
        collection=options.collection or "",
        **chosen_in(options),
    )
    return _exported(report)


def check(path: Path, options: Namespace) -> Answer:
    """List what would hurt in a game. Fails if there is an error or a warning."""
    blend_files.open_file(path)
    given = {name: limit for name in TOTALS if (limit := getattr(options, name)) is not None}
    report = api.check(budgets=given, **chosen_in(options))
    totals = (
        f"{total.label.lower()} {total.text(getattr(report, total.field))}" for total in TOTALS.values()
    )
    lines = [
        f"{path}: {counted(len(report.problems), 'problem')}; {', '.join(totals)}, materials {report.materials}"
    ]
    for name, heaviest in (
        ("triangles", report.heaviest_meshes),
        ("texture_memory", report.heaviest_textures),
    ):
        if shares := [f"{each.name} ({TOTALS[name].text(each.amount)})" for each in heaviest]:
            lines.append(f"  most {TOTALS[name].label.lower()}: {', '.join(shares)}")
    for finding in report.findings:
        users = (
            f" ({listed(finding.objects)})" if {*finding.objects} - {s.name for s in finding.subjects} else ""
        )
        lines.append(f"  {finding.severity} {finding.code}: {finding.note}{users}")
    return Answer(asdict(report), lines, ok=not report.problems)


def tag(path: Path, options: Namespace) -> Answer:
    """List or edit the tags in .blend files, or set physics, markers and behaviors."""
    for _ in range(_MOST_TRIES - 1):
        with suppress(blend_files.Outdated):
            return _tag(path, options)
    return _tag(path, options)


def _tag(path: Path, options: Namespace) -> Answer:
    save = blend_files.saver(_output(path, options.output, ".blend") if options.output else path)
    blend_files.open_file(path)
    objects = _chosen(options)
    given = {"body": options.physics, "shape": options.shape, "mass": options.mass}
    settings = {
        key: each.upper() if isinstance(each, str) else each
        for key, each in given.items()
        if each is not None
    }
    edits: tuple[tuple[Any, Callable[[Any], Outcome]], ...] = (
        (options.source, lambda source: api.tag_from(objects, source.upper())),
        (options.add, lambda tags: api.tag_add(objects, tags)),
        (options.remove, lambda tags: api.tag_remove(objects, tags)),
        (options.rename, lambda pair: api.tag_rename(*pair)),
        (options.kind, lambda kind: api.set_kind(objects, kind)),
        (settings or None, lambda settings: physics.set_physics(objects, **settings)),
        (options.marker, lambda marker: api.set_marker(objects, marker)),
        (
            options.behavior,
            lambda words: api.behavior_add(objects, words[0], **dict(map(_parameter, words[1:]))),
        ),
        (options.remove_behavior, lambda name: api.behavior_remove(objects, name)),
    )
    outcomes = [edit(argument) for argument, edit in edits if argument is not None]
    changed, skipped = sum(o.changed for o in outcomes), max((o.skipped for o in outcomes), default=0)
    groups = tagging.census(own.valid for own in tagging.tag_lists(objects))
    if changed or options.output:
        blend_files.check_version(options.upgrade)
        save()
    done = f"{counted(changed, 'change')}, {skipped} linked skipped; " if outcomes else ""
    lines = [
        f"{path}: {done}{counted(len(groups), 'tag')}",
        *(f"  {n:6,}  {name}" for name, n in groups.items()),
    ]
    return Answer({"changed": changed, "skipped": skipped, "tags": groups}, lines)


def _parameter(word: str) -> tuple[str, object]:
    key, equals, text = word.partition("=")
    if not equals or (text.startswith("@") and text[1:] not in bpy.context.scene.objects):
        raise Refusal(f"{quoted(word)} is not KEY=VALUE, or names an object that the scene lacks.")
    with suppress(ValueError):
        return key, json.loads(text)
    return key, bpy.context.scene.objects[text[1:]] if text.startswith("@") else text


def _chosen(options: Namespace) -> list[Object]:
    if options.tagged is not None and not parse_filter(options.tagged):
        raise Refusal("--tagged names no tag. Leave it out to take every object.")
    objects = api.tagged(options.tagged or "")
    if options.name is not None:
        objects = instances.without_parts([obj for obj in objects if fnmatchcase(obj.name, options.name)])
    if options.collection is not None:
        members = set(collection_tree.named(bpy.context.scene, options.collection).all_objects)
        objects = [obj for obj in objects if obj in members]
    if not objects:
        raise Refusal("No object matches.")
    return objects


def build_map(path: Path, options: Namespace) -> Answer:
    """Build tagged levels from ASCII maps."""
    blend_files.new_file()
    settings_of(bpy.context.scene).project_dir = str(options.project.absolute()) if options.project else ""
    settings_of(bpy.context.scene).map_cell = options.cell
    settings_of(bpy.context.scene).cell_shape = options.shape.upper()
    level = api.import_map(path.absolute(), prefabs=dict(options.prefab))
    if (output := _output(path, options.output, ".glb").absolute()).suffix == ".blend":
        blend_files.saver(output)()
        report = ExportReport((output,), level.pieces, output.stat().st_size, ())
    else:
        report = api.export(output, **chosen_in(options))
    return _exported(replace(report, notes=level.notes + report.notes))


def kit(folder: Path, options: Namespace) -> Answer:
    """Make a prefab of each model in a folder. Fails if any is damaged, though the rest are made."""
    work = kits.add(folder.absolute(), options.project.absolute(), ExportOptions(**chosen_in(options)))
    report = steps.finish(work)
    lines = [f"{folder}: {report.summary}", *(f"  note: {note}" for note in report.notes)]
    return Answer(asdict(report), lines, ok=not report.failed)


def preview(path: Path, options: Namespace) -> Answer:
    """Show a .blend or a glTF in the browser, and follow it as it is saved. Ctrl+C stops."""
    with closing((site := Site()).server):
        loaded = paths.date(path.resolve())
        previews.load(path, site)
        print(
            json.dumps({"address": site.server.address}) if options.json else site.server.address,
            file=take_output(),
        )
        if not options.no_browser:
            webbrowser.open(site.server.address)
        # Blender's own handler would not end the loop.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            previews.follow(path, site, loaded)
    return Answer({}, [])


def demo(folder: Path, _options: Namespace) -> Answer:
    """Build the demo scene, and save it as .blend and .glb."""
    blend = folder.absolute() / "demo.blend"
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        blend = blend_files.unused_folder(folder.absolute()) / blend.name
    blend_files.new_file()
    demo_scene.build(blend.parent)
    blend_files.saver(blend)()
    blend_files.open_file(blend)
    answer = _exported(api.export(blend.with_suffix(".glb")))
    return Answer(answer.fields | {"blend": str(blend)}, [f"Saved {blend}", *answer.lines])
