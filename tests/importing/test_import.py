import base64
import json
import struct

import bpy
import pytest

from dicey_maker import api
from tests.support import compare, make
from tests.support.make import obj
from tests.support.state import act, refused

TRIANGLE = {
    "buffers": [
        {
            "byteLength": 36,
            "uri": "data:application/octet-stream;base64,"
            + base64.b64encode(struct.pack("9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)).decode(),
        }
    ],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
}
POINTS = [{"u": 0, "v": 0}, {"u": 1, "v": 0, "scale": 2}, {"u": 0.5, "v": 1, "depth": 3}]


@pytest.fixture
def file(tmp_path):
    def write(nodes, generator="Other", roots=None, **more):
        scenes = [{"nodes": list(range(len(nodes))) if roots is None else roots}]
        document = {
            "asset": {"version": "2.0", "generator": generator},
            "scene": 0,
            "scenes": scenes,
            "nodes": nodes,
        }
        (path := tmp_path / "in.gltf").write_text(json.dumps(document | more))
        return path

    return write


@pytest.mark.parametrize("target", ["GLTF", "SMALL_WORLD"])
def test_four_round_trips_keep_everything_and_do_not_grow_the_file(target, tmp_path, export):
    crate = make.lock(
        make.cube(
            "Crate",
            (1, 2, 3),
            make.textured(make.png(tmp_path / "a.png")),
            dt_tags="a,b",
            dt_kind="die",
            dt_prefab="crate",
        )
    )
    crate["stats"], crate["open"] = {"hp": 3, "speed": 1.5}, True
    api.behavior_add([crate], "rotator")
    make.cube("Sheared", parent=make.thing("Stretched", scale=(3, 1, 1)), rotation_euler=(0, 0, 1))
    obj("Sheared").matrix_parent_inverse = [(0.5, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.object.shade_smooth()
    spot = make.light("Spot", "SPOT", rotation_euler=(1, 0, 0.5)).data
    spot.use_custom_distance, spot.cutoff_distance, spot.energy, spot.spot_blend = True, 9, 123, 0
    make.thing("Twin", spot), make.light("Sun", "SUN"), api.add("AMBIENT"), api.add("SEAT")
    api.add_zone(api.add("STAGE", (0, 3, 0)), [(0.1, 0.9), (0.9, 0.9), (0.5, 0.25)]).location.x = 0.5
    rounds = [export("0.glb", target=target)]
    for number in range(1, 5):
        make.new_file()
        assert api.import_scene(rounds[-1].path).notes == ()
        rounds.append(export(f"{number}.glb", target=target))
    first, last = rounds[0], rounds[-1]
    compare.assert_same_triangles(first.triangles(), last.triangles())
    assert first.names == last.names
    for name in first.names:
        assert [first.node(name).get(key) for key in ("extras", "extensions")] == [
            last.node(name).get(key) for key in ("extras", "extensions")
        ]
    assert [light | {"name": ""} for light in first.lights] == [light | {"name": ""} for light in last.lights]
    assert len(last.buffer) <= len(first.buffer)
    assert len(last.data) <= len(rounds[1].data) + 16 <= len(first.data) + 64


@pytest.mark.parametrize("ours", [True, False])
def test_both_importers_bring_back_tags_locks_and_extensions(ours, file):
    extras = {"dt_tags": ["a", "b"], "dt_locked": True, "hp": 3}
    zone = {"SWM_stage_zone": {"points": POINTS, "useScaleGradient": True}}
    path = file(
        [
            {"name": "A", "extras": extras, "extensions": {"SWM_prefab_instance": {"source": "crate"}}},
            {"name": "Z", "extensions": zone},
        ]
    )
    if ours:
        act("import_scene", filepath=str(path))
        assert sorted(bpy.data.collections["in"].objects.keys()) == ["A", "Z", "Z Stage"]
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
    assert dict(obj("A").items()) == {"dt_tags": "a, b", "hp": 3, "dt_prefab": "crate"}
    assert (all(obj("A").lock_scale), obj("Z").type) == (True, "CURVE")


def test_fields_of_a_zone_that_we_do_not_know_survive(file, export):
    api.import_scene(
        file(
            [
                {
                    "name": "Z",
                    "extensions": {"SWM_stage_zone": {"points": POINTS, "scaleGradient": {"near": None}}},
                }
            ]
        )
    )
    expected = {
        "displayName": "Z",
        "scaleGradient": {"near": None},
        "points": [{"scale": 1} | point for point in POINTS],
    }
    assert export().node("Z")["extensions"] == {"SW_stage_zone": expected}


@pytest.mark.parametrize(
    ("unsound", "words"),
    [
        ({"extras": {"dt_tags": ["dt:internal"]}}, '"dt:internal"'),
        ({"extras": {"dt_tags": [1, {}]}}, "Invalid tags"),
        ({"extras": {"dt_kind": 5}}, "is no kind"),
        ({"extras": {"dt_locked": "yes"}}, "neither true nor false"),
        ({"extras": {"dt_behaviors": [{"type": "rotator", "speed": "fast"}]}}, "finite vector"),
        ({"extras": {"dt_behaviors": 3}}, "not a list"),
        ({"extras": {"dt_stage": {"width": 0, "height": 1}}}, "above 0"),
        ({"extras": {"dt_seat": []}}, "dt_seat needs"),
        ({"mesh": 7}, "not in the file"),
        ({"extras": "text"}, "not a JSON object"),
        ({"extensions": {"SW_prefab_instance": {"source": "../../x"}}}, "a file name cannot hold"),
        ({"extensions": {"SW_prefab_instance": {"source": 4}}}, "not text"),
        ({"extensions": {"SW_prefab_instance": "crate"}}, "not a JSON object"),
        ({"extensions": {"SW_stage_zone": {"points": POINTS[:2]}}}, "at least 3 points"),
        ({"extensions": {"SW_stage_zone": {"points": [*POINTS, {"u": 1e39, "v": 0}]}}}, "needs numbers"),
        ({"extensions": {"SW_stage_zone": {"points": "none"}}}, "not a list"),
        ({"extensions": {"SWM_lights_ambient": {"color": "red"}}}, "three numbers"),
    ],
)
def test_unsound_data_is_named_and_left_out_and_the_rest_comes_in(unsound, words, file):
    report = api.import_scene(
        file(
            [{"name": "Bad"} | unsound, {"name": "Good", "mesh": 0, "extras": {"dt_tags": ["fine"]}}],
            **TRIANGLE,
        )
    )
    assert len(report.notes) == 1
    assert report.notes[0].startswith('"Bad"')
    assert words in report.notes[0]
    assert (list(obj("Bad").keys()), api.tags(obj("Bad"))) == ([], ["dt:object", "dt:kind:custom"])
    assert (api.author_tags(obj("Good")), len(obj("Good").data.polygons), len(bpy.data.objects)) == (
        ["fine"],
        1,
        2,
    )


def test_a_damaged_file_leaves_no_half_built_scene(file, export, tmp_path):
    make.cube()
    make.select("Cube")
    whole = export()
    whole.path.write_bytes(whole.data[:-20])
    refused("import_scene", "cut off", filepath=str(whole.path))
    refused(
        "import_scene",
        "is damaged",
        filepath=str(file([{"name": "Fine", "mesh": 0}, {"children": [7]}], **TRIANGLE)),
    )
    refused(
        "import_scene",
        "is damaged",
        filepath=str(file([{"mesh": 0}], **TRIANGLE | {"buffers": [{"byteLength": 36, "uri": "gone.bin"}]})),
    )
    refused("import_scene", "Cannot read", filepath=str(tmp_path / "absent.glb"))


def test_a_file_cannot_change_the_scenes_settings(file):
    bpy.context.scene["level"] = "mine"
    extras = {"dicey": {"live_export": 1, "project_dir": "/etc"}, "level": "theirs", "new": 1}
    api.import_scene(file([{"name": "A"}], scenes=[{"nodes": [0], "extras": extras}]))
    assert (bpy.context.scene.dicey.project_dir, bpy.context.scene["level"], bpy.context.scene["new"]) == (
        "",
        "mine",
        1,
    )


@pytest.mark.parametrize("generation", ["small-world-maker", "small-world-machine-maker"])
def test_files_that_maker_wrote(generation, file, export):
    spot = {
        "type": "spot",
        "intensity": 2,
        "range": 0,
        "spot": {"innerConeAngle": 0.5, "outerConeAngle": 0.5},
    }
    nodes = [
        {"name": "Crate", "children": [1], "extensions": {"SW_prefab_instance": {"source": "crate"}}},
        {"name": "Crate_mesh", "mesh": 0},
        {"name": "MakerHighlight0", "children": [3]},
        {"name": "Arrow", "mesh": 0},
        {"name": "Lamp", "children": [], "extensions": {"KHR_lights_punctual": {"light": 0}}},
    ]
    more = {
        "extensions": {"KHR_lights_punctual": {"lights": [spot]}},
        "extensionsUsed": ["KHR_lights_punctual"],
    }
    report = api.import_scene(file(nodes, generation, [0, 2, 4], **TRIANGLE, **more))
    is_first = generation == "small-world-maker"
    assert sorted(bpy.data.objects.keys()) == (
        ["Crate", "Lamp"] if is_first else ["Arrow", "Crate", "Lamp", "MakerHighlight0"]
    )
    assert (obj("Crate")["dt_prefab"], len(obj("Crate").data.polygons)) == ("crate", 0 if is_first else 1)
    assert ["without its triangles" in note for note in report.notes] == [True] * is_first
    (light,) = export(target="SMALL_WORLD").lights
    assert (light["intensity"], "range" in light) == (2, False)


def test_an_empty_file_of_makers(file):
    assert api.import_scene(file([], "small-world-maker")).objects == []


def test_sound_tags_and_extras_come_in_beside_those_that_blender_cannot_hold(file, export):
    extras = {"dt_tags": ["loot", 7], "id": 2**40, "mixed": [1, "a"], "k" * 70: 1, "deep": {"list": [1.5, 2]}}
    notes = api.import_scene(file([{"name": "A", "extras": extras}])).notes
    assert ['"7"' in notes[0], '"mixed", "kkk' in notes[1], len(notes)] == [True, True, 2]
    written = export().node("A")["extras"]
    assert (written["dt_tags"], written["id"], written["deep"]) == (["loot"], 2**40, extras["deep"])


def test_a_zone_in_place_of_a_mesh_says_so(file):
    zone = {"name": "Z", "mesh": 0, "extensions": {"SW_stage_zone": {"points": POINTS}}}
    assert api.import_scene(file([zone], **TRIANGLE)).notes == (
        '"Z": Its mesh is left out, since it is a SW_stage_zone.',
    )


def test_an_animated_zone_and_a_rig_come_back_and_do_not_grow(export):
    make.keyed(api.add_zone(api.add("STAGE"), [(0.1, 0.1), (0.9, 0.1), (0.5, 0.9)]))
    make.character()
    rounds = [export("0.glb")]
    for number in range(1, 4):
        make.new_file()
        api.import_scene(rounds[-1].path)
        rounds.append(export(f"{number}.glb"))
    assert {len(each["animations"]) for each in rounds} == {2}
    assert len(rounds[-1].data) <= len(rounds[0].data) + 16


def test_joints_that_form_a_cycle_are_refused(file):
    path = file([{"children": [1]}, {"children": [2]}, {"children": [1]}], skins=[{"joints": [1, 2]}])
    with pytest.raises(api.Refusal, match="form a cycle"):
        api.import_scene(path)
    assert not bpy.data.objects


def test_an_image_from_outside_the_files_folder_is_read_and_named(tmp_path, export):
    make.cube(material=make.textured(make.png(tmp_path / "wood.png")))
    path = export("models/crate.gltf").path
    document = json.loads(path.read_text())
    document["images"][0]["uri"] = "../wood.png"
    path.write_text(json.dumps(document))
    make.new_file()
    (note,) = api.import_scene(path).notes
    assert ("wood.png" in note, "outside" in note, bpy.data.images[0].size[:]) == (True, True, (4, 4))
