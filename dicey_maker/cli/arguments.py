"""The commands and their options."""

import argparse
import glob
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..gltf.containers import SUFFIXES
from ..gltf.document import VERSION
from ..gltf.options import DEFAULTS, SETTINGS
from ..rules import grids, maps, names, physics, tags
from ..rules.budgets import TOTALS
from . import commands
from .commands import Answer


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="dicey-maker", description="Tag, check and export Blender scenes for games."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        name: str, command: Callable[[Path, argparse.Namespace], Answer], files: str = ""
    ) -> argparse.ArgumentParser:
        sub = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        sub.set_defaults(command=command, output=None)
        if files:
            sub.add_argument("files", nargs="+", metavar=files)
        sub.add_argument("--json", action="store_true", help="print the results as JSON")
        return sub

    _export_options(add("export", commands.export, "FILE.blend"))
    _check_options(add("check", commands.check, "FILE.blend"))
    _tag_options(add("tag", commands.tag, "FILE.blend"))
    _map_options(add("map", commands.build_map, "MAP"))
    kit = add("kit", commands.kit, "FOLDER")
    kit.add_argument(
        "--project",
        type=Path,
        required=True,
        metavar="DIR",
        help="the project folder, which is made if need be",
    )
    _settings(kit)
    preview = add("preview", commands.preview)
    preview.add_argument("files", nargs=1, metavar="FILE")
    preview.add_argument("--no-browser", action="store_true", help="only print the address")
    add("demo", commands.demo).add_argument(
        "-o",
        "--output",
        dest="files",
        nargs=1,
        default=["demo"],
        metavar="FOLDER",
        help="where to save it (demo)",
    )
    options = parser.parse_args(argv)
    options.files = [path for pattern in options.files for path in _expanded(pattern)]
    _check_outputs(parser, options)
    if getattr(options, "at_origin", False) and not options.each_root:
        parser.error("--at-origin needs --each-root")
    return options


def _expanded(pattern: str) -> list[str]:
    """Windows' shells hand over *.blend as it is. Brackets are no wildcard there, and are common in names."""
    if os.path.lexists(pattern):
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True)) or [pattern]  # noqa: PTH207 - it may be absolute


def _output_option(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument("-o", "--output", metavar="OUT", help=f"a file, or a folder for many ({default})")


def _settings(parser: argparse.ArgumentParser, from_scene: bool = False) -> None:
    """With `from_scene`, a setting that is not given is absent, and the scene's own holds."""
    for name, setting in SETTINGS.items():
        default = getattr(DEFAULTS, name)
        how: dict[str, Any] = (
            {"type": lambda text: text.upper().replace("-", "_"), "choices": setting.choices}
            if setting.choices
            else {"action": "store_true"}
            if isinstance(default, bool)
            else {"type": int, "metavar": "N"}
        )
        description = setting.description[0].lower() + setting.description[1:]
        default = argparse.SUPPRESS if from_scene else default
        parser.add_argument(setting.flag, dest=name, default=default, help=description, **how)


def _export_options(parser: argparse.ArgumentParser) -> None:
    _output_option(parser, "beside each .blend")
    parser.add_argument("--format", choices=("glb", "gltf"), default="glb", help="where OUT does not say")
    _settings(parser)
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--tagged", metavar="TAGS", help="only objects with any of these tags")
    scope.add_argument("--collection", metavar="NAME", help="only this collection")
    scope.add_argument(
        "--selection", action="store_true", help="only what was selected when the file was saved"
    )
    parser.add_argument("--each-root", action="store_true", help="one file for each root in the scope")
    parser.add_argument("--at-origin", action="store_true", help="with --each-root: each root at the origin")
    parser.add_argument("--match-all", action="store_true", help="with --tagged: all of the tags")


def _check_options(parser: argparse.ArgumentParser) -> None:
    _settings(parser, from_scene=True)
    group = parser.add_argument_group("budgets; each is the scene's unless it is given, and 0 is none")
    for name, total in TOTALS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=float, metavar="MB" if total.is_bytes else "N")


def _tag_options(parser: argparse.ArgumentParser) -> None:
    _output_option(parser, "the file itself")
    parser.add_argument(
        "--upgrade", action="store_true", help="save a file from an older Blender in this one's format"
    )
    edits = parser.add_argument_group("edits; with none, the tags are listed")
    edits.add_argument("--add", metavar="TAGS")
    edits.add_argument("--remove", metavar="TAGS")
    edits.add_argument("--rename", nargs=2, metavar=("OLD", "NEW"), help="across the whole scene")
    edits.add_argument("--kind", choices=tags.KINDS)
    edits.add_argument(
        "--from", dest="source", choices=("collection", "name", "material"), help="tag by these names"
    )
    edits.add_argument("--physics", choices=list(map(str.lower, physics.BODIES)))
    edits.add_argument("--shape", choices=list(map(str.lower, physics.SHAPES)))
    edits.add_argument("--mass", type=float, metavar="KG")
    edits.add_argument("--marker", action=argparse.BooleanOptionalAction, help="in the file, but not drawn")
    edits.add_argument(
        "--behavior",
        nargs="+",
        metavar=("NAME", "KEY=VALUE"),
        help="a value is JSON, text, or @ and an object's name",
    )
    edits.add_argument("--remove-behavior", metavar="NAME")
    which = parser.add_argument_group("which objects; with none, all")
    which.add_argument("--name", metavar="PATTERN", help="such as 'Crate*'")
    which.add_argument("--tagged", metavar="TAGS")
    which.add_argument("--collection", metavar="NAME")


def _map_options(parser: argparse.ArgumentParser) -> None:
    def pair(text: str) -> tuple[str, str]:
        if text[1:2] != "=":
            raise argparse.ArgumentTypeError("give one character, = and a prefab's name, such as 'b=barrel'")
        return text[0], text[2:]

    def meters(text: str) -> float:
        if not 0.01 <= (value := float(text)) < math.inf:
            raise argparse.ArgumentTypeError("give a size of at least 0.01")
        return value

    _output_option(parser, "a .glb beside each map; OUT may also be a .gltf or a .blend")
    _settings(parser)
    parser.add_argument(
        "--cell", type=meters, default=maps.CELL, metavar="METERS", help="the width of a cell (2)"
    )
    parser.add_argument(
        "--shape", choices=list(map(str.lower, grids.SHAPES)), default="square", help="of the cells"
    )
    parser.add_argument(
        "--project", type=Path, metavar="FOLDER", help="the project folder that has the prefabs"
    )
    parser.add_argument(
        "--prefab",
        type=pair,
        action="append",
        default=[],
        metavar="C=NAME",
        help="place a prefab for a character",
    )


def _check_outputs(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    """No output may overwrite another."""
    if len(options.files) > 1 and options.output:
        if Path(options.output).suffix.lower() in (*SUFFIXES, ".blend"):
            parser.error("with more than one file, OUT must be a folder")
        stems = [names.folded(Path(path).stem) for path in options.files]
        if len(set(stems)) < len(stems):
            parser.error("two of the files have the same name, so they cannot go into one folder")
