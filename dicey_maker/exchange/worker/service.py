"""The worker's side: does one job for each line on its standard input, and ends when that closes."""

import os
import queue
import shutil
import threading
from pathlib import Path
from typing import NoReturn

import bpy

from ...rules.wording import last_line
from .. import images
from .parcels import Parcel
from .process import ANSWER, DATA, FAILURE, JOB, SceneSettings


def serve(folder: Path) -> NoReturn:
    jobs: queue.SimpleQueue[None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(folder, jobs), daemon=True).start()
    try:
        while True:
            jobs.get()
            _do_job(folder)
    except Exception as error:  # noqa: BLE001 - whatever went wrong is the answer
        (folder / FAILURE).write_text(last_line(error), encoding="utf-8", errors="replace")
        os._exit(1)


def _listen(folder: Path, jobs: queue.SimpleQueue[None]) -> None:
    """The pipe closes when the artist's Blender ends, however it ends."""
    while os.read(0, 1):
        jobs.put(None)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _do_job(folder: Path) -> None:
    bpy.ops.wm.open_mainfile(filepath=str(folder / DATA), load_ui=False, use_scripts=False)
    settings, painted, function, argument = Parcel((folder / JOB).read_bytes()).load()
    _set_scene(settings)
    for image, pixels in painted.items():
        images.repaint(image, pixels)
    (draft := folder / "draft").write_bytes(Parcel.of(function(argument)).data)
    draft.replace(folder / ANSWER)


def _set_scene(settings: SceneSettings) -> None:
    scene = bpy.context.scene
    # A driver can drag the artist's whole scene along; jobs put in it what they need.
    for child in scene.collection.children[:]:
        scene.collection.children.unlink(child)
    for obj in scene.collection.objects[:]:
        scene.collection.objects.unlink(obj)
    scene.frame_start, scene.frame_end = settings.frame_start, settings.frame_end
    scene.render.fps, scene.render.fps_base = settings.fps, settings.fps_base
    scene.render.use_simplify = settings.subdivision_limit is not None
    scene.render.simplify_subdivision = settings.subdivision_limit or 0
    scene.frame_set(settings.frame, subframe=settings.subframe)
