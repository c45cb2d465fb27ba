import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

from dicey_maker import api, cli
from dicey_maker.console import progress_shown
from dicey_maker.rules import steps
from tests.support import compare, make, node
from tests.support.gltf_file import Gltf


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    make.cube("Crate.001", into=make.folder("Props")), make.cube("Goblin", dt_tags="enemy")
    for name in ("a", "é b"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{name}.blend"))
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        output = io.StringIO()
        monkeypatch.setattr(cli, "take_output", lambda: output)
        code = cli.main(arguments)
        out, err = output.getvalue(), capfd.readouterr().err
        return code, json.loads(out) if "--json" in arguments else out + err * bool(code)

    return command


def test_export_many_files_and_carry_on_after_a_bad_one(run):
    Path("broken.blend").write_text("no")
    code, records = run(
        "export", "a.blend", "broken.blend", "absent.blend", "é b.blend", "-o", "out", "--json"
    )
    assert (code, [record["ok"] for record in records]) == (1, [True, False, False, True])
    assert ["cannot open" in records[1]["error"], "no such file" in records[2]["error"]] == [True, True]
    node.assert_valid(Path("out/é b.glb").absolute())


def test_export_options(run):
    assert (
        run("export", "a.blend", "--tagged", "enemy", "--format", "gltf", "--target", "small-world")[0] == 0
    )
    assert (Gltf("a.gltf").names, Gltf("a.gltf")["asset"]["extras"]) == (["Goblin"], {"schemaVersion": 2})
    assert run("export", "a.blend", "--tagged", "", "-o", "x.glb")[0] == 1
    assert run("export", "a.blend", "é b.blend", "-o", "one.glb")[0] == 2
    assert run("export", "a.blend", "other/A.blend", "-o", "out")[0] == 2
    before = Path("a.blend").read_bytes()
    assert (run("export", "a.blend", "-o", "a.blend")[0], Path("a.blend").read_bytes()) == (1, before)


def test_tag_edits_in_place_or_not_at_all(run):
    before = Path("a.blend").read_bytes()
    assert run("tag", "a.blend", "--json")[1][0]["tags"] == {"enemy": 1}
    code, text = run("tag", "a.blend", "--from", "name", "--add", "Red Team")
    assert (code, 'Try "red-team"' in text, Path("a.blend").read_bytes()) == (1, True, before)
    assert (
        run("tag", "a.blend", "--name", "Crate*", "--add", "loot", "--from", "collection", "--kind", "token")[
            0
        ]
        == 0
    )
    assert run("tag", "a.blend", "--rename", "enemy", "foe", "-o", "copy.blend")[0] == 0
    assert run("tag", "copy.blend", "--json")[1][0]["tags"] == {"foe": 1, "loot": 1, "props": 1}
    assert run("tag", "a.blend", "--name", "Nobody", "--add", "x")[0] == 1


def test_check_fails_when_it_finds_something(run):
    code, text = run("check", "a.blend")
    assert code == 0 and text.startswith(
        "a.blend: 0 problems; draw calls 2, triangles 24, texture memory 0 kB"
    )
    code, text = run("check", "a.blend", "--triangles", "20")
    assert code == 1 and "over-budget: Triangles: 24 is over the budget of 20." in text
    make.obj("Goblin").scale.x = 0
    bpy.ops.wm.save_mainfile()
    code, (record,) = run("check", "a.blend", "--json")
    assert (code, record["findings"][0]["code"], record["findings"][0]["objects"]) == (
        1,
        "zero-scale",
        ["Goblin"],
    )


def test_map(run):
    Path("crypt.txt").write_bytes(b"\xef\xbb\xbf#?\r\nPE\r\n")
    code, text = run("map", "crypt.txt", "-o", "crypt.glb")
    assert (code, "Line 1, column 2" in text, len(Gltf("crypt.glb").names)) == (0, True, 10)
    assert run("map", "crypt.txt", "-o", "crypt.blend")[0] == 0
    assert run("tag", "crypt.blend", "--json")[1][0]["tags"]["enemy"] == 1
    assert "no project folder" in run("map", "crypt.txt", "--prefab", "#=wall")[1]


def test_the_demo_as_a_real_command_leaves_other_files_alone(tmp_path):
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo" / "demo.blend").write_text("mine")
    command = [sys.executable, "-m", "dicey_maker", "demo", "-o", tmp_path / "demo", "--json"]
    (record,) = json.loads(
        subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, check=True).stdout
    )
    assert ((tmp_path / "demo" / "demo.blend").read_text(), record["notes"]) == ("mine", [])
    node.assert_valid(record["outputs"][0])
    gltf = Gltf(record["outputs"][0])
    assert {"SW_prefab_instance", "SW_stage_zone", "KHR_lights_punctual"} <= set(gltf["extensionsUsed"])
    bpy.ops.wm.open_mainfile(filepath=record["blend"])
    compare.assert_shows_viewport(gltf)
    assert (len(api.tagged("enemy")), "barrel" in api.prefabs()) == (2, True)
    assert api.check().findings == ()


