"""The worker stays warm, outlives a failed job, and sees what Blender has in memory."""

import os
import sys

import bpy
import pytest

from dicey_maker import api
from dicey_maker.rules import steps
from dicey_maker.worker import client
from tests.support import compare, make
from tests.support.make import obj


def disabled_row():
    """Only the worker evaluates it."""
    (cube := make.cube("Row", hide_viewport=True)).modifiers.new("Row", "ARRAY")
    return cube


def test_a_second_export_and_a_failed_job_need_no_new_process(export, monkeypatch):
    row = disabled_row().modifiers[0]
    export()
    monkeypatch.setattr(client.subprocess, "Popen", lambda *_, **__: pytest.fail("a new process started"))
    with pytest.raises(api.Refusal, match=r"Trying failed in the background Blender: .*not iterable"):
        steps.finish(client.call("Trying", "evaluation", [7], []))
    row.count = 5
    assert len(export().triangles()) == 60


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("print('out of memory'); raise SystemExit(3)", "exit code 3. Its log ends: out of memory"),
        ("import time\nfor _ in range(20): print('busy', flush=True); time.sleep(0.1)", "exit code 0"),
    ],
    ids=["its log is in the message", "it is not stopped while it speaks"],
)
def test_a_worker_that_ends(script, words, monkeypatch):
    client.shut_down()
    monkeypatch.setattr(client, "command", lambda _: [sys.executable, "-c", script])
    monkeypatch.setenv(client.TIMEOUT_VARIABLE, "1")
    with pytest.raises(api.Refusal, match=words):
        steps.finish(client.call("Trying", "evaluation", [], []))


def test_it_ends_when_idle(export, monkeypatch):
    disabled_row(), export()
    process = client._running[False].popen
    assert (client._end_if_idle() > 0, process.poll()) == (True, None)
    monkeypatch.setattr(client, "IDLE_SECONDS", 0)
    assert (client._end_if_idle(), process.poll() is None) == (None, False)


def test_a_library_that_was_saved_since_loading(tmp_path, export):
    disabled_row()
    (row,) = make.linked(tmp_path, "objects", "Row")
    bpy.context.scene.collection.objects.link(row)
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {bpy.data.objects.new("Other", None)})
    counts = len(bpy.data.objects), len(bpy.data.meshes)
    assert (len(export().triangles()), len(bpy.data.objects), len(bpy.data.meshes)) == (
        24,
        counts[0],
        counts[1],
    )


def test_overridden_rigs_and_keys(tmp_path, export):
    make.character(into=(kit := make.folder("Kit")))
    make.keyed(make.cube("Door", into=kit))
    make.overridden(tmp_path, "Kit")
    gltf = export()
    compare.assert_shows_viewport(gltf)
    assert len(gltf["animations"]) == 2


@pytest.mark.parametrize("kind", ["SINGLE_PROP", "CONTEXT_PROP"])
@pytest.mark.parametrize(
    "path", ["unit_settings.scale_length", '["count"]', "dicey.map_cell", "render.resolution_x"]
)
def test_a_driver_reads_the_artists_scene(kind, path, export):
    scene = bpy.context.scene
    driver = disabled_row().modifiers[0].driver_add("count").driver
    variable = driver.variables.new()
    variable.type, driver.expression = kind, "var + 1"
    if kind == "SINGLE_PROP":
        variable.targets[0].id_type, variable.targets[0].id = "SCENE", scene
    variable.targets[0].data_path = path
    for number in (4, 6):
        scene["count"] = scene.dicey.map_cell = scene.render.resolution_x = number
        scene.unit_settings.scale_length = number
        assert len(export().triangles()) == 12 * (number + 1)


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="this Blender has no import nodes")
def test_a_file_that_nodes_import(tmp_path, export):
    make.reopen(tmp_path / "level.blend")
    source = make.painted_by_nodes(make.cube(hide_viewport=True), None, "GeometryNodeRealizeInstances")
    make.feed(source.inputs[0], "GeometryNodeImportOBJ").inputs[0].default_value = "//rock.obj"
    for count in (1, 2):
        (tmp_path / "rock.obj").write_text(
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\n" + "\n".join(["f 1 2 3", "f 2 4 3"][:count])
        )
        os.utime(tmp_path / "rock.obj", (count, count))
        assert len(export().triangles()) == count


def test_nodes_on_a_hidden_object_see_the_active_camera(export):
    bpy.context.scene.camera = make.thing("Camera", bpy.data.cameras.new("Camera"), (0, 0, 7))
    move = make.painted_by_nodes(make.cube(hide_viewport=True), None, "GeometryNodeTransform")
    info = make.feed(move.inputs["Translation"], "GeometryNodeObjectInfo", "Location")
    make.feed(info.inputs[0], "GeometryNodeInputActiveCamera")
    for height in (7, 9):
        obj("Camera").location.z = height
        assert export().triangles()[..., 2].max() == height + 0.5
