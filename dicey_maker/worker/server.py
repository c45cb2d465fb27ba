"""The worker's side: answers one request for each line on its standard input, and ends when that closes."""

import importlib
import json
import os
import shutil
import sys
import time
import traceback
from pathlib import Path
from typing import NoReturn

import bpy

from ..rules.refusal import Refusal
from ..rules.steps import Progress, advance
from ..rules.wording import last_line
from ..scene.storage import stored
from .jobs import stage
from .messages import ANSWER, DATA, PROGRESS, REQUEST, Message

_REPORT_SECONDS = 0.1


def serve(folder: Path) -> NoReturn:
    stored.register()
    parent = os.getppid()
    # The pipe closes when the artist's Blender ends, however it ends.
    while os.read(0, 1):
        try:
            answer: object = _answer(folder, parent)
        except Exception as error:  # noqa: BLE001 - whatever went wrong is the answer
            traceback.print_exc()
            sys.stderr.flush()
            answer = error if isinstance(error, Refusal) else last_line(error)
        (draft := folder / "draft").write_bytes(Message.of(answer).data)
        draft.replace(folder / ANSWER)
        # An idle worker holds no scene in memory.
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    _end(folder)


def _end(folder: Path) -> NoReturn:
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _answer(folder: Path, parent: int) -> list[Message]:
    name, handover, arguments = Message((folder / REQUEST).read_bytes()).load()
    blocks = stage.load(folder / DATA, handover)
    addresses = {block: wanted for wanted, block in blocks.items()}
    work = importlib.import_module(f"{__package__}.jobs.{name}").run(arguments.load(blocks.__getitem__))
    with (folder / PROGRESS).open("a", encoding="utf-8", buffering=1) as reports:
        while isinstance(state := advance(work, _REPORT_SECONDS), Progress):
            print(json.dumps(state.fraction), file=reports)
            if os.getppid() != parent:
                _end(folder)
            time.sleep(0.005 * state.waiting)
    return [Message.of(result, addresses.__getitem__) for result in state]
