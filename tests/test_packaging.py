"""The zip and the wheel, installed as a user would."""

import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import bpy
import pytest

from tests.support import blender_program, make, node
from tests.support.blender_program import ROOT
from tests.support.gltf_file import Gltf

# This takes the worker.
DRIVEN = "bpy.data.objects['Cube'].driver_add('location', 2).driver.expression = 'frame'"


@pytest.fixture
def archive(tmp_path):
    return subprocess.run(
        [sys.executable, ROOT / "scripts" / "build", tmp_path], capture_output=True, text=True, check=True
    ).stdout.strip()


def check_export(path, clips=1):
    node.assert_valid(path)
    gltf = Gltf(path)
    assert (gltf.node("Cube")["extras"], len(gltf["animations"])) == ({"dt_tags": ["door"]}, clips)


class TestInBlender:
    pytestmark = blender_program.needed

    def test_the_zip_validates_installs_and_exports(self, archive, tmp_path):
        def blender(*arguments):
            done = blender_program.run(*arguments, profile=tmp_path / "profil é")
            assert done.returncode == 0, done.stdout + done.stderr
            assert "Traceback" not in done.stderr

        blend = tmp_path / "level.blend"
        blender("--command", "extension", "validate", archive)
        blender("--command", "extension", "install-file", "--repo", "user_default", "--enable", archive)
        make_file = f"import bpy; {DRIVEN}; "
        make_file += f"bpy.ops.wm.save_as_mainfile(filepath={str(blend)!r})"
        blender("--background", "--python-expr", make_file)
        blender("--command", "dicey", "tag", blend, "--name", "Cube", "--add", "door")
        blender("--command", "dicey", "export", blend)
        check_export(blend.with_suffix(".glb"))
        stock = f"import bpy; bpy.ops.export_scene.gltf(filepath={str(tmp_path / 'stock.glb')!r})"
        blender("--background", blend, "--python-expr", stock)
        check_export(tmp_path / "stock.glb", clips=0)


def test_the_zip_works_as_an_extension_on_this_version(archive, tmp_path):
    script = f"""
import bpy, os
bpy.ops.extensions.package_install_files(filepath={archive!r}, repo="user_default", enable_on_install=True)
bpy.ops.dicey.tag_add(tags="door")
{DRIVEN}
bpy.ops.dicey.export(filepath="out.glb")
bpy.ops.dicey.preview(open_browser=False)
os._exit(0)
"""
    environment = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path), "PYTHONPATH": ""}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    check_export(tmp_path / "out.glb")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_it_and_the_command_exports(source, tmp_path):
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    venv.create(home := tmp_path / "env", with_pip=False)
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    # The new environment borrows this one's bpy, which is a large download.
    (next(home.rglob("site-packages")) / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    environment = os.environ | {"PYTHONPATH": ""}

    def run(*command):
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
        requirement = next(tmp_path.glob("*.whl"))
    run(programs / "python", "-m", "pip", "install", "--quiet", requirement)
    make.keyed(make.cube(dt_tags="door"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    assert next(home.rglob("viewer/three/LICENSE")).with_name("build").is_dir()
    run(programs / "dicey-maker", "export", "level.blend")
    check_export(Path(tmp_path, "level.glb"))


def test_three_js_is_in_the_zip_with_its_license_and_not_in_the_repository(archive):
    assert {"preview/viewer/three/LICENSE", "preview/viewer/three/build/three.core.js"} <= set(
        zipfile.ZipFile(archive).namelist()
    )
    assert "dicey_maker/preview/viewer/three/" in (ROOT / ".gitignore").read_text().split()


def test_built_without_npm_all_but_the_preview_works(tmp_path):
    for name in ("dicey_maker", "scripts"):
        shutil.copytree(
            ROOT / name, tmp_path / name, ignore=lambda folder, _: ["three"] * folder.endswith("viewer")
        )
    for name in ("pyproject.toml", "blender_manifest.toml", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    environment = os.environ | {"PATH": "", "PYTHONPATH": ""}

    def run(*arguments):
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    built = run("scripts/build")
    assert (built.returncode, "npm is missing" in built.stderr) == (0, True)
    (tmp_path / "room.txt").write_text("#.")
    assert run("-m", "dicey_maker", "map", "room.txt").returncode == 0
    refused = run("-m", "dicey_maker", "preview", "room.glb", "--no-browser")
    assert (refused.returncode, "needs three.js" in refused.stderr) == (1, True)
