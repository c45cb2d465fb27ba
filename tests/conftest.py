import logging
import os
import shutil
import sys
import tempfile
from pathlib import Path

# Before Blender starts, so that no test reads or writes the user's own profile.
PROFILE = os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp(prefix="dicey-profile-")

import bpy
import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from dicey_maker import api  # noqa: E402
from dicey_maker.worker import client  # noqa: E402
from tests.support import node  # noqa: E402
from tests.support.gltf_file import Gltf  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Blender's in-place undo reads the scene to a passing address, and then aims every pointer to that address at the
# scene. The wheels' allocator now and then reuses a removed object's address for it, and Blender crashes, with or
# without an add-on. So here undo reloads the whole file. The tests in the Blender program keep the usual undo.
bpy.context.preferences.view.show_developer_ui = True
bpy.context.preferences.experimental.use_undo_legacy = True


@pytest.fixture(autouse=True)
def empty_file(request):
    """Every test that needs Blender starts from an empty file, with the add-on enabled."""
    if request.path.parent.name not in ("rules", "gltf", "files", "window"):
        api.enable()
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    yield
    # Otherwise some later test crashes: see `characters._GENERATE`.
    assert bpy.context.id_data is None, "something has read context.layer_collection"


@pytest.fixture
def export(tmp_path):
    """Exports, has the Khronos validator pass the file, and reads it."""

    def run(name="out.glb", **options):
        report = api.export(tmp_path / name, **options)
        node.assert_valid(report.paths[-1])
        gltf = Gltf(report.paths[-1])
        gltf.notes = "\n".join(report.notes)
        return gltf

    return run


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "mon jeu é").mkdir()
    bpy.context.scene.dicey.project_dir = str(folder)
    return folder


@pytest.fixture
def bundled(tmp_path):
    """Exports with Blender's own exporter."""

    def run(**options):
        logging.disable(logging.WARNING)
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / "bundled.glb"), use_active_scene=True, **options)
        return Gltf(tmp_path / "bundled.glb")

    return run


def pytest_report_header():
    return f"Blender {bpy.app.version_string}"


def pytest_sessionfinish(session, exitstatus):
    session.config.dicey_exit_code = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Some Blender versions crash or hang while Python shuts down, which would spoil the exit code."""
    client.shut_down()
    for folder in (PROFILE, bpy.app.tempdir):
        shutil.rmtree(Path(folder), ignore_errors=True)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(getattr(config, "dicey_exit_code", 4))
