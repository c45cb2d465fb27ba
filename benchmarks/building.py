"""Maps beside a bare loop, and prefabs."""

from functools import partial
from pathlib import Path

import bpy
import numpy as np

from dicey_maker import api
from tests.support import corpus, make

from . import scenes
from .measuring import heading, ms, row, timed, times


def _map(side: int) -> Path:
    cells = np.random.default_rng(3).choice(list("#####..........Eb"), (side, side))
    (path := Path("map.txt").absolute()).write_text("\n".join(map("".join, cells)))
    return path


def _bare_loop(count: int) -> None:
    mesh, collection = make.cube_mesh(), make.folder("Bare")
    for number in range(count):
        collection.objects.link(bpy.data.objects.new(f"piece_{number:06}", mesh))


def run(*_cases: str) -> None:
    heading("Maps", "cells", "objects", "import_map", "a bare loop", "ratio")
    for side in (10, 100, 256):
        path, runs = _map(side), 1 if side > 100 else 3
        ours = timed(lambda path=path: bpy.ops.dicey.import_map(filepath=str(path)), make.new_file, runs)
        count = len(bpy.data.objects)
        bare = timed(lambda count=count: _bare_loop(count), make.new_file, runs)
        row(f"{side} × {side}", f"{count:,}", ms(ours), ms(bare), times(ours / bare))
    heading("Prefabs", "scene", "save one kit piece", "place one", "update 50", "a 30 × 30 map of it")
    for size in (100, 10_000):
        api.select(scenes.level(size)[:1])
        bpy.context.scene.dicey.project_dir = str(Path.cwd())
        saving = timed(lambda: bpy.ops.dicey.prefab_save(name="piece"), runs=3)
        placing = timed(lambda: bpy.ops.dicey.prefab_place(name="piece"), runs=50 if size == 100 else 5)
        for instance in api.prefab_instances("piece")[:1] * (50 - len(api.prefab_instances("piece"))):
            api.duplicate([instance], linked=True)
        updating = timed(lambda: bpy.ops.dicey.prefab_update(name="piece"), runs=1)
        building = timed(lambda: api.build_map("\n".join(["#" * 30] * 30), prefabs={"#": "piece"}), runs=1)
        row(f"{size:,} objects", *map(ms, (saving, placing, updating, building)))
    _kit()


def _import_and_save(models: list[Path]) -> None:
    for path in models:
        api.import_scene(path)
    api.select(bpy.context.scene.objects)
    bpy.ops.dicey.prefab_save(each=True)


def _kit() -> None:
    def start(project: str) -> None:
        make.new_file()
        Path(project).mkdir()
        bpy.context.scene.dicey.project_dir = str(Path(project).absolute())

    models, folder = corpus.files("kaykit-dungeon", "*.glb"), str(corpus.unpacked("kaykit-dungeon"))
    adding = partial(bpy.ops.dicey.add_kit, directory=folder)
    first, again = timed(adding, partial(start, "kit"), 1), timed(adding, runs=1)
    by_hand = timed(partial(_import_and_save, models), partial(start, "pile"), 1)
    heading("Kits", "models", "Add Kit", "again, unchanged", "importing and saving", "ratio")
    row(len(models), ms(first), ms(again), ms(by_hand), times(by_hand / first))
