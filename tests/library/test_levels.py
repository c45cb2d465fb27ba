"""Levels that are built from ASCII maps."""

import bpy
import numpy as np
import pytest

from dicey_maker import api
from tests.support import compare, make
from tests.support.make import place
from tests.support.prefabs import another_file, save_chest
from tests.support.state import act, refused


def test_a_map_is_built_tagged_and_shared_in_one_step(tmp_path, export):
    (path := tmp_path / "crypt.txt").write_text("#WG\nP.E")
    act("import_map", filepath=str(path))
    assert {tag: count for tag, count in api.tag_groups().items() if ":" not in tag} == {
        "wall": 3,
        "floor": 3,
        "player-start": 1,
        "enemy": 1,
    }
    (start,) = api.tagged("player-start")
    assert (place(start.name), len(bpy.data.collections["crypt"].objects), len(bpy.data.meshes)) == (
        (-2, -1, 0),
        8,
        5,
    )
    assert np.allclose([start.dimensions, api.tagged("wall")[0].dimensions], [(0.4,) * 3, (2,) * 3])
    api.set_marker(api.tagged("enemy"), False)
    colors = {
        each["name"]: each["pbrMetallicRoughness"]["baseColorFactor"][0] for each in export()["materials"]
    }
    assert (colors["wall"], colors["enemy"]) == (pytest.approx(0.089, abs=1e-3), 1)


def test_the_legend_maps_characters_to_prefabs(project):
    save_chest(project)
    another_file(project)
    bpy.data.texts.new("Map").write("AbA")
    bpy.ops.dicey.legend_edit(action="ADD")
    row = bpy.context.scene.dicey.legend[-1]
    row.name, row.prefab = "treasure", "gone"
    refused("map_from_text", 'no prefab named "gone"', text="Map")
    row.prefab = "chest"
    act("map_from_text", text="Map")
    assert [(place(each.name), api.author_tags(each)) for each in api.prefab_instances("chest")] == [
        ((x, 0, 0.5), ["loot", "treasure"]) for x in (-2, 2)
    ]
    assert len(api.tagged("floor")) == 3
    bpy.context.scene.dicey.legend[-1].character = "#"
    refused("map_from_text", "twice", text="Map")


def test_a_kit_is_imported_saved_and_built_along_its_walls(project, tmp_path):
    for name, size in (("wall", (4, 1, 3)), ("tile", (4, 4, 0.2))):
        make.cube(name).data.transform(np.diag([*size, 1]).tolist())
        make.select(name)
        api.export(tmp_path / f"{name}.gltf.glb", scope="SELECTION")
    another_file(project)
    act(
        "import_scene",
        filepath=str(tmp_path / "x"),
        files=[{"name": f"{name}.gltf.glb"} for name in ("wall", "tile")],
    )
    bpy.ops.dicey.prefab_save(each=True)
    another_file(project)
    kit = {"#": "wall", ".": "tile"}
    assert ["is 4 m wide, and a cell is 2 m" in note for note in api.build_map("#.", prefabs=kit).notes] == [
        True
    ] * 2
    another_file(project)
    bpy.context.scene.dicey.map_cell = 4
    assert api.build_map("###\n#..\n#", prefabs=kit).notes == ()
    turned = {place(each.name): round(each.rotation_euler.z, 2) for each in api.prefab_instances("wall")}
    assert turned == {(x, 4, 0): 0 for x in (-3, 0, 4)} | {(-4, y, 0): 1.57 for y in (3, 0, -4)}
    assert {place(each.name)[2] for each in api.prefab_instances("tile")} == {0}


def test_thin_walls_meet_at_corners_and_stand_on_a_floor(project):
    api.prefab_save([make.cube("Wall", scale=(2, 0.2, 1))], "wall", anchor="BOTTOM")
    another_file(project)
    api.build_map("###\n#.#\n###", prefabs={"#": "wall"})
    assert len(api.tagged("floor")) == 9
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for angle in np.linspace(0, 2 * np.pi, 48):
        assert bpy.context.scene.ray_cast(depsgraph, (0, 0, 0.5), (np.cos(angle), np.sin(angle), 0))[0]
    walls = compare.viewport_triangles().reshape(-1, 3)
    assert np.allclose(np.abs(walls[np.abs(walls).max(axis=1) < 2.9]).max(), 2.1, atol=1e-4)


def test_a_level_of_the_first_release_is_unticked_unless_it_was_moved(export):
    def as_first_release(level):
        del level["_dt_map_build"]
        return level

    as_first_release(api.build_map("#P#", "Crypt").collection)
    report = api.build_map("#E#", "Crypt")
    assert [note[:31] for note in report.notes] == ['"Crypt" stood in the same place']
    assert [name for name in export().names if "player" in name or "enemy" in name] == ["enemy_1"]
    api.group_move(as_first_release(report.collection).objects, (0, 10, 0))
    assert api.build_map("#b#", "Crypt").notes == ()


def test_a_level_is_centered_with_the_first_row_farthest():
    api.build_map("# #\nP")
    assert {obj.name: place(obj.name)[:2] for obj in bpy.data.objects} == {
        "wall_1": (-2, 1),
        "wall_2": (2, 1),
        "player-start_1": (-2, -1),
        "floor_1": (-2, -1),
    }


def test_a_doorway_is_solid_and_a_prop_is_not(project):
    api.prefab_save([make.cube()], "piece")
    api.build_map("#+#\n.b.", prefabs={"+": "piece", "b": "piece"})
    assert [api.tagged(tag)[0].get("dt_physics") for tag in ("door", "barrel")] == ["static", None]


def test_a_revision_names_what_it_takes_away_with_behaviors():
    api.build_map("E.b")
    api.behavior_add(api.tagged("enemy"), "rotator")
    assert [note.split()[0] for note in api.build_map(".E.").notes] == ['"enemy_1"']
