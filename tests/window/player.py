"""Runs inside a windowed Blender: `-- MODULE FOLDER [NAME…]`. Each scenario is a generator, stepped by a timer."""

import contextlib
import faulthandler
import importlib
import inspect
import io
import json
import sys
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parents[2]))

from dicey_maker import api
from tests.window.hands import Hands


def play(module_name, folder, *only):
    module = importlib.import_module(
        module_name if "." in module_name else f"tests.window.scenarios.{module_name}"
    )
    bpy.context.preferences.view.show_splash = bpy.context.preferences.view.show_tooltips = False
    bpy.context.preferences.system.viewport_aa = "OFF"
    faulthandler.enable()
    api.enable()
    results = {}
    for name, scenario in vars(module).items():
        is_scenario = inspect.isgeneratorfunction(scenario) and scenario.__module__ == module.__name__
        if is_scenario and not name.startswith("_") and (name in only or not only):
            hands = Hands(Path(folder, name))
            # Blender only prints what goes wrong in a panel, an overlay or a handler.
            with contextlib.redirect_stderr(io.StringIO()) as printed:
                try:
                    yield from hands.start_afresh()
                    yield from scenario(hands)
                    yield from hands.settle()
                except Exception:  # noqa: BLE001 - it is the result
                    traceback.print_exc()
                    hands.screenshot(f"failed-{name}")
                    yield from hands.press("ESC")
            errors = dict.fromkeys(printed.getvalue().split("Traceback (most recent call last):")[1:])
            results[name] = "".join(errors)
            print(name, results[name] or "passed", flush=True)
            Path(folder, "results.json").write_text(json.dumps(results))


def step(steps=play(*sys.argv[sys.argv.index("--") + 1 :])):  # noqa: B008 - the one run of this Blender
    try:
        return next(steps) or 0.001
    except BaseException as error:
        bpy.ops.wm.quit_blender()
        if not isinstance(error, StopIteration):
            raise


bpy.app.timers.register(step, first_interval=0.5, persistent=True)
