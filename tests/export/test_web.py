"""The Web target draws what the plain file does, in few calls, and still knows each object."""

import json

import bpy
import numpy as np
import pytest
from PIL import Image

from dicey_maker import api
from dicey_maker.export.cache import memory
from dicey_maker.gltf import meshopt
from tests.support import characters, compare, make, node, random_scene
from tests.support.gltf_file import Gltf

ERROR = 4e-3


def by_name(gltf):
    return {name: (extras, world) for name, extras, world in gltf.objects() if extras.get("dt_tags")}


def assert_same_objects(ours, plain):
    ours, plain = by_name(ours), by_name(plain)
    assert ours.keys() == plain.keys()
    for name, (extras, world) in plain.items():
        assert {k: v for k, v in ours[name][0].items() if k != "dt_prefab"} == extras
        assert np.allclose(ours[name][1], world, atol=ERROR)


def assert_same_surface(ours, plain, nodes=(None, None), error=ERROR):
    """With the normals, which weigh a twentieth."""
    a, b = (
        np.concatenate(
            [np.concatenate([v["POSITION"], v["NORMAL"] / 20], axis=2) for _, _, v in each.corners(own)]
        )
        for each, own in zip((ours, plain), nodes)
    )
    compare.assert_same_triangles(a, b, error)


def parents():
    return {obj.name: obj.parent and obj.parent.name for obj in bpy.context.scene.objects}


@pytest.mark.parametrize("seed", range(12))
def test_random_scenes_keep_their_look_and_come_back_whole(seed, export):
    random = np.random.default_rng(seed)
    objects = random_scene.grow(random, 30)
    for obj in objects:
        obj.lock_location = (False,) * 3
        luck = random.random(6)
        if luck[0] < 0.5:
            api.tag_add([obj], f"tag-{random.integers(3)}")
        if luck[1] < 0.06:
            api.behavior_add([obj], "rotator")
        if luck[2] < 0.06:
            make.keyed(obj)
        if luck[3] < 0.06:
            obj["aim"] = objects[random.integers(len(objects))]
        if luck[4] < 0.3 and obj.data:
            api.set_physics([obj], "STATIC", random.choice(["BOX", "MESH"]))
        if luck[5] < 0.2:
            obj["dt_prefab"] = "crate"
    plain, web = (
        export("plain.glb"),
        export(("web.glb", "web.gltf")[seed % 2], target="WEB", separate_files=seed % 4 == 1),
    )
    assert web.draw_calls <= plain.draw_calls
    assert_same_objects(web, plain)
    assert_same_surface(web, plain, [each.posed(each["animations"], 0.3) for each in (web, plain)])

    again = []
    for each in (web, plain):
        make.new_file()
        api.import_scene(each.path)
        sources = {
            obj.name: (obj.get("dt_prefab"), obj.get("dt_physics"))
            for obj in bpy.data.objects
            if obj.name[0] == "O" and " " not in obj.name
        }
        again.append(
            (
                export(f"again {each.path.stem}.glb"),
                sources,
                {k: v and v.split(".")[0] for k, v in parents().items() if k in sources},
            )
        )
    assert again[0][1:] == again[1][1:]
    assert_same_objects(again[0][0], again[1][0])
    # Older Blenders round imported normals once more, and a stretched object makes more of that.
    assert_same_surface(again[0][0], again[1][0], error=ERROR * (2 if bpy.app.version < (5, 0) else 1))


def level(count=40):
    mesh = make.cube_mesh()
    return [make.thing(f"Wall.{n:03}", mesh, (n * 3, 0, 0), dt_tags="wall") for n in range(count)]


def test_what_stays_a_node(export):
    walls = level()
    (
        make.keyed(walls[0]),
        api.behavior_add(walls[1:2], "lever", door=walls[2]),
        api.set_physics(walls[3:4], "DYNAMIC"),
    )
    walls[4]["dt_prefab"], walls[4]["hit_points"], walls[5].scale.x = "wall", 3, -1
    walls[6].scale.z, walls[7].parent = -2, walls[8]
    web = export(target="WEB")
    plain_nodes = [each["name"] for each in web["nodes"] if "dt_instances" not in each.get("extras", ())]
    assert sorted(plain_nodes) == [
        "Wall.000",
        "Wall.001",
        "Wall.002",
        "Wall.003",
        "Wall.003 Mesh",
        "Wall.003 Shape",
        "Wall.008",
    ]
    assert web.draw_calls == 6
    assert by_name(web)["Wall.004"][0] == {"dt_tags": ["wall"], "hit_points": 3, "dt_prefab": "wall"}
    assert all(np.linalg.det(own) > 0 for each in web["nodes"] for own in web.instances(each))
    assert web["extensionsRequired"] == [
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "KHR_mesh_quantization",
    ]


