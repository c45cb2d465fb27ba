"""An export changes nothing in Blender, and a failed one leaves the old file whole."""

import math
import sys

import bmesh
import bpy
import pytest

from dicey_maker import api
from dicey_maker.export.cache import memory
from dicey_maker.worker import client
from tests.support import make
from tests.support.make import obj
from tests.support.snapshots import snapshot


@pytest.fixture
def fails(tmp_path):
    def check(words, **options):
        (old := tmp_path / "old.glb").write_text("old")
        with pytest.raises(RuntimeError, match=words) as caught:
            bpy.ops.dicey.export(**{"filepath": str(old)} | options)
        assert "Traceback" not in str(caught.value)
        assert ([path.name for path in tmp_path.iterdir()], old.read_text()) == (["old.glb"], "old")

    return check


def test_non_finite_values(fails):
    mesh = make.cube("Rock").data
    mesh.vertices[0].co.x = math.nan
    fails('"Rock" has a vertex that is not a finite number')
    mesh.vertices[0].co.x, mesh.uv_layers[0].uv[0].vector.x = 0, math.nan
    fails('"Rock" has a UV')
    obj("Rock").location.x = math.nan
    fails('"Rock" has a transform')


def test_empty_scopes(fails):
    fails("The scene is empty")
    make.cube(hide_render=True)
    fails("disabled in renders")
    fails("Nothing is selected", scope="SELECTION")
    fails("tag filter is empty", scope="TAGGED")
    fails('no collection named "Nope"', collection="Nope")


def test_bad_paths(fails, tmp_path):
    make.cube()
    fails("Cannot write", filepath=str(tmp_path / "old.glb" / "inside.glb"))
    fails(r"End it with \.glb or \.gltf", filepath=str(tmp_path / "level.blend"))
    fails("No file was given", filepath="")
    fails("not saved yet", filepath="//level.glb")


@pytest.mark.parametrize(
    ("script", "words"),
    [("raise SystemExit(9)", "exit code 9"), ("import time; time.sleep(60)", "no answer in 0.5 seconds")],
)
def test_a_worker_that_dies_or_hangs(script, words, fails, monkeypatch):
    client.shut_down()
    started = []
    start = client.subprocess.Popen
    monkeypatch.setattr(client, "command", lambda _: [sys.executable, "-c", script])
    monkeypatch.setattr(
        client.subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    monkeypatch.setenv("DICEY_WORKER_TIMEOUT", "0.5")
    make.cube(hide_viewport=True).modifiers.new("Row", "ARRAY")
    fails(words)
    assert started[0].poll() is not None


def test_an_export_from_edit_mode_has_the_unfinished_changes_and_changes_nothing(export):
    make.keyed(make.cube("Door"))
    make.cube("Edited").modifiers.new("Row", "ARRAY").show_in_editmode = False
    make.cube("Plain").shape_key_add()
    bpy.context.scene.frame_set(5)
    make.select("Edited", "Plain")
    bpy.ops.object.mode_set(mode="EDIT")
    for height in (7, 8):
        for name in ("Edited", "Plain"):
            for vertex in bmesh.from_edit_mesh(obj(name).data).verts:
                vertex.co.z = height
            bmesh.update_edit_mesh(obj(name).data)
        before = snapshot(), bpy.data.is_dirty
        assert (export().triangles()[..., 2] == height).all(axis=1).sum() == 12 * 3
        assert ((snapshot(), bpy.data.is_dirty), bpy.context.mode, bpy.context.scene.frame_current) == (
            before,
            "EDIT_MESH",
            5,
        )


def test_the_same_scene_gives_the_same_bytes_after_reopening(tmp_path, export):
    make.character(), make.cube("Z", material=make.material(Coat_Weight=1)), make.light("A")
    first = export().data
    make.reopen(tmp_path / "level.blend")
    memory.shared.clear()
    assert export().data == first


def test_a_symbolic_link_and_the_files_permissions_stay(tmp_path):
    make.cube()
    (real := tmp_path / "real.glb").write_text("old")
    real.chmod(0o640)
    (tmp_path / "link.glb").symlink_to(real)
    api.export(tmp_path / "link.glb")
    assert (real.read_bytes()[:4], real.stat().st_mode & 0o777) == (b"glTF", 0o640)


def test_settings_that_an_older_blender_stored_among_the_custom_properties_stay_out(export, tmp_path):
    scene = bpy.context.scene
    bpy.types.Scene.theirs = bpy.props.StringProperty()
    try:
        scene.theirs = scene["theirs"] = str(tmp_path)
        scene.pop("dicey", None)
        scene["dicey"], scene["gravity_scale"] = {"project_dir": str(tmp_path)}, 2
        make.cube()
        assert export()["scenes"][0]["extras"] == {"gravity_scale": 2}
    finally:
        del bpy.types.Scene.theirs
