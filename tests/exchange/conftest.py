import bpy
import pytest


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "mon jeu é").mkdir()
    bpy.context.scene.dicey.project_dir = str(folder)
    return folder
