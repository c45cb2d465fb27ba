import base64
import io
import json

import bpy
import numpy as np
import pytest
from PIL import Image

from dicey_maker import api
from dicey_maker.ui import prefab_palette
from tests.support import make, node
from tests.support.gltf_file import Gltf
from tests.support.make import obj, place
from tests.support.state import act, refused, snapshot


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "mon jeu é").mkdir()
    bpy.context.scene.dicey.project_dir = str(folder)
    return folder


def another_file(project):
    make.new_file()
    bpy.context.scene.dicey.project_dir = str(project)


def save_chest(project, name="chest"):
    chest = make.cube("Chest", (5, 5, 3), make.textured(make.png(project / "wood.png")), dt_tags="loot")
    chest.modifiers.new("Bevel", "BEVEL")
    make.cube("Lid", (0, 0, 1), parent=chest, dt_prefab="lid")
    api.prefab_save([chest], name)


def counts():
    return [
        len(getattr(bpy.data, kind)) for kind in ("meshes", "materials", "images", "libraries", "collections")
    ]


def test_saving_writes_three_files_and_leaves_the_scene_alone(project):
    make.cube(
        "Red", (4, 0, 2), make.material(Base_Color=(1, 0, 0, 1)), parent=make.thing("Shelf", at=(0, 3, 0))
    )
    make.cube("Also", (6, 3, 2), obj("Red").active_material)
    make.cube("Unrelated", (5, 3, 2), make.material(Base_Color=(0, 1, 0, 1)), scale=(9, 9, 9))
    make.select("Red", "Also")
    before = snapshot()
    bpy.ops.dicey.prefab_save(name="宝箱 é")
    assert snapshot() == before
    node.assert_valid(path := project / "prefabs" / "宝箱 é.gltf")
    gltf = Gltf(path)
    assert (gltf.names, gltf["scenes"][0]["nodes"]) == (["Also", "Red", "宝箱 é"], [gltf.index("宝箱 é")])
    assert np.allclose(
        [gltf.triangles().min(axis=(0, 1)), gltf.triangles().max(axis=(0, 1))],
        [(-1.5, -0.5, 0), (1.5, 0.5, 1)],
    )
    url = json.loads(path.with_suffix(".thumb.json").read_text())["dataUrl"]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/png;base64,")))))
    red, green, _, _ = pixels[pixels[..., 3] == 255].mean(axis=0)
    assert (pixels.shape, pixels[0, 0, 3], red > 3 * green) == ((128, 128, 4), 0, True)
    with bpy.data.libraries.load(str(path.with_suffix(".blend")), assets_only=True) as (assets, _):
        assert (assets.collections, assets.objects) == (["宝箱 é"], [])
    assert str(path.parent) in [library.path for library in bpy.context.preferences.filepaths.asset_libraries]


def test_a_prefab_keeps_all_in_another_file_and_a_hundred_share_their_data(project, export):
    save_chest(project)
    (project / "wood.png").unlink()
    another_file(project)
    act("prefab_place", name="chest")
    chest = obj("Chest")
    assert (make.selected(), place("Chest"), len(chest.data.polygons), chest.modifiers[0].type) == (
        ["Chest"],
        (0, 0, 0.5),
        6,
        "BEVEL",
    )
    assert (api.author_tags(chest), chest["dt_prefab"], obj("Lid")["dt_prefab"]) == (["loot"], "chest", "lid")
    for number in range(99):
        api.prefab_place("chest", (number, 2, 0))
    assert (counts(), len(bpy.data.objects)) == ([2, 1, 1, 0, 0], 200)
    assert bpy.data.images[0].filepath == "wood.png"
    gltf = export()
    assert (gltf.node("Chest")["extensions"], len(gltf["images"])) == (
        {"SW_prefab_instance": {"source": "chest"}},
        1,
    )
    act("prefab_select", name="chest")
    assert len(make.selected()) == 100


