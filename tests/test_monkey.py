"""Random operator calls raise no traceback and break no rule. DICEY_MONKEY_SEEDS sets how many runs there are."""

import os

import bpy
import pytest

from dicey_maker import api
from tests.support import blender_program, compare, make, monkey

SEEDS = range(int(os.environ.get("DICEY_MONKEY_SEEDS", "12")))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_rules_hold_and_the_outcome_exports(seed, tmp_path, export):
    monkey.run(seed, tmp_path)
    make.cube("Last")
    for each in bpy.context.scene.objects:
        each.hide_set(False)
    export()
    api.set_physics(everything := bpy.context.scene.objects[:], "NONE"), api.set_marker(everything, False)
    compare.assert_shows_viewport(export())


class TestInTheBlenderProgram:
    """Here undo works in place, as it does for artists."""

    pytestmark = blender_program.needed

    @pytest.mark.parametrize("seed", SEEDS[:6])
    def test_the_rules_hold(self, seed, tmp_path):
        script = (
            "import pathlib, sys; sys.path.insert(0, '.'); from tests.support import make, monkey;"
            "monkey.api.enable(); make.new_file(); monkey.run(int(sys.argv[-2]), pathlib.Path(sys.argv[-1]))"
        )
        flags = ("--background", "--factory-startup", "--python-exit-code", 1, "--python-expr", script)
        done = blender_program.run(*flags, "--", seed, tmp_path, profile=tmp_path / "profile")
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
        assert f"\n{monkey.CALLS_A_RUN - 1} " in done.stdout
