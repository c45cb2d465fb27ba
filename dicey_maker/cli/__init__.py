"""The command line: `dicey-maker …`, or `blender --command dicey …`."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..rules.refusal import Refusal
from . import arguments
from .commands import Answer


def main(argv: Sequence[str]) -> int:
    """The exit code is 0 when all went well, 1 when any file failed, and 2 for a wrong command."""
    try:
        options = arguments.parse(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    records, failed = [], False
    for path in options.files:
        try:
            with _quiet_blender():
                answer = options.command(Path(path), options)
        except Refusal as refusal:
            answer = Answer({"error": str(refusal)}, [], ok=False)
            if not options.json:
                print(f"{path}: {refusal}", file=sys.stderr, flush=True)
        failed |= not answer.ok
        records.append({"file": str(path), "ok": answer.ok, **answer.fields})
        if not options.json:
            print(*answer.lines, sep="\n", end="\n" if answer.lines else "", flush=True)
    if options.json:
        print(json.dumps(records, indent=2), flush=True)
    return int(failed)


@contextmanager
def _quiet_blender() -> Iterator[None]:
    """Blender chatters on standard output from C, which would get into the JSON."""
    sys.stdout.flush()
    saved = os.dup(1)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
