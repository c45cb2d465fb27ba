"""Live Export, with its timer turned by hand: Blender as a module fires none."""

import errno
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import bpy
import pytest

from dicey_maker import api
from dicey_maker.live import following
from dicey_maker.ui import live_timer
from tests.support import make, node
from tests.support.gltf_file import Gltf
from tests.support.make import obj

posix = pytest.mark.skipif(os.name != "posix", reason="it uses POSIX signals and limits")


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(following.Follower, "quiet_seconds", 0)
    for name in ("IDLE_SECONDS", "RETRY_SECONDS"):
        monkeypatch.setattr(following, name, 0)


@pytest.fixture
def game(tmp_path):
    (folder := tmp_path / "jeu d'été").mkdir()
    make.cube()
    bind(folder)
    return folder


def bind(folder):
    bpy.context.scene.dicey.project_dir, bpy.context.scene.dicey.live_export = str(folder), True


def run():
    """Tick until a whole export has run, or none is due."""
    bpy.context.view_layer.update()
    session = live_timer.current()
    session.tick()
    while session._job:
        session.tick()
    return session.status


def nudge():
    obj("Cube").location.x += 1
    return run()


def test_it_writes_only_when_the_bytes_differ(game):
    assert run().state == "SAVED"
    node.assert_valid(game / "scene.gltf")
    make.select("Cube")
    run()
    assert live_timer.current().writes == 1
    api.tag_add([obj("Cube")], "loot")
    run()
    assert Gltf(game / "scene.gltf").node("Cube")["extras"] == {"dt_tags": ["loot"]}
    api.delete([obj("Cube")])
    run()
    node.assert_valid(game / "scene.gltf")
    assert Gltf(game / "scene.gltf").names == []


def test_it_waits_while_the_artist_is_busy_and_flushes_on_save(game, tmp_path):
    live_timer.current().tick(is_busy=True)
    assert not (game / "scene.gltf").exists()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    assert (game / "scene.gltf").exists()


def test_a_change_in_the_middle_of_an_export_starts_it_again(game, monkeypatch):
    monkeypatch.setattr(following, "SLICE_SECONDS", 0)
    for ticks in range(1, 14):
        doomed = make.cube("Doomed")
        bpy.context.view_layer.update()
        for _ in range(ticks):
            live_timer.current().tick()
        bpy.data.objects.remove(doomed)
        assert run().state == "SAVED"
        assert Gltf(game / "scene.gltf").names == ["Cube"]


def test_an_image_replaced_on_disk_arrives_and_side_files_are_cleared_away(game, tmp_path):
    obj("Cube").data.materials.append(make.textured(make.png(tmp_path / "a.png")))
    bpy.context.scene.dicey.live_separate, bpy.context.scene.dicey.live_file = True, "level.gltf"
    run()
    make.png(tmp_path / "a.png", (0, 255, 0), size=8)
    run()
    node.assert_valid(game / "level.gltf")
    assert (Gltf(game / "level.gltf").pixels(0)[0, 0].tolist(), len(list(game.rglob("*.*")))) == (
        [0, 255, 0, 255],
        3,
    )


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_file_that_someone_else_wrote_is_never_overwritten(when, game):
    if when == "after":
        run()
    (game / "scene.gltf").write_text(theirs := '{"asset": {"generator": "Dicey Maker 0.1.0"}}')
    assert (nudge().state, nudge().state, (game / "scene.gltf").read_text()) == ("PAUSED", "PAUSED", theirs)
    bpy.ops.dicey.live_overwrite()
    assert (nudge().state, [path.read_text() for path in game.glob("*.backup-*")]) == ("SAVED", [theirs])


def test_a_file_that_was_only_touched_or_exported_by_hand_is_still_ours(game):
    run()
    os.utime(game / "scene.gltf", (0, 0))
    assert nudge().state == "SAVED"
    bpy.ops.dicey.export(filepath=str(game / "scene.gltf"), target="SMALL_WORLD")
    assert nudge().state == "SAVED"


@pytest.mark.parametrize(
    "name", ["../precious.gltf", "precious.txt", "link.gltf", "dangling.gltf", "precious.gltf"]
)
def test_a_downloaded_file_cannot_aim_it_at_other_files(name, game, tmp_path):
    for path in (tmp_path / "precious.gltf", game / "precious.txt", game / "precious.gltf"):
        path.write_text("precious")
    (game / "link.gltf").symlink_to(tmp_path / "precious.gltf")
    (game / "dangling.gltf").symlink_to(tmp_path / "new")
    bpy.context.scene.dicey.live_file = name
    assert run().is_trouble
    assert ({path.read_text() for path in tmp_path.rglob("precious.*")}, (tmp_path / "new").exists()) == (
        {"precious"},
        False,
    )


def test_two_files_bound_to_one_folder(game, tmp_path):
    for name in ("first", "second"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{name}.blend"))
    for name, state in (("second", "SAVED"), ("first", "PAUSED")):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / f"{name}.blend"))
        assert nudge().state == state
    assert "second.blend" in run().message


def test_a_vanished_folder_shows_and_recovers(game):
    run()
    away = game.rename(game.with_name("away"))
    assert ("does not exist" in nudge().message, game.exists()) == (True, False)
    away.rename(game)
    assert (run().state, Gltf(game / "scene.gltf").node("Cube")["translation"]) == ("SAVED", [1, 0, 0])


@posix
def test_a_disk_that_takes_no_more_shows_and_recovers(game):
    import resource

    run()
    before, limits = (game / "scene.gltf").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        status = nudge()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status.state, "Cannot write" in status.message) == ("FAILED", True)
    assert [path.read_bytes() for path in game.iterdir()] == [before]
    assert run().state == "SAVED"