@pytest.mark.parametrize("blend", ["absent", "outdated", "broken"])
def test_without_a_matching_blend_the_gltf_is_placed(blend, project):
    save_chest(project)
    path = project / "prefabs" / "chest.blend"
    if blend == "outdated":
        path.with_suffix(".gltf").write_text(path.with_suffix(".gltf").read_text() + "\n")
    else:
        path.unlink() if blend == "absent" else path.write_text("broken")
    another_file(project)
    roots = [api.prefab_place("chest") for _ in range(3)]
    assert ([root["dt_prefab"] for root in roots], len(roots[0].modifiers), counts()) == (
        ["chest"] * 3,
        0,
        [2, 1, 1, 0, 0],
    )


def test_one_broken_prefab_or_thumbnail_hides_no_other(project):
    save_chest(project)
    (project / "prefabs" / "broken.gltf").write_text("{")
    (project / "prefabs" / "broken.thumb.json").write_text("[]")
    prefab_palette.refresh()
    assert (prefab_palette.names(project), prefab_palette.icon(project, "broken")) == (["broken", "chest"], 0)
    refused("prefab_place", "cut off", name="broken")
    act("prefab_place", name="chest")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("../x", "cannot hold"),
        ("CON", "device name"),
        ("a/b", "cannot hold"),
        ("", "empty"),
        ("CHEST", "only in case"),
    ],
)
def test_unsafe_names_are_refused(name, words, project):
    (project / "prefabs").mkdir()
    for taken in ("chest", "other"):
        (project / "prefabs" / f"{taken}.gltf").write_text("{}")
    make.cube()
    make.select("Cube")
    refused("prefab_save", words, name=name)
    refused("prefab_rename", words, name="other", new_name=name)
    assert len(list(project.parent.rglob("*.gltf"))) == 2


def test_update_keeps_transforms_parents_and_added_tags(project):
    save_chest(project)
    bpy.data.batch_remove(bpy.data.objects)
    first, second = api.prefab_place("chest", (3, 0, 0)), api.prefab_place("chest")
    api.parent_to_primary([first], make.thing("Cart", at=(0, 4, 0)))
    first.scale, first["hp"], first.name = (2, 2, 2), 9, "Special"
    api.tag_add([first, obj("Lid")], "locked")
    api.parent_to_primary([make.cube("Key", (3, 0, 5))], obj("Lid"))
    obj("Key").constraints.new("TRACK_TO").target = first
    api.tag_remove([second], "loot"), api.tag_add([second], "treasure")
    make.cube("Handle", parent=second)
    api.prefab_save([second], "chest")
    bpy.data.objects.remove(obj("Handle"))
    act("prefab_update", name="chest")
    special = obj("Special")
    assert (place("Special"), special.scale.x, special.parent.name, special["hp"]) == (
        (3, 0, 0.5),
        2,
        "Cart",
        9,
    )
    assert (api.author_tags(special), api.author_tags(obj("Lid"))) == (["treasure", "locked"], ["locked"])
    assert (len(special.children), obj("Key").parent.name, place("Key")) == (2, "Lid", (3, 0, 5))
    assert (obj("Key").constraints[0].target, len(bpy.context.scene.dicey_trash)) == (special, 4)


def test_rename_and_delete(project):
    save_chest(project)
    api.prefab_place("chest")
    act("prefab_rename", name="chest", new_name="Chest")
    assert (api.prefabs(), len(api.prefab_instances("Chest")), len(api.prefab_place("Chest").modifiers)) == (
        ["Chest"],
        1,
        1,
    )
    bpy.ops.dicey.prefab_delete(name="Chest")
    assert (api.prefabs(), len(list(project.glob("prefabs/.deleted/*/*")))) == ([], 3)
    refused("prefab_place", 'no prefab named "Chest"', name="Chest")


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
    colours = {
        each["name"]: each["pbrMetallicRoughness"]["baseColorFactor"][0] for each in export()["materials"]
    }
    assert (colours["wall"], colours["enemy"]) == (pytest.approx(0.089, abs=1e-3), 1)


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
