"""The command line: `dicey-maker …`, or `blender --command dicey …`."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from ..rules.refusal import Refusal
from . import arguments
from .commands import Answer


def main(argv: Sequence[str]) -> int:
    """The exit code is 0 when all went well, 1 when any file failed, and 2 for a wrong command."""
    try:
        options = arguments.parse(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    with _own_output() as output:
        return _run(options, output)


def _run(options: Namespace, output: TextIO) -> int:
    records = []
    for path in options.files:
        try:
            answer = options.command(Path(path), options)
        except Refusal as refusal:
            answer = Answer({"error": str(refusal)}, [], ok=False)
            if not options.json:
                print(f"{path}: {refusal}", file=sys.stderr, flush=True)
        records.append({"file": str(path), "ok": answer.ok, **answer.fields})
        for line in () if options.json else answer.lines:
            print(line, file=output, flush=True)
    if options.json:
        print(json.dumps(records, indent=2), file=output)
    return int(not all(record["ok"] for record in records))


def _own_output() -> TextIO:
    """Take standard output from Blender for the rest of the process. Its chatter would get into the JSON."""
    sys.stdout.flush()
    output = os.fdopen(os.dup(1), "w", errors="backslashreplace")
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    return output
