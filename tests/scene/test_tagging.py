import bpy
import pytest

from dicey_maker import api
from tests.support import make
from tests.support.make import obj
from tests.support.state import act, refused


def test_tag_all_reaches_locked_objects_and_untag_removes_the_property():
    make.cube("A"), make.lock(make.cube("B")), make.cube("C")
    make.select("A", "B")
    act("tag_add", tags="Enemy, boss")
    assert [obj(name).get("dt_tags") for name in "ABC"] == ["enemy, boss", "enemy, boss", None]
    act("tag_remove", tags="BOSS,enemy")
    assert "dt_tags" not in obj("A")


def test_one_bad_tag_or_one_full_entity_refuses_the_whole_entry():
    (
        make.cube("A"),
        make.cube("Full", dt_tags=",".join(f"t{n}" for n in range(100))),
        make.cube("Odd", dt_tags=5),
    )
    make.select("A", "Full")
    refused("tag_add", 'Try "red-team"', tags="fine, Red Team")
    refused("tag_add", '"Full" would have more than 100', tags="one-more")
    refused("tag_remove", "platform tag", tags="dt:object")
    act("tag_add", tags="t5")
    make.select("A", "Odd")
    refused("tag_add", '"Odd" is not text', tags="x")


def test_hand_edited_tags_are_read_and_invalid_ones_survive_edits():
    make.cube("A", dt_tags=["Loot", "dt:internal", "no good"])
    make.select("A")
    assert api.tags(obj("A")) == ["loot", "dt:object", "dt:kind:custom"]
    assert api.tagged("dt:internal") == api.tagged("no good") == []
    act("tag_add", tags="new")
    assert obj("A")["dt_tags"] == "loot, new, dt:internal, no good"
    act("tag_remove", tags="No Good")
    assert obj("A")["dt_tags"] == "loot, new, dt:internal"


def test_platform_tags_follow_blenders_own_parenting():
    make.cube("Parent"), make.cube("Child", dt_kind="nonsense")
    make.select("Parent", "Child")
    bpy.ops.object.parent_set()
    assert api.tags(obj("Child")) == ["dt:object", "dt:kind:custom", "dt:child"]
    bpy.ops.object.parent_clear()
    act("set_kind", kind="die")
    assert (api.tags(obj("Child")), api.author_tags(obj("Child"))) == (["dt:object", "dt:kind:die"], [])
    refused("set_kind", "is no kind", kind="dice")
    act("set_kind", kind="custom")
    assert "dt_kind" not in obj("Child")


def test_seats_and_trashed_objects():
    api.add("SEAT"), api.add("SEAT")
    assert api.tags(obj("Seat 1")) == ["seat-group", "seat-group-1", "dt:seat-group"]
    assert len(api.tagged("seat-group-0")) == 2
    api.delete([gone := make.cube("Gone", dt_tags="loot")])
    assert (api.tags(gone), api.tagged("loot"), api.tagged("dt:internal")) == (
        ["loot", "dt:internal"],
        [],
        [],
    )


def test_select_tagged_any_all_and_the_filter():
    make.cube("A", dt_tags="x"), make.cube("B", dt_tags="x,y"), make.cube("C", dt_tags="z")
    act("select_tagged", tags="X, y")
    assert make.selected() == ["A", "B"]
    act("select_tagged", tags="x,y", match_all=True)
    assert (make.selected(), bpy.context.view_layer.objects.active.name) == (["B"], "B")
    act("select_tagged", tags="z", extend=True)
    assert (make.selected(), api.primary().name) == (["B", "C"], "B")
    act("select_tagged", tags="not a tag")
    assert make.selected() == []
    bpy.context.scene.dicey.tag_filter = "y, z"
    act("select_tagged")
    assert make.selected() == ["B", "C"]
    act("select_tagged", tags="")
    assert len(make.selected()) == 3


def test_rename_merges():
    make.cube("A", dt_tags="foe, x"), make.cube("B", dt_tags="enemy, foe")
    act("tag_rename", old="foe", new="Enemy")
    assert [api.author_tags(obj(name)) for name in "AB"] == [["enemy", "x"], ["enemy"]]
    assert list(api.tag_groups().items())[:2] == [("enemy", 2), ("x", 1)]
    refused("tag_rename", "Nothing in the scene", old="foe", new="y")


@pytest.mark.parametrize(
    ("source", "tag"), [("COLLECTION", "upper-floor"), ("NAME", "big-crate"), ("MATERIAL", "chene")]
)
def test_tags_from_what_the_artist_has(source, tag):
    make.cube("Big Crate.001", material=make.material("Chêne.002"), into=make.folder("Upper Floor"))
    make.select("Big Crate.001")
    act("tag_from", source=source)
    assert api.author_tags(obj("Big Crate.001")) == [tag]


def test_a_name_that_gives_no_tag_is_named():
    outcome = api.tag_from([make.cube("樽"), make.cube("Crate")], "NAME")
    assert outcome.message("{}") == '1 object; no tag can be made of "樽", since tags are a-z and 0-9'


def test_linked_objects_are_skipped_and_counted(tmp_path):
    make.cube("Linked")
    (linked,) = make.linked(tmp_path, "objects", "Linked")
    bpy.context.scene.collection.objects.link(linked)
    assert api.tag_add([linked, make.cube("Local")], "x").message("{}") == "1 object; skipped 1 linked object"
    make.select("Linked")
    for name in ("detach", "delete", "group", "duplicate", "group_lock", "group_scale", "snap_to_floor"):
        refused(name, 'Linked objects cannot be edited: "Linked"')


@pytest.mark.parametrize("original", [None, "old", ["old"]])
@pytest.mark.parametrize("editable", [True, False])
def test_edits_on_a_library_override_survive_reopening(original, editable, tmp_path, export):
    make.cube("Crate", into=make.folder("Kit"), **({"dt_tags": original} if original else {}))
    make.overridden(tmp_path, "Kit", editable)
    expected = ["old"] * bool(original)
    for edit, tags, result in ((api.tag_add, "new", [*expected, "new"]), (api.tag_remove, "old, new", [])):
        edit(bpy.context.scene.objects, tags)
        api.set_kind(bpy.context.scene.objects, "die")
        api.group_move(bpy.context.scene.objects, (1, 0, 0))
        make.reopen(tmp_path / "level.blend")
        assert api.author_tags(bpy.context.scene.objects[0]) == result
        assert export().node("Crate")["extras"] == {"dt_kind": "die"} | (
            {"dt_tags": result} if result else {}
        )
    assert bpy.context.scene.objects[0].location.x == 2


def test_tags_survive_append_and_blenders_own_duplicate(tmp_path):
    api.tag_add([make.cube("A")], "loot")
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "a.blend"))
    make.new_file()
    bpy.ops.wm.append(directory=f"{path}/Object", filename="A")
    make.select("A")
    bpy.ops.object.duplicate()
    assert len(api.tagged("loot")) == 2


def test_every_action_says_why_it_is_disabled():
    make.cube("A")
    refused("tag_add", "Select an object first", tags="x")
    make.select("A")
    bpy.ops.object.mode_set(mode="EDIT")
    for name in (
        "tag_add",
        "detach",
        "delete",
        "group",
        "duplicate",
        "group_scale",
        "paste",
        "add",
        "import_map",
    ):
        refused(name, "Switch to Object Mode first")