@pytest.mark.parametrize(
    ("call", "code"), [("open", errno.EROFS), ("replace", errno.EACCES)], ids=["read-only", "held open"]
)
def test_errors_that_root_on_linux_never_meets_show_and_recover(call, code, game):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    run()
    with pytest.MonkeyPatch.context() as patch:
        original = getattr(Path, call)
        patch.setattr(
            Path, call, lambda path, *a, **k: (fail if path.parent == game else original)(path, *a, **k)
        )
        assert os.strerror(code) in nudge().message
    assert (run().state, [path.name for path in game.iterdir()]) == ("SAVED", ["scene.gltf"])


def python(script, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)],
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parents[2],
    )


def test_a_reader_never_sees_a_partial_file(game):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, ring_count=32)
    run()
    reader = python(
        """
        import json, pathlib, sys
        print(flush=True)
        seen, x = set(), 0
        while x < 500:
            x = json.loads(pathlib.Path(sys.argv[1]).read_bytes())["nodes"][0].get("translation", [0])[0]
            seen.add(x)
        print(len(seen))
        """,
        game / "scene.gltf",
    )
    reader.stdout.readline()
    for _ in range(500):
        nudge()
    assert int(reader.communicate(timeout=30)[0]) > 50
    assert live_timer.current().writes == 501


@posix
@pytest.mark.parametrize("moment", ["writing", "waiting"])
def test_killing_blender_leaves_the_old_file_whole_and_no_worker(moment, tmp_path):
    (tmp_path / "scene.gltf").write_text("old")
    victim = python(
        """
        import pathlib, sys, time, bpy
        from dicey_maker import api
        from dicey_maker.export import exporter
        from dicey_maker.gltf import options
        from dicey_maker.worker import client as process
        start, pids = process.subprocess.Popen, []
        process.subprocess.Popen = lambda *a, **k: pids.append(start(*a, **k)) or pids[-1]
        api.enable()
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=400, y_subdivisions=400)
        bpy.context.object.modifiers.new("Row", "ARRAY")
        bpy.context.object.hide_viewport = True
        for progress in exporter.export(pathlib.Path(sys.argv[1]), options.ExportOptions()):
            if progress.waiting if sys.argv[2] == "waiting" else progress.label == "Writing":
                print("pid", pids[0].pid, flush=True)
                time.sleep(60)
        """,
        tmp_path / "scene.gltf",
        moment,
    )
    worker = int(next(line for line in victim.stdout if line.startswith("pid")).split()[1])
    victim.send_signal(signal.SIGKILL)
    victim.wait()
    deadline = time.monotonic() + 20
    while subprocess.run(
        ["ps", "-o", "stat=", "-p", str(worker)], capture_output=True, text=True
    ).stdout.strip("Z s\n"):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert (tmp_path / "scene.gltf").read_text() == "old"


def test_a_backup_keeps_the_files_that_it_points_at(game):
    bpy.context.scene.dicey.live_separate = True
    run()
    (path := game / "scene.gltf").write_text(path.read_text().replace('"Cube"', '"Theirs"'))
    for reach in (3, 4, 5):
        obj("Cube").data.vertices[0].co.x = reach
        if nudge().state == "PAUSED":
            bpy.ops.dicey.live_overwrite()
    (backup,) = game.glob("*.backup-*")
    node.assert_valid(backup)
    assert len(list(game.rglob("*.bin"))) == 2


@pytest.mark.parametrize("denied", ["scene.gltf", ".json", ".bin"])
def test_a_denied_rename_does_not_make_its_own_files_foreign(denied, game, monkeypatch):
    bpy.context.scene.dicey.live_separate = True
    run()
    replace = Path.replace

    def denying(source, target):
        if str(target).endswith(denied) and source.name.endswith("draft"):
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", denying)
        obj("Cube").data.vertices[0].co.x = 3
        assert nudge().state == "FAILED"
        node.assert_valid(game / "scene.gltf")
    assert (run().state, len(list(game.glob("*.bin")))) == ("SAVED", 1)


def test_selecting_all_the_time_does_not_hold_it_up(game, monkeypatch):
    monkeypatch.setattr(following.Follower, "quiet_seconds", 0.05)
    make.cube("Hidden", hide_viewport=True).modifiers.new("Smooth", "SUBSURF")
    make.keyed(obj("Cube"))
    deadline = time.monotonic() + 60
    while not (game / "scene.gltf").exists():
        assert time.monotonic() < deadline
        obj("Cube").select_set(not obj("Cube").select_get())
        bpy.context.view_layer.update()
        live_timer.current().tick()


def test_a_project_folder_that_was_stored_on_windows(game, tmp_path):
    (tmp_path / "art").mkdir()
    bpy.context.scene.dicey.project_dir = f"//..\\{game.name}\\"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "art/level.blend"))
    assert (run().state, (game / "scene.gltf").exists()) == ("SAVED", True)


def test_a_move_does_not_wait_for_a_bake(game):
    obj("Cube").data.materials.append(paint := make.material("Slow"))
    make.node(make.shader(paint).inputs["Base Color"], "TexNoise").inputs["Scale"].default_value = 1.234
    obj("Cube").location.x, session, seen = 5, live_timer.current(), []
    bpy.context.view_layer.update()
    while session.status.state == "PENDING":
        session.tick()
        if session.writes > len(seen):
            seen.append(
                ((gltf := Gltf(game / "scene.gltf")).node("Cube")["translation"][0], len(gltf["images"]))
            )
    assert seen == [(5, 0), (5, 1)]
