"""Building a map again changes its level in place."""

import math

import bpy
import numpy as np
import pytest

from dicey_maker import api
from dicey_maker.rules import grids
from tests.support import compare, make
from tests.support.make import place
from tests.support.prefabs import another_file
from tests.support.state import refused

ROOM = "####\n#P.#\n#.b#\n####"


def places():
    return {obj: place(obj.name) for obj in bpy.context.scene.objects}


def shape_of_level():
    """Each piece's cell, tag and place from the first, whatever its name."""
    found = sorted(
        (
            obj["dt_cell"][:],
            api.author_tags(obj)[0],
            place(obj.name),
            obj.get("dt_prefab"),
            round(obj.rotation_euler.z % math.pi, 2) % 3.14,
        )
        for obj in bpy.context.scene.objects
        if "dt_cell" in obj
    )
    return [(*each[:2], tuple(np.subtract(each[2], found[0][2]).round(2) + 0.0), *each[3:]) for each in found]


def test_new_columns_move_nothing_and_keep_what_the_artist_gave(export):
    api.build_map(ROOM, "Crypt")
    (barrel,), prop = api.tagged("barrel"), make.cube("Prop", (1, 1, 0))
    api.tag_add([barrel], "loot"), api.behavior_add([prop], "guard", post=barrel)
    barrel.location.x += 0.3
    before = places()
    report = api.build_map("\n".join(["########", *("#..." + row for row in ROOM.split())]), "Crypt")
    assert (report.removed, report.collection.name) == (0, "Crypt") and before.items() <= places().items()
    assert export().node(barrel.name)["extras"] == {
        "dt_tags": ["barrel", "loot"],
        "dt_marker": True,
        "dt_id": barrel.name,
        "dt_cell": [6, 3],
    }
    assert len(bpy.data.meshes) == 5


def test_what_is_removed_goes_to_the_trash_and_what_was_deleted_stays_so():
    api.build_map(ROOM)
    api.delete(api.tagged("player-start"))
    (copy,) = api.duplicate(api.tagged("barrel"), step=9)
    assert api.build_map(ROOM.replace("b", "E")).removed == 1
    assert (api.tagged("barrel"), api.tagged("player-start"), len(api.tagged("enemy"))) == ([copy], [], 1)
    api.trash_restore()
    assert (api.build_map(ROOM.replace("b", "E")).pieces, len(api.tagged("barrel"))) == (0, 2)


def test_new_pieces_follow_a_level_that_was_moved_and_turned():
    level = api.build_map("#P#").collection
    api.group_rotate(level.objects, math.pi / 2), api.group_move(level.objects, (10, 0, 3))
    api.build_map("#P#E")
    assert place(api.tagged("enemy")[0].name) == (10, 4, 3)


@pytest.fixture
def kit(project):
    """Walls 4 m long with their origins on the floor. The corner reaches to -X and -Y, and the T lacks +Y."""
    arms = {"wall": "EW", "corner": "WS", "tee": "EWS", "cross": "EWSN"}
    for name, sides in arms.items():
        root = make.thing(name)
        for side in sides:
            x, y = {"E": (1, 0), "W": (-1, 0), "N": (0, 1), "S": (0, -1)}[side]
            make.cube("Arm", (x, y, 1.5), scale=(2 if x else 0.4, 2 if y else 0.4, 3), parent=root)
        api.prefab_save([root], name)
    api.prefab_save(
        [make.cube("Torch", (0, -0.1, 0), scale=(0.2, 0.2, 0.5), parent=make.thing("Mount")).parent], "torch"
    )

    def start(**junctions):
        another_file(project)
        bpy.context.scene.dicey.map_cell = 4
        bpy.ops.dicey.legend_edit(action="RESET")
        rows = {row.character: row for row in bpy.context.scene.dicey.legend}
        for name, value in {"prefab": "wall", **junctions}.items():
            setattr(rows["#"], name, value)
        return rows

    return start


def test_junctions_are_picked_and_turned(kit):
    text = "#####\n#.#.#\n#####\n#.#.#\n#####"
    kit()
    api.build_map(text)
    stretched = np.unique(compare.viewport_triangles().reshape(-1, 3).round(2), axis=0)
    kit(corner="corner", tee="tee", crossing="cross")
    api.build_map(text)
    assert [len(api.prefab_instances(name)) for name in ("wall", "corner", "tee", "cross")] == [12, 4, 4, 1]
    assert {tuple(each) for each in compare.viewport_triangles().reshape(-1, 3).round(2)} <= set(
        map(tuple, stretched)
    )
    kit(corner="wall")
    bpy.data.texts.new("Map").write(text)
    refused("map_from_text", "is straight", text="Map")


def test_a_piece_sits_against_the_nearest_wall_at_its_height(kit):
    torch = kit()["l"]
    torch.prefab, torch.against_wall, torch.height, torch.offset = "torch", True, 2, (0.5, 0)
    api.build_map("#...\n#l..\n#...")
    (root,) = api.prefab_instances("torch")
    assert (place(root.name), root.rotation_euler.z) == ((-5.8, 0.5, 2), pytest.approx(math.pi / 2))
    api.tag_add([root], "lit")
    api.build_map("#...\n#.l#\n#...")
    torch.height = 3
    (moved,) = api.prefab_instances("torch")
    api.build_map("#...\n#.l#\n#...")
    assert api.prefab_instances("torch") == [moved] and place(moved.name) == (5.8, -0.5, 3)


@pytest.mark.parametrize("shape", grids.SHAPES)
def test_any_series_of_revisions_gives_the_level_of_the_last_map(shape, kit):
    random = np.random.default_rng(len(shape))
    cells = random.choice(list("##..b"), (4, 4))
    kit(corner="corner")
    bpy.context.scene.dicey.cell_shape = shape
    for _ in range(5):
        cells = np.pad(cells, random.integers(2, size=(2, 2)) * 2, constant_values="#")[
            : random.integers(4, 8), : random.integers(4, 8)
        ]
        cells[tuple(random.integers(4, size=2))] = random.choice(list("#.E"))
        api.build_map(text := "\n".join(map("".join, cells)))
    revised, count, shifted = (
        shape_of_level(),
        len(bpy.context.scene.objects),
        bpy.data.collections["Map"]["_dt_map_build"],
    )
    kit(corner="corner")
    bpy.context.scene.dicey.cell_shape = shape
    api.build_map(text)
    if bpy.data.collections["Map"]["_dt_map_build"].split("], [[")[0][-1] == shifted.split("], [[")[0][-1]:
        assert (shape_of_level(), len(bpy.context.scene.objects)) == (revised, count)
    else:
        assert [each[:2] for each in shape_of_level() if each[1] != "wall"] == [
            each[:2] for each in revised if each[1] != "wall"
        ]


@pytest.mark.parametrize("shape", ["POINTY", "FLAT"])
def test_hexagons_fill_the_plane_and_the_grid_is_theirs(shape):
    bpy.context.scene.dicey.cell_shape = shape
    api.build_map("\n".join(["....."] * 4))
    depsgraph, tiles = bpy.context.evaluated_depsgraph_get(), api.tagged("floor")
    for point in np.random.default_rng(0).uniform(-2, 2, (40, 2)):
        owner = bpy.context.scene.ray_cast(depsgraph, (*point, 1), (0, 0, -1))[4]
        assert np.allclose(owner.location[:2], bpy.context.scene.dicey.grid.snapped(point), atol=1e-5)
    assert sum(face.area for tile in tiles for face in tile.data.polygons) == pytest.approx(
        20 * 2 * math.sqrt(3)
    )
