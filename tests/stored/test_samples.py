"""What users stored with a release opens whole in every later one."""

import shutil
from pathlib import Path

import bpy
import pytest

from dicey_maker import api
from dicey_maker.scene.storage import data_version
from dicey_maker.ui import live_timer
from tests.support import compare, make
from tests.support.gltf_file import Gltf
from tests.support.make import obj


@pytest.fixture(params=range(1, data_version.CURRENT + 1))
def sample(request, tmp_path):
    folder = shutil.copytree(Path(__file__).with_name(f"version-{request.param}"), tmp_path / "sample")
    bpy.ops.wm.open_mainfile(filepath=str(folder / "level.blend"))
    assert bpy.context.scene.dicey.data_version == request.param
    return folder


def test_it_exports_what_it_did_then(sample, export):
    then, now = Gltf(sample / "game.gltf"), export(target=bpy.context.scene.dicey.target)
    assert then.names == now.names
    for name in then.names:
        assert [now.node(name).get(key) for key in ("extras", "extensions")] == [
            then.node(name).get(key) for key in ("extras", "extensions")
        ]
    assert now.node("Statue")["extras"] == {"dt_tags": ["old", "overridden"]}
    compare.assert_same_triangles(now.triangles(), then.triangles())


def test_the_settings_the_bookmark_and_the_hidden_selection(sample):
    assert live_timer.current().binding.path() == (sample / "game.gltf").resolve()
    assert bpy.context.scene.dicey.bookmarks["3"].view_distance == 33
    bpy.ops.dicey.select_tagged()
    bpy.ops.dicey.group_hide(hidden=False)
    assert make.selected() == ["Chest", "Wall"]


@pytest.mark.usefixtures("sample")
def test_the_trash():
    api.trash_restore()
    cutter = obj("Cutter")
    assert (obj("Wall").modifiers[0].object, obj("Dust").parent, cutter.parent.name) == (
        cutter,
        cutter,
        "Wall",
    )
    assert (make.place("Dust"), cutter.users_collection[0].name) == ((0.5, 0, 2), "Tools")


@pytest.mark.usefixtures("sample")
def test_the_prefab_its_instance_and_the_legend():
    api.prefab_update("chest")
    assert (api.author_tags(obj("Chest")), obj("Chest").modifiers[0].type) == (["loot", "added"], "SOLIDIFY")
    bpy.context.scene.dicey.cell_shape = "SQUARE"
    api.build_map("b..")
    assert [root.location.x for root in api.prefab_instances("chest")] == [4, -4]


@pytest.mark.usefixtures("sample")
def test_a_map_can_be_revised_and_the_colors_and_budgets_hold():
    settings = bpy.context.scene.dicey
    if settings.data_version < 2:
        pytest.skip("this version has none")
    before = {each: each.location[:] for each in api.tagged("first-build")}
    report = api.build_map(". E .\n   .", "Board")
    assert (report.pieces, report.removed, len(before)) == (1, 0, 4)
    assert {each: each.location[:] for each in api.tagged("first-build")} == before
    assert (settings.tag_colors["loot"].color[:], settings.budget_draw_calls) == ((1, 0.5, 0), 2)


def test_physics_markers_and_references(sample):
    if not (sample / "behaviors.schema.json").exists():
        pytest.skip("this version has none")
    assert api.behaviors(obj("Spawn")) == [{"type": "lever", "door": obj("Wall")}]
    assert (obj("Wall")["dt_physics"], obj("Spawn")["dt_marker"]) == ("dynamic box 12", True)


def test_a_file_from_a_later_release_keeps_its_version(tmp_path):
    bpy.context.scene.dicey.data_version = data_version.CURRENT + 1
    make.reopen(tmp_path / "later.blend")
    assert data_version.is_from_later_release(bpy.context.scene)
