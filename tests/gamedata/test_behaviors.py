"""Types of behavior, and references."""

import json

import bpy
import pytest

from dicey_maker import api
from dicey_maker.api import Field
from dicey_maker.scene.edits import behaviors
from dicey_maker.ui import fields
from tests.support import make
from tests.support.make import obj

FIELDS = {
    "health": Field("INTEGER", 10, 1, 99),
    "speed": Field("NUMBER", 0.8),
    "boss": Field("SWITCH"),
    "cry": Field("TEXT", "grr"),
    "aim": Field("VECTOR"),
    "tint": Field("COLOR"),
    "mood": Field("CHOICE", choices=("idle", "chase")),
    "home": Field("REFERENCE"),
}
DEFAULTS = {
    "health": 10,
    "speed": 0.8,
    "boss": False,
    "cry": "grr",
    "aim": [0] * 3,
    "tint": [1] * 3,
    "mood": "idle",
    "home": None,
}


@pytest.fixture
def schema(project):
    api.behavior_define("enemy", **FIELDS)
    return project / "behaviors.schema.json"


def lever_and_door(into=None):
    lever, door = make.cube("Lever", into=into), make.cube("Door.001", (3, 0, 0), into=into)
    api.behavior_add([lever], "lever", door=door)
    return lever, door


def door_of(lever):
    return api.behaviors(lever)[0]["door"]


@pytest.mark.parametrize(
    "saved",
    [lambda text: text.encode(), lambda text: ("\n" + text).replace("\n", "\r\n").encode("utf-8-sig")],
)
def test_a_type_gives_its_defaults_and_holds_its_ranges(saved, schema):
    schema.write_bytes(saved(schema.read_text()))
    api.behavior_add([cube := make.cube()], "enemy")
    assert api.behaviors(cube) == [{"type": "enemy", **DEFAULTS}]
    for value, wanted in (
        ({"health": 0}, "at least 1"),
        ({"health": 1.5}, "whole"),
        ({"mood": "sad"}, "one of"),
        ({"home": 3}, "an object"),
    ):
        with pytest.raises(api.Refusal, match=wanted):
            api.behavior_add([cube], "enemy", **value)


@pytest.mark.parametrize("text", ["{", "[]", '{"$defs": {"a": 3}}'])
def test_a_damaged_file_is_named_and_kept(text, schema):
    schema.write_text(text)
    with pytest.raises(api.Refusal, match=schema.name):
        api.behavior_define("other")
    assert schema.read_text() == text


def test_renaming_carries_the_values_and_keeps_the_programmers_words(schema, export):
    api.behavior_add([cube := make.cube()], "enemy", health=42, home=make.cube("Den"))
    written = json.loads(schema.read_text())
    written["$defs"]["enemy"]["properties"]["health"]["description"] = "Hit points"
    schema.write_text(json.dumps(written))
    api.behavior_rename("enemy", "hp", field="health"), api.behavior_rename("enemy", "den", field="home")
    api.behavior_rename("enemy", "foe"), api.behavior_rename("foe", "life", field="hp")
    (found,) = export().node("Cube")["extras"]["dt_behaviors"]
    assert (found["type"], found["life"], found["den"]["dt_ref"], "health" in found) == (
        "foe",
        42,
        "Den",
        False,
    )
    api.behavior_add([cube], "foe", boss=True)
    assert (api.behaviors(cube)[0]["den"], "Hit points" in schema.read_text()) == (obj("Den"), True)


def test_without_a_project_folder_those_in_use_are_offered():
    api.behavior_add([make.cube()], "trap", damage=3)
    assert behaviors.offered()["trap"].fields == {"damage": Field("NUMBER", 3)}


@pytest.mark.usefixtures("schema")
def test_the_panels_fields_set_the_selection():
    (
        api.behavior_add([a := make.cube("A")], "enemy", speed=1),
        api.behavior_add([b := make.cube("B")], "enemy"),
    )
    api.select([a, b, other := make.cube("Other")])
    bpy.context.view_layer.objects.active = a
    assert [row.name for row in fields.rows(bpy.context) if row.is_mixed] == ["speed"]
    values = bpy.context.scene.dicey_fields
    values.integer_0, values.vector_4 = 500, (1, 2, 0.8)
    found = [(each["health"], each["speed"], each["aim"]) for each in (*api.behaviors(a), *api.behaviors(b))]
    assert (found, api.behaviors(other)) == ([(99, 1, [1, 0.8, -2]), (99, 0.8, [1, 0.8, -2])], [])