def test_a_scatter_is_one_call_and_glass_is_sorted(export):
    make.scatter(make.cube("Ground"), make.ball(), 50)
    glass = make.cube("Pane", (0, 5, 0), make.material("Glass", Alpha=0.5))
    make.thing("Other Pane", glass.data, (0, 6, 0))
    web = export(target="WEB")
    assert_same_surface(web, export("plain.glb"))
    assert web.draw_calls == 3 and "mesh" in web.node("Pane")


def test_only_what_carries_no_data_is_merged(export):
    wood, stone, house = (
        make.material("Wood"),
        make.material("Stone", Roughness=1),
        make.thing("House", dt_tags="house"),
    )
    for number, (paint, more) in enumerate(
        [
            (wood, {}),
            (wood, {"scale": (-1, 2, 1)}),
            (stone, {}),
            (stone, {"dt_tags": "rock"}),
            *[(wood, {"parent": house})] * 2,
        ]
    ):
        make.cube(f"Part {number}", (number * 4, 0, 0), paint, **more).data.vertices[0].co.z -= number / 7
    web = export(target="WEB")
    merged = {
        web.parents.get(at): each["extras"]["dt_merged"]["names"]
        for at, each in enumerate(web["nodes"])
        if each["name"] == "Merged"
    }
    assert merged == {None: ["Part 0", "Part 1"], web.index("House"): ["Part 4", "Part 5"]}
    assert_same_surface(web, export("plain.glb"))


def test_a_character_and_keyed_values_play_as_in_the_plain_file(export, tmp_path):
    level(5), make.character()
    paint = make.textured(make.pattern(tmp_path / "paint.png").filepath)
    rough = make.shader(paint).inputs["Roughness"]
    for frame, value in ((1, 0.1), (20, 0.9)):
        rough.default_value = value
        rough.keyframe_insert("default_value", frame=frame)
    make.ball(material=paint)
    web, plain = export(target="WEB"), export("plain.glb")
    for time in (0, 0.21, 0.5):
        assert_same_surface(web, plain, [each.posed(each["animations"], time) for each in (web, plain)])
        ((pointer, value),) = web.pointed(time).items()
        assert value == pytest.approx(*plain.pointed(time).values(), abs=1e-4)
    assert (
        len(web["materials"]) == len(plain["materials"])
        and web["materials"][int(pointer.split("/")[2])]["name"] == paint.name
    )


def test_three_plays_a_compressed_character(export):
    characters.plain()
    for action in bpy.data.actions[1:]:
        bpy.data.actions.remove(action)
    web, plain = export(target="WEB"), export("plain.glb")
    assert len(web.data) < len(plain.data) / 2
    compare.assert_same_triangles(
        *(np.reshape(node.play_in_three(each.path, 0.4), (-1, 3, 3)) for each in (web, plain)), 2e-3
    )


def test_a_move_encodes_only_its_own_batch(export, monkeypatch):
    walls, ball = level(), make.ball()
    for number in range(3):
        make.thing(f"Ball {number}", ball.data, (0, 3 + number, 0))
    export(target="WEB")
    sizes, encode = [], meshopt.encode_attributes
    monkeypatch.setattr(meshopt, "encode_attributes", lambda rows: sizes.append(len(rows)) or encode(rows))
    walls[7].location.y += 1
    warm = export(target="WEB")
    assert sizes == [len(walls)]
    memory.shared.clear()
    assert export(target="WEB").data == warm.data


def photo(path, seed=0, channels=3):
    random = np.random.default_rng(seed)
    coarse = Image.fromarray(random.integers(256, size=(8, 8, channels), dtype=np.uint8))
    pixels = np.asarray(coarse.resize((256, 256), Image.BICUBIC)) + random.normal(size=(256, 256, 1)) * 2
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path)
    return path


