"""Registration, and what every operator and panel must have."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import addon_utils
import bpy
import numpy as np
import pytest

import dicey_maker
from dicey_maker.gltf.document import VERSION
from dicey_maker.ui import registration
from dicey_maker.ui.panels import menu
from tests.support import make

ROOT = Path(__file__).parents[1]
OPERATORS = [
    cls
    for module in registration._MODULES
    for cls in module.CLASSES
    if hasattr(cls, "bl_idname") and cls.bl_idname.startswith("dicey.")
]


def traces():
    handlers = [
        h
        for name in dir(bpy.app.handlers)
        if isinstance(hs := getattr(bpy.app.handlers, name), list)
        for h in hs
    ]
    owners = (bpy.types.Scene, bpy.types.Object, bpy.types.WindowManager)
    return [
        *(h for h in handlers if h.__module__.startswith("dicey")),
        *(name for name in dir(bpy.types) if name.lower().startswith("dicey")),
        *(name for owner in owners for name in owner.bl_rna.properties.keys() if name.startswith("dicey")),  # noqa: SIM118
        *dir(bpy.ops.dicey),
    ]


def test_it_enables_disables_and_enables_again_without_a_word(capfd, export):
    enabled = len(traces())
    for _ in range(2):
        addon_utils.disable("dicey_maker", default_set=True)
        assert traces() == []
        addon_utils.enable("dicey_maker", default_set=True)
        assert len(traces()) == enabled
    assert tuple(capfd.readouterr()) == ("", "")
    make.cube(dt_prefab="crate")
    assert export()["extensionsUsed"] == ["SW_prefab_instance"]


def test_a_failed_registration_is_undone(monkeypatch):
    addon_utils.disable("dicey_maker", default_set=True)
    monkeypatch.setattr(registration.handlers, "register", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        dicey_maker.register()
    assert traces() == []


@pytest.mark.parametrize("cls", OPERATORS, ids=lambda cls: cls.bl_idname)
def test_every_operator_has_a_tooltip_and_is_in_the_search(cls):
    assert cls.__doc__ or "description" in vars(cls)
    name = cls.bl_idname.removeprefix("dicey.")
    elsewhere = ("export", "import_scene")
    assert (
        "INTERNAL" in getattr(cls, "bl_options", ())
        or name in elsewhere
        or any(name in section for section in menu._SECTIONS)
    )


def test_the_version_is_the_manifests():
    assert tomllib.loads((ROOT / "blender_manifest.toml").read_text())["version"] == VERSION


def test_no_module_imports_the_package_by_its_name():
    """As an extension it has another."""
    sources = (ROOT / "dicey_maker").rglob("*.py")
    assert not [
        path
        for path in sources
        if re.search(r"^\s*(from|import) dicey_maker", path.read_text(encoding="utf-8"), re.M)
    ]


@pytest.mark.skipif(bpy.app.version < (5, 2), reason="drawing without a window needs Blender 5.2")
def test_the_overlays_shaders_run_offscreen(tmp_path):
    script = """
import os, sys, bpy, gpu, numpy
from mathutils import Matrix
from dicey_maker import api
from dicey_maker.ui.tool import drawing, overlays
api.enable()
gpu.init()
bpy.ops.wm.read_homefile(use_empty=True)
api.add_zone(api.add("STAGE"), [(0.1, 0.1), (0.9, 0.1), (0.5, 0.4)])
api.select([api.add("CUBE", (-2, 0, 0)), api.add("CUBE", (2, 0, 0))])
bpy.context.view_layer.update()
with (screen := gpu.types.GPUOffScreen(200, 200)).bind():
    buffer = gpu.state.active_framebuffer_get()
    buffer.clear(color=(0, 0, 0, 1))
    gpu.matrix.load_projection_matrix(Matrix([(0.15, 0, 0, 0), (0, 0, 0.15, 0), (0, 0.1, 0, 0), (0, 0, 0, 1)]))
    drawing.draw(overlays.current(bpy.context, True))
    numpy.save(sys.argv[1], numpy.array(buffer.read_color(0, 0, 200, 200, 4, 0, "UBYTE").to_list()))
os._exit(0)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "picture.npy"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        env=os.environ | {"LIBGL_ALWAYS_SOFTWARE": "1"},
    )
    assert done.returncode == 0, done.stderr
    red, green, blue, _ = np.load(tmp_path / "picture.npy").transpose(2, 0, 1)
    amber, cyan = (red > 200) & (blue < 80), (blue > 200) & (red < 80)
    assert amber[:, :100].sum() > 30 < cyan[:, 100:].sum()
    assert not (amber[:, 100:].any() or cyan[:, :100].any())
    assert 0 < green[165, 100] < 100


def test_the_api_works_when_it_is_the_first_import():
    assert (
        subprocess.run([sys.executable, "-c", "import dicey_maker.api, os; os._exit(0)"], cwd=ROOT).returncode
        == 0
    )
