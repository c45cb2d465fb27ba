"""Add Kit, and the anchors of prefabs."""

import json
import shutil
from pathlib import Path

import bpy
import pytest

from dicey_maker import api
from dicey_maker.library.prefabs import catalog, outlines
from dicey_maker.scene.storage.project import PrefabFiles
from tests.support import corpus, make, node
from tests.support.make import place
from tests.support.prefabs import another_file
from tests.support.snapshots import snapshot


@pytest.fixture
def kit(tmp_path, project):
    folder, paint = tmp_path / "My: Kit é", make.textured(make.png(tmp_path / "atlas.png"))
    for path, height in (
        ("floors/tile.gltf.glb", -0.45),
        ("red/banner.glb", 2),
        ("blue/banner.gltf", 3),
        ("crate.glb", 0.5),
    ):
        piece = make.cube("Piece", material=paint, dt_tags="kit")
        for vertex in piece.data.vertices:
            vertex.co.z += height
        api.select([piece])
        api.export(folder / path, scope="SELECTION", separate_files=True)
    bpy.ops.wm.obj_export(filepath=str(folder / "crate.obj"), export_selected_objects=True)
    shutil.copy(folder / "crate.obj", folder / "box.OBJ")
    another_file(project)
    return folder


def test_a_kit_becomes_prefabs_with_one_texture_and_the_scene_stays(kit, project, export):
    (kit / "broken.glb").write_bytes((kit / "crate.glb").read_bytes()[:200])
    before, report = snapshot(), api.add_kit(kit)
    assert snapshot() == before and not bpy.data.collections
    assert api.prefabs() == ["blue banner", "box", "crate", "red banner", "tile"]
    assert (
        report.summary == "Added 5 prefabs, 1 failed"
        and "broken.glb" in report.notes[0]
        and "cut off" in report.notes[0]
    )
    texture = (kit.parent / "atlas.png").read_bytes()
    assert [
        path.parent.name for path in project.rglob("*") if path.is_file() and texture in path.read_bytes()
    ] == ["textures"]
    assert not any(
        str(kit.parent).encode() in path.read_bytes() for path in project.rglob("*.*") if path.is_file()
    )
    node.assert_valid(project / "prefabs/tile.gltf")
    catalogs = [
        line.split(":")[1]
        for line in (project / "prefabs/blender_assets.cats.txt").read_text().splitlines()[1:]
    ]
    assert sorted(catalogs) == ["My  Kit é", *(f"My  Kit é/{name}" for name in ("blue", "floors", "red"))]

    tile, banner = api.prefab_place("tile"), api.prefab_place("red banner", (4, 0, 0))
    assert (place(tile.name), place(banner.name), api.author_tags(tile)) == ((0, 0, 0), (4, 0, 0), ["kit"])
    shutil.rmtree(project / "prefabs/textures")
    assert (len(bpy.data.images), len(bpy.data.materials), tuple(export().pixels(0)[0, 0, :3])) == (
        1,
        1,
        (200, 30, 30),
    )


def test_adding_it_again_updates_what_changed_and_keeps_the_artists_work(kit, project):
    api.add_kit(kit)
    api.prefab_rename("tile", "slab")
    crate = api.prefab_place("crate", (0, 0, 5))
    api.tag_add([crate], "mine"), api.prefab_save([crate], "crate")
    api.prefab_save([make.cube()], "new")
    for name in ("crate.glb", "floors/tile.gltf.glb", "new.glb"):
        shutil.copy(kit / "red/banner.glb", kit / name)
    make.png(next((kit / "blue").rglob("*.png")), (0, 0, 200))
    report = api.add_kit(kit)
    assert (report.added, report.updated) == (["My_ Kit é new"], ["blue banner", "slab"])
    assert report.notes == ["crate: You have saved over it, so it stays as it is."]
    assert place(api.prefab_place("crate").name) == (0, 0, 0)
    assert api.add_kit(kit).summary == "Added 0 prefabs, 6 unchanged"


def test_a_folder_without_models_is_refused(project, tmp_path):
    for folder, cause in ((project, "has no models"), (tmp_path / "absent", "is no folder")):
        with pytest.raises(api.Refusal, match=cause):
            api.add_kit(folder)


@pytest.mark.parametrize(
    ("height", "anchor", "wanted"), [(0, "AUTO", 0), (3, "AUTO", 0.5), (0, "BOTTOM", 0.5), (3, "ORIGIN", 0)]
)
def test_every_way_of_placing_uses_the_anchor(height, anchor, wanted, project):
    api.prefab_save([make.cube("Block", (1, 2, height))], "block", anchor=anchor)
    another_file(project)
    (
        api.prefab_place("block"),
        bpy.ops.dicey.prefab_place(name="block"),
        api.build_map("#.b", prefabs=dict.fromkeys("#.b", "block")),
    )
    assert {place(root.name)[2] for root in api.prefab_instances("block")} == {wanted}
    assert outlines.of(PrefabFiles(project, "block"), 1).spans[2].tolist() == [wanted - 0.5, wanted + 0.5]


def asset_in(path):
    with bpy.data.libraries.load(str(path), assets_only=True) as (available, wanted):
        wanted.collections = available.collections[:]
    (collection,) = wanted.collections
    return collection


def test_what_comes_from_the_asset_browser_has_a_picture_and_is_an_instance(kit, project):
    api.add_kit(kit), api.prefab_rename("tile", "slab")
    bpy.context.scene.collection.children.link(collection := asset_in(project / "prefabs/blend/slab.blend"))
    assert (collection.name, collection.asset_data.catalog_id) == (
        "slab",
        catalog.catalog_id(f"{kit.name}/floors"),
    )
    assert any(collection.preview.image_pixels) and len(api.prefab_instances("slab")) == 1
    assert bpy.data.images[0].size[:] == (4, 4)


def test_prefabs_of_the_first_release_keep_their_places_and_get_pictures(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/version-1", tmp_path / "old")
    bpy.context.scene.dicey.project_dir = str(folder)
    bpy.ops.dicey.prefab_assets()
    assert any(asset_in(folder / "prefabs/blend/chest.blend").preview.image_pixels)
    chest = api.prefab_place("chest")
    assert (place(chest.name)[2], chest.modifiers[0].type) == (0.5, "SOLIDIFY")
    api.build_map(".", prefabs={".": "chest"})
    assert place(api.tagged("floor")[0].name)[2] == -1.5


@pytest.mark.corpus
@pytest.mark.skipif(not corpus.unpacked("kaykit-dungeon"), reason=corpus.ABSENT)
def test_the_dungeon_kit(project, export):
    report = api.add_kit(corpus.files("kaykit-dungeon", "*.glb")[0].parent)
    assert (len(report.added), report.notes, len(list((project / "prefabs/textures").iterdir()))) == (
        203,
        [],
        1,
    )
    assert "images" in json.loads((project / "prefabs/wall.gltf").read_bytes())
    for name in api.prefabs()[::20]:
        api.prefab_place(name)
    assert (len(export()["images"]), len(bpy.data.materials)) == (1, 1)