def test_textures_are_webp_as_good_as_their_slots_need(export, tmp_path):
    for name, interpolation in (("Photo", "Linear"), ("Pixels", "Closest")):
        paint = make.textured(photo(tmp_path / f"{name}.png", len(name)), name)
        next(each for each in paint.node_tree.nodes if each.type == "TEX_IMAGE").interpolation = interpolation
        make.ball(name, material=paint)
    noise = np.random.default_rng(0).integers(256, size=(64, 64, 4), dtype=np.uint8)
    noise[:32, :, 3] = 0
    Image.fromarray(noise).save(tmp_path / "noise.png")
    make.ball("Packed", material=(paint := make.textured(tmp_path / "noise.png", "Packed")))
    bpy.data.images["noise.png"].alpha_mode = "CHANNEL_PACKED"
    before = [(image.filepath, image.size[:], image.is_dirty) for image in bpy.data.images]
    web, plain = export(target="WEB"), export("plain.glb")
    assert {image["mimeType"] for image in web["images"]} == {"image/webp"} and "EXT_texture_webp" in web[
        "extensionsRequired"
    ]

    def colors(gltf):
        return {
            each["name"]: gltf.pixels(each["pbrMetallicRoughness"]["baseColorTexture"]["index"])[..., :3]
            * 1.0
            for each in gltf["materials"]
        }

    errors = {name: np.sqrt(np.square(own - colors(plain)[name]).mean()) for name, own in colors(web).items()}
    assert errors["Pixels"] == errors["Packed"] == 0 < errors["Photo"] < 6
    assert export("small.glb", target="WEB", max_texture=32).pixels(0).shape[0] == 32
    assert before == [(image.filepath, image.size[:], image.is_dirty) for image in bpy.data.images]
    make.new_file()
    api.import_scene(web.path)
    assert sorted(image.size[0] for image in bpy.data.images) == [64, 256, 256]


@pytest.mark.parametrize(
    ("options", "is_lean"),
    [
        ({}, False),
        ({"unused_data": "DROP"}, True),
        ({"target": "WEB"}, True),
        ({"target": "WEB", "unused_data": "KEEP"}, False),
    ],
)
def test_unused_data(options, is_lean, export, tmp_path):
    mesh = make.ball(material=make.textured(make.pattern(tmp_path / "a.png").filepath)).data
    mesh.uv_layers.new(name="Lightmap"), mesh.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT")
    extra = export(**options)["meshes"][0]["primitives"][0]["attributes"].keys() - {
        "POSITION",
        "NORMAL",
        "TEXCOORD_0",
    }
    assert extra == (set() if is_lean else {"TEXCOORD_1", "COLOR_0", "COLOR_1"})


def test_a_file_for_each_selected_piece_at_the_origin(tmp_path):
    board, pieces = make.thing("Board", at=(5, 0, 1)), level(4)
    for piece in pieces:
        piece.parent = board
    make.cube("Hat", (0, 0, 2), parent=pieces[1]), make.keyed(pieces[2])
    pieces[2].parent = None
    api.select(pieces[1:3])
    bpy.ops.dicey.export(
        filepath=str(tmp_path / "pieces.glb"), scope="SELECTION", each_root=True, at_origin=True
    )
    found = {path.stem: Gltf(path) for path in (tmp_path / "pieces").iterdir()}
    assert found.keys() == {"Wall.001", "Wall.002"} and "Hat" in found["Wall.001"].names
    for name, gltf in found.items():
        assert gltf.worlds()[gltf.index(name)][:3, 3] == pytest.approx([0, 0, 0], abs=1e-5)
    assert len(api.export(tmp_path / "walls.glb", tags="wall", each_root=True).paths) == 4
    assert [path.stem for path in api.export(tmp_path / "all.glb", scope="EACH_ROOT").paths] == [
        "Board",
        "Wall.002",
    ]


def test_check_counts_the_target_and_holds_it_to_budgets(export, tmp_path):
    level(), make.ball(material=make.textured(photo(tmp_path / "photo.png")))
    for target, calls in (("GLTF", 41), ("WEB", 2)):
        report, gltf = api.check(target=target), export(target=target)
        assert (report.draw_calls, report.file_bytes, report.triangles) == (
            calls,
            len(gltf.data),
            len(gltf.triangles()),
        )
        assert [(each.name, each.amount, each.objects) for each in report.heaviest_textures] == [
            ("photo", 349525, ("Ball",))
        ]
    bpy.context.scene.dicey.budget_draw_calls = 10
    assert [each.message for each in api.check().problems if each.code == "over-budget"] == [
        "Draw Calls: 41 is over the budget of 10. The Web target draws what shares a mesh or a material at once."
    ]
    assert not [
        each
        for each in api.check(target="WEB", budgets={"file_size": 1}).problems
        if each.code == "over-budget"
    ]
    bpy.ops.dicey.check()
    bpy.ops.dicey.check_select(among="heaviest_textures", index=0)
    assert [obj.name for obj in bpy.context.selected_objects] == ["Ball"]


def test_a_damaged_web_file_is_refused_whole(export):
    level()
    web = export("web.gltf", target="WEB")
    web.node("Cube Instances")["extras"]["dt_instances"]["names"].pop()
    web.path.write_text(json.dumps(web.json))
    make.new_file()
    with pytest.raises(api.Refusal, match="damaged"):
        api.import_scene(web.path)
    assert not bpy.data.objects