def test_an_empty_tag_filter_does_not_stand_for_every_object(run):
    code, text = run("tag", "a.blend", "--tagged", " ", "--add", "x")
    assert (code, "--tagged names no tag" in text) == (1, True)


def test_an_output_that_ends_in_a_slash_is_a_folder(run):
    assert run("export", "a.blend", "-o", "build/v1.2/")[0] == 0
    assert Path("build/v1.2/a.glb").is_file()


def real(*arguments, **how):
    command = [sys.executable, "-m", "dicey_maker", *map(str, arguments)]
    return subprocess.Popen(
        command,
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **how,
    )


@pytest.mark.skipif(os.name != "posix", reason="it uses POSIX limits")
@pytest.mark.parametrize("compress", [False, True])
def test_a_full_disk_leaves_the_file_whole(compress, tmp_path):
    import resource

    make.cube()
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "a.blend"), compress=compress)
    before = path.read_bytes()
    limit = len(before) * 3 // 4
    process = real(
        "tag",
        path,
        "--add",
        "x",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert ("Cannot save" in process.communicate()[0], process.returncode) == (True, 1)
    assert (list(tmp_path.iterdir()), path.read_bytes() == before) == ([path], True)


def test_tag_keeps_links_modes_and_relative_paths(run):
    make.cube(material=make.textured(make.png(Path("wood.png").absolute())))
    bpy.data.images[0].filepath = "//wood.png"
    Path("store").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("store/real.blend").absolute()), relative_remap=False)
    Path("link.blend").symlink_to("store/real.blend")
    Path("link.blend").chmod(0o640)
    assert run("tag", "link.blend", "--add", "x")[0] == 0
    assert (Path("link.blend").is_symlink(), Path("link.blend").stat().st_mode & 0o777) == (True, 0o640)
    assert (run("check", "link.blend")[0], [path.name for path in Path("store").iterdir()]) == (
        0,
        ["real.blend"],
    )


def test_two_runs_at_once_lose_no_edit(run, monkeypatch):
    add = api.tag_add

    def overtaken(*arguments):
        monkeypatch.setattr(api, "tag_add", add)
        assert real("tag", Path("a.blend").absolute(), "--add", "theirs").wait() == 0
        return add(*arguments)

    monkeypatch.setattr(api, "tag_add", overtaken)
    assert run("tag", "a.blend", "--add", "ours")[0] == 0
    assert run("tag", "a.blend", "--json")[1][0]["tags"].keys() == {"enemy", "ours", "theirs"}


@pytest.mark.skipif(bpy.app.version < (4, 3), reason="the sample is from this very Blender")
def test_an_older_file_is_upgraded_only_when_asked(run):
    before = Path(shutil.copy(Path(__file__).parent / "stored/version-1/library.blend", ".")).read_bytes()
    code, text = run("tag", "library.blend", "--add", "x")
    assert (code, "--upgrade" in text, Path("library.blend").read_bytes() == before) == (1, True, True)
    assert (run("tag", "library.blend")[0], run("tag", "library.blend", "--add", "x", "--upgrade")[0]) == (
        0,
        0,
    )


def test_no_command_runs_live_export(run):
    Path("game").mkdir()
    bpy.context.scene.dicey.project_dir, bpy.context.scene.dicey.live_export = "//game", True
    bpy.ops.wm.save_mainfile()
    Path("game/scene.gltf").unlink()
    assert (run("tag", "é b.blend", "--add", "x", "-o", "copy.blend")[0], list(Path("game").iterdir())) == (
        0,
        [],
    )


def test_wildcards_are_expanded_where_the_shell_does_not(run):
    assert [record["file"] for record in run("check", "*.blend", "--json")[1]] == ["a.blend", "é b.blend"]


def test_tag_sets_physics_markers_and_behaviors(run, tmp_path):
    make.cube("Lever"), make.cube("Door")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    edits = "--physics dynamic --mass 3 --marker --behavior lever door=@Door turns=2 says=click".split()
    assert run("tag", "level.blend", "--name", "Lever", *edits)[0] == 0
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    lever, door = bpy.data.objects["Lever"], bpy.data.objects["Door"]
    assert (lever["dt_physics"], lever["dt_marker"]) == ("dynamic auto 3", True)
    assert api.behaviors(lever) == [{"type": "lever", "door": door, "turns": 2, "says": "click"}]


def test_a_terminal_is_shown_what_a_long_command_waits_for(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with progress_shown():
        steps.finish(steps.Progress(label, 0, waiting=True) for label in ("Baking", "Baking", "End"))
    assert capsys.readouterr().err == "Baking\rEnd   \r   \r"
