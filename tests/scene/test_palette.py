import bpy
import numpy as np
import pytest

from dicey_maker import api
from dicey_maker.scene.edits.outcome import Outcome
from dicey_maker.scene.things import paint, palette
from tests.support import compare, make
from tests.support.make import obj
from tests.support.state import act, refused


@pytest.mark.parametrize("thing", palette.THINGS)
def test_everything_in_the_palette_rests_on_the_floor_and_exports_without_loss(thing, export):
    act("add", thing=thing)
    gltf = export()
    assert (len(make.selected()), gltf.notes) == (1, "")
    compare.assert_shows_viewport(gltf)
    assert gltf.triangles()[..., 2].min(initial=1 if gltf["meshes"] else 0) == pytest.approx(0, abs=1e-6)


def test_a_stage_takes_the_proportions_of_its_image(tmp_path, export):
    (broken := tmp_path / "broken.png").write_text("no")
    refused("add_stage_image", "broken.png", filepath=str(broken))
    act("add_stage_image", filepath=str(make.png(tmp_path / "a.png")))
    gltf = export()
    assert (gltf.node("Stage")["extras"], len(gltf["images"])) == (
        {"dt_stage": {"width": 10, "height": 10}},
        1,
    )
    ((_, _, corners),) = gltf.corners()
    assert np.allclose(corners["TEXCOORD_0"], corners["POSITION"][..., :2] * (0.1, -0.1) + (0.5, 1))
    assert np.allclose(corners["NORMAL"], (0, 0, 1))


def test_each_entity_gets_its_own_behavior(export):
    make.cube("A"), make.cube("B")
    make.select("A", "B")
    act("behavior_add", type="pulse")
    act(
        "behavior_add",
        type="spin",
        parameters=[
            {
                "name": "about",
                "type": "VECTOR",
                "vector": (0, 1, 0.1),
                "number": 0,
                "switch": False,
                "text": "",
            }
        ],
    )
    api.behavior_add([obj("B")], "pulse", min=0.5)
    assert export().node("A")["extras"]["dt_behaviors"] == [
        {"type": "pulse", "min": 0.8, "max": 1.2, "minDuration": 2, "maxDuration": 5},
        {"type": "spin", "about": [0, 0.1, -1]},
    ]
    act("behavior_remove", type="spin")
    assert [behavior["min"] for behavior in api.behaviors(obj("B"))] == [0.5]
    refused("behavior_add", "needs a name", type=" ")
    with pytest.raises(api.Refusal, match="must be a finite vector"):
        api.behavior_add([obj("A")], "rotator", speed=2)


def test_apply_to_selection_leaves_unselected_objects_as_they_are():
    gray = make.material("Gray")
    make.cube("Lead", material=make.material("Red", Base_Color=(1, 0, 0, 1), Alpha=0.5)), make.cube("Bare")
    make.thing("Twin", make.cube("Other", material=gray).data)
    make.select("Lead", "Bare", "Twin")
    act("material_apply")
    alphas = {
        each.name: make.shader(each.active_material).inputs["Alpha"].default_value
        for each in bpy.data.objects
    }
    assert alphas == {"Lead": 0.5, "Bare": 0.5, "Twin": 0.5, "Other": 1}


def test_paint_never_writes_into_a_linked_mesh(tmp_path):
    make.cube("Bare"), make.cube("Slotted").data.materials.append(None)
    for mesh in make.linked(tmp_path, "meshes", "Bare", "Slotted"):
        make.thing(mesh.name, mesh)
    make.select("Bare")
    refused("material_new", "is linked and has no material slot")
    make.select("Slotted", "Bare")
    act("material_new")
    assert paint.apply_to([obj("Slotted"), obj("Bare")], obj("Slotted")) == Outcome(1, skipped=1)
    make.reopen(tmp_path / "level.blend")
    assert obj("Slotted").active_material.name == "Slotted"


def test_the_inspectors_color_shows_in_the_game_and_in_solid_view(export):
    material = make.cube(material=make.material()).active_material
    material.dicey_base_color = (1, 0.5, 0)
    assert (
        make.shader(material).inputs["Base Color"].default_value[:]
        == material.diffuse_color[:]
        == (1, 0.5, 0, 1)
    )
    assert "extras" not in export().json["materials"][0]


def seats():
    return {each.name: (each["dt_seat"]["index"], each["dt_tags"]) for each in bpy.context.scene.objects}


@pytest.mark.parametrize("how", ["duplicate", "linked", "paste", "fix"])
def test_a_copied_seat_gets_a_number_of_its_own(how):
    api.copy([api.add("SEAT")])
    if how == "fix":
        make.select("Seat 0", "Seat 0 Label")
        bpy.ops.object.duplicate()
        bpy.ops.dicey.check()
        act("check_fix")
    elif how == "paste":
        act("paste")
    else:
        act("duplicate", linked=how == "linked")
    assert seats() == {
        name: (number, f"seat-group, seat-group-{number}")
        for number in (0, 1)
        for name in (f"Seat {number}", f"Seat {number} Label")
    }
    assert [obj(f"Seat {number} Label").data.body for number in (0, 1)] == ["Seat 0", "Seat 1"]


def test_a_seat_takes_its_label_to_the_trash_and_leaves_its_pieces():
    make.cube("Token", parent=api.add("SEAT"))
    act("delete")
    assert bpy.context.scene.objects.keys() == ["Token"]


def test_the_lock_in_the_inspector_reaches_the_primary_alone():
    make.select(make.cube("A").name, make.cube("B").name)
    act("lock_primary")
    assert [all(obj(name).lock_scale) for name in "AB"] == [True, False]
    act("lock_primary")
    assert not any(obj("A").lock_scale)


def test_removing_the_last_row_of_the_legend_picks_the_one_before():
    settings = bpy.context.scene.dicey
    bpy.ops.dicey.legend_edit(action="ADD")
    bpy.ops.dicey.legend_edit(action="REMOVE")
    assert settings.legend[settings.legend_index].character == "O"


def test_one_parameter_changes_without_the_others():
    enemies = [make.cube(name) for name in "ABC"]
    for number, enemy in enumerate(enemies):
        api.behavior_add([enemy], "enemy", health=number, speed=1)
    api.behavior_add(enemies, "enemy", speed=2)
    assert [api.behaviors(enemy) for enemy in enemies] == [
        [{"type": "enemy", "health": n, "speed": 2}] for n in range(3)
    ]


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE"])
def test_the_inspector_shows_and_sets_any_rotation_as_angles(mode):
    cube, fields = api.add("CUBE"), bpy.context.scene.dicey_fields
    cube.rotation_euler, cube.rotation_mode = (0.1, 0.2, 0.3), mode
    assert fields.angles[:] == pytest.approx((0.1, 0.2, 0.3), abs=1e-5)
    fields.angles.z = 1
    assert (cube.rotation_mode, cube.matrix_basis.to_euler()[:]) == (
        mode,
        pytest.approx((0.1, 0.2, 1), abs=1e-5),
    )
