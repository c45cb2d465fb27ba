"""Runs the scenarios in a real window: one Blender for each file of them. DICEY_SHOTS keeps the screenshots."""

import ast
import json
from functools import cache
from pathlib import Path

import pytest

from tests.support import blender_program, node
from tests.support.gltf_file import Gltf

pytestmark = blender_program.needed

HERE = Path(__file__).parent
SCENARIOS = [
    (path.stem, function.name)
    for path in sorted((HERE / "scenarios").glob("*.py"))
    for function in ast.parse(path.read_text(encoding="utf-8")).body
    if isinstance(function, ast.FunctionDef) and not function.name.startswith("_")
]


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    @cache
    def run(module):
        folder = tmp_path_factory.mktemp(module)
        flags = ("--factory-startup", "--enable-event-simulate", "-p", 0, 0, 1600, 1000)
        done = blender_program.run(
            *flags, "--python", HERE / "player.py", "--", module, folder, profile=folder / "profile"
        )
        assert (folder / "results.json").exists(), done.stdout + done.stderr
        return json.loads((folder / "results.json").read_text()), folder

    return run


@pytest.mark.parametrize(
    ("module", "name"), SCENARIOS, ids=[f"{module}.{name}" for module, name in SCENARIOS]
)
def test_scenario(module, name, play):
    failure = play(module)[0].get(name, "Blender ended before this scenario did")
    assert not failure, failure


def test_the_level_that_was_built_by_hand_validates_and_loads_in_three(play):
    path = play("building")[1] / "a_level_from_prefabs_to_export" / "level.glb"
    node.assert_valid(path)
    loaded = [thing["userData"] for thing in node.load_in_three(path)]
    assert sum("barrel" in data.get("dt_tags", ()) for data in loaded) == 2
    assert sum("SW_stage_zone" in data.get("gltfExtensions", ()) for data in loaded) == 1
    assert len(Gltf(path).lights) == 1