def test_a_reference_survives_renaming_the_trash_and_saving(tmp_path):
    lever, door = lever_and_door()
    door.name = "Gate"
    api.delete([door])
    assert (door_of(lever), [each.code for each in api.check().findings]) == (None, ["dangling-reference"])
    make.reopen(tmp_path / "level.blend")
    api.trash_restore()
    assert door_of(obj("Lever")) == obj("Gate")


@pytest.mark.parametrize("way", ["duplicate", "paste", "prefab"])
def test_a_reference_inside_a_set_points_at_the_copy(way, project):
    pair = lever_and_door()
    if way == "prefab":
        api.prefab_save(pair, "gate")
        copies = api.prefab_place("gate").children
        (
            api.behavior_add(pair[:1], "lever", seconds=2),
            api.prefab_save(pair, "gate"),
            api.prefab_update("gate"),
        )
    else:
        api.copy(pair)
        copies = api.duplicate(pair) if way == "duplicate" else api.paste()
    door, lever = sorted(copies, key=lambda each: each.name)
    assert (door_of(lever), door_of(pair[0]), "seconds" in api.behaviors(lever)[0]) == (
        door,
        pair[1],
        way == "prefab",
    )


def test_a_reference_out_of_a_set(project):
    lever, door = lever_and_door()
    api.copy([lever]), api.prefab_save([lever], "lever")
    copies = [*api.duplicate([lever]), *api.paste(), api.prefab_place("lever")]
    assert (list(map(door_of, copies)), len(bpy.context.scene.objects)) == ([door, door, None], 5)


def test_each_instance_has_its_own_and_they_import_back(export):
    lever, _ = lever_and_door(kit := make.folder("Kit", in_scene=False))
    lever["owner"] = make.cube("King")
    make.instance("A", kit), make.instance("B", kit, (9, 0, 0))
    gltf = export()
    ids = {
        node["extras"]["dt_id"]: at
        for at, node in enumerate(gltf["nodes"])
        if "dt_id" in node.get("extras", {})
    }
    levers = [(at, node["extras"]) for at, node in enumerate(gltf["nodes"]) if node["name"] == "Lever"]
    for at, extras in levers:
        assert gltf.parents[ids[extras["dt_behaviors"][0]["door"]["dt_ref"]]] == gltf.parents[at]
        assert extras["owner"] == {"name": "King", "type": "Object", "dt_ref": "King"}
    make.new_file()
    levers = [each for each in api.import_scene(gltf.path).objects if api.behaviors(each)]
    assert [(door_of(each).parent == each.parent, each["owner"].name) for each in levers] == [
        (True, "King")
    ] * 2


def test_check_finds_a_value_that_breaks_its_type_and_a_target_that_is_left_out(schema):
    api.behavior_add([make.cube()], "enemy", health=50, home=make.cube("Hidden", hide_render=True))
    api.behavior_define("enemy", **FIELDS | {"health": Field("INTEGER", 1, 1, 9)})
    assert {(each.code, *each.objects) for each in api.check().findings} == {
        ("breaks-type", "Cube"),
        ("dangling-reference", "Cube"),
    }


def test_a_schema_as_a_programmer_writes_it(schema):
    theirs = {
        "size": {"enum": [1, 2]},
        "loot": {"type": "array", "items": {"type": "string"}},
        "ai": {"type": "object"},
    }
    base = {"properties": {"hp": {"type": ["integer", "null"], "exclusiveMinimum": 0}}}
    orc = {
        "allOf": [{"$ref": "#/$defs/base"}],
        "properties": theirs | {"rage": {"type": "boolean"}},
        "required": ["rage"],
    }
    schema.write_text(json.dumps({"$defs": {"base": base, "orc": orc}}))
    api.behavior_rename("base", "core"), api.behavior_rename("orc", "angry", field="rage")
    api.behavior_add([cube := make.cube()], "orc")
    written = json.loads(schema.read_text())["$defs"]["orc"]
    assert api.behaviors(cube) == [{"type": "orc", "hp": 1, "angry": False}]
    assert (written["allOf"], written["required"]) == ([{"$ref": "#/$defs/core"}], ["angry"])
    assert theirs.items() <= written["properties"].items()
