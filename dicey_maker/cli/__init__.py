"""The command line: `dicey-maker …`, or `blender --command dicey …`."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from ..console import progress_shown, take_output
from ..rules.refusal import Refusal
from ..ui import live_timer
from . import arguments
from .commands import Answer


def main(argv: Sequence[str]) -> int:
    """The exit code is 0 when all went well, 1 when any file failed, and 2 for a wrong command."""
    output = take_output()
    try:
        with redirect_stdout(output):
            options = arguments.parse(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    records = []
    for path in options.files:
        try:
            with live_timer.suspended(), progress_shown():
                answer = options.command(Path(path), options)
        except Refusal as refusal:
            answer = Answer({"error": str(refusal)}, [], ok=False)
            if not options.json:
                print(f"{path}: {refusal}", file=sys.stderr, flush=True)
        records.append({"file": str(path), "ok": answer.ok, **answer.fields})
        for line in () if options.json else answer.lines:
            print(line, file=output)
    if options.json:
        print(json.dumps(records, indent=2), file=output)
    return int(not all(record["ok"] for record in records))
