"""The Web target beside Blender's exporter followed by gltfpack or glTF-Transform."""

import gzip
import shutil
import subprocess
from functools import partial
from pathlib import Path

import bpy
import numpy as np

from dicey_maker.export.cache.memory import shared
from dicey_maker.scene.storage import paths
from tests.support.gltf_file import TO_BLENDER, Gltf

from . import scenes
from .measuring import bundled_export, chosen, heading, move_one, ms, row, timed, times

PATIENCE = 60
HERE = Path(__file__).parent
SCENES = {
    "10,000 tagged objects": lambda: scenes.level(10_000),
    "100,000 scattered": scenes.scatter,
    "textured": scenes.textured,
}
TOOLS = {
    "gltfpack": "gltfpack -cc -mi -i bundled.glb -o out.glb",
    "glTF-Transform": "gltf-transform optimize bundled.glb out.glb --simplify false --texture-compress false",
}


def _ours() -> None:
    bpy.ops.dicey.export(filepath="out.glb", target="WEB")


def _forget_everything() -> None:
    shared.clear()
    shutil.rmtree(paths.user_folder() / "cache", ignore_errors=True)


def _result() -> tuple[int, str, str]:
    """Draw calls, the gzipped size, and the tagged objects that are within a millimeter of their place."""
    gltf, tagged = Gltf("out.glb"), [obj for obj in bpy.context.scene.objects if "dt_tags" in obj]
    places = (
        {name: (TO_BLENDER @ world)[:3, 3] for name, extras, world in gltf.objects() if extras.get("dt_tags")}
        if tagged
        else {}
    )
    found = sum(np.abs(places.get(obj.name, np.inf) - np.array(obj.location)).max() < 1e-3 for obj in tagged)
    return (
        gltf.draw_calls,
        f"{len(gzip.compress(gltf.data, 6)) / 1e3:,.0f} kB",
        f"{found:,} of {len(tagged):,}",
    )


def run(*cases: str) -> None:
    subprocess.run(
        [shutil.which("npm"), "install", "--no-package-lock", "--no-audit", "--silent"], cwd=HERE, check=True
    )
    heading("The Web target", "scene", "made by", "draw calls", "gzipped", "tags found", "time")
    for name in chosen(SCENES, cases):
        SCENES[name]()
        seconds, exporting = {}, timed(partial(bundled_export, export_gn_mesh="scattered" in name), runs=1)
        for tool, line in TOOLS.items():
            program, *arguments = line.split()
            command = [shutil.which(program, path=HERE / "node_modules/.bin"), *arguments]
            try:
                optimizing = partial(
                    subprocess.run, command, check=True, capture_output=True, timeout=PATIENCE
                )
                seconds[tool] = exporting + timed(optimizing, runs=1)
                row(name, f"bundled, {tool}", *_result(), ms(seconds[tool]))
            except subprocess.TimeoutExpired:
                row(name, f"bundled, {tool}", "", "", "", f"stopped after {PATIENCE} s")
        ours = {
            "first": timed(_ours, _forget_everything, 1 if name == "textured" else 3),
            "with textures on disk": timed(_ours, shared.clear, 3),
            "after a move": timed(_ours, move_one),
        }
        row(
            name,
            "ours",
            *_result(),
            "; ".join(
                f"{when} {ms(each)}, {times(seconds['gltfpack'] / each)}" for when, each in ours.items()
            ),
        )
