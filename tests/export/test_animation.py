"""Whatever moves in Blender moves the same in the file, as a reader of its own plays it."""

import math

import bpy
import numpy as np
import pytest

from dicey_maker import api
from dicey_maker.export.animation import direct, listing
from dicey_maker.export.geometry import deformation
from dicey_maker.scene.quirks import versions
from dicey_maker.worker import client
from tests.support import characters, compare, make, node, random_rig
from tests.support.compare import assert_plays
from tests.support.make import obj

FRAMES = (1, 1.5, 2.3, 4, 5.75, 7.1, 9.9, 10)


def names(gltf):
    return [clip["name"] for clip in gltf["animations"]]


def curves(block):
    return list(versions.curves(block.animation_data.action))


def push_down(each, start=1, track=None, keep=False):
    animation = each.animation_data
    strip = (track or animation.nla_tracks.new()).strips.new("Strip", start, animation.action)
    if not keep:
        animation.action = None
    return strip


def pose_action(rig, name, bone="Upper", angle=1.0, last=10):
    """It is left unassigned."""
    before, posed = rig.animation_data and rig.animation_data.action, rig.pose.bones[bone]
    rig.animation_data_clear()
    posed.rotation_mode = "XYZ"
    for frame, value in ((1, 0), (last, angle)):
        posed.rotation_euler.z = value
        posed.keyframe_insert("rotation_euler", index=2, frame=frame)
    action, posed.rotation_euler.z = rig.animation_data.action, 0
    action.name, action.use_fake_user, rig.animation_data.action = name, True, before
    return action


def spy(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or real(*arguments))
    return calls


@pytest.mark.parametrize("seed", range(16))
def test_random_rigs(seed, export):
    random_rig.grow(np.random.default_rng(seed))
    gltf = export()
    compare.assert_shows_viewport(gltf)
    assert_plays(gltf, [1, 13, *np.random.default_rng(seed).uniform(1, 13, 8), *range(4, 10)])


def test_a_rig_with_a_sword_and_tags_needs_no_worker(export, monkeypatch):
    monkeypatch.setattr(client, "call", lambda *_: pytest.fail("the worker was asked"))
    rig, body = make.character()
    rig.location, body["dt_tags"], rig.pose.bones["Upper"]["hit_zone"] = (3, 0, 0), "hero", "head"
    make.cube(
        "Gem",
        (0, 0, 1),
        parent=make.cube("Sword", (1, 0, 0), parent=rig, parent_type="BONE", parent_bone="Upper"),
    )
    gltf = export()
    compare.assert_shows_viewport(gltf)
    assert_plays(gltf, FRAMES)
    assert (gltf.node("Hero")["extras"], gltf.node("Upper")["extras"]) == (
        {"dt_tags": ["hero"]},
        {"hit_zone": "head"},
    )


def test_a_character_plays_in_three(export):
    bpy.ops.mesh.primitive_ico_sphere_add(radius=0.5)
    body = make.character(mesh=bpy.context.object.data.copy())[1]
    make.key_driven_by(body, make.keyed(make.thing("Lever"), (0, 0, 1)))
    path = export().path
    for frame in (1, 4.4, 9):
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        points = np.array(node.play_in_three(path, (frame - 1) / 24))[:, [0, 2, 1]] * (1, -1, 1)
        compare.assert_same_triangles(points.reshape(-1, 3, 3), compare.viewport_triangles(), 1e-3)


def test_each_instance_of_a_linked_character_has_its_own_skeleton(tmp_path, export):
    make.character(into=(hero := make.folder("Hero")))
    make.keyed(make.cube("Lantern", into=hero))
    hero.instance_offset = (0, 1, 0)
    (hero,) = make.linked(tmp_path, "collections", "Hero")
    make.instance("A", hero), make.instance("B", hero, (4, 0, 0), rotation_euler=(0, 0, 1))
    gltf = export()
    assert_plays(gltf, FRAMES)
    assert (len(gltf["skins"]), len(gltf["meshes"])) == (2, 2)


@pytest.mark.parametrize("sampled", [False, True])
def test_animation_under_stretched_aimed_and_mirrored_parents(sampled, export):
    parent = make.thing("Stretched", scale=(3, 1, 1))
    child = make.keyed(make.cube("Turned", parent=parent, rotation_euler=(0, 0, 0.7)), (1, 1, 0))
    child.matrix_parent_inverse = [(0.5, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
    make.keyed(make.cube("Moth", (1, 0, 0), parent=make.keyed(make.light(scale=(1, 2, 3))), scale=(1, -1, 1)))
    for each in bpy.data.objects if sampled else ():
        each.constraints.new("LIMIT_LOCATION")
    assert_plays(export(), FRAMES)


def test_a_bone_that_does_not_inherit_a_stretch(export):
    rig, _ = make.character()
    rig.data.bones["Upper"].inherit_scale, lower = "NONE", rig.pose.bones["Lower"]
    for frame, scale in ((1, (1, 1, 1)), (10, (0.6, 1.8, 1))):
        lower.scale = scale
        lower.keyframe_insert("scale", frame=frame)
    gltf = export()
    assert_plays(gltf, FRAMES)
    assert (gltf.notes, gltf.names.count("Scale Compensation")) == ("", 1)


class TestTime:
    def test_the_frame_rates_base(self, export):
        bpy.context.scene.render.fps, bpy.context.scene.render.fps_base = 60, 2
        curves(make.keyed(make.cube()))[2].keyframe_points[1].co_ui.x = 31
        gltf = export()
        assert gltf.duration(gltf["animations"][0]) == 1

    def test_a_cycle_starts_at_zero_and_clips_that_play_together_stay_in_step(self, export):
        for name, frames in (("Early", (5, 29)), ("Late", (17, 41))):
            cube = make.cube(name)
            for frame in frames:
                cube.location.x = frame / 10
                cube.keyframe_insert("location", frame=frame)
        gltf = export()
        assert [gltf.duration(clip) for clip in gltf["animations"]] == [1, 1.5]
        assert_plays(gltf, (5, 12.5, 20, 35.3, 41), start=5)

    def test_a_turn_that_runs_on_past_its_keys(self, export):
        fan = make.cube()
        for frame in (1, 2):
            fan.rotation_euler.z = frame
            fan.keyframe_insert("rotation_euler", index=2, frame=frame)
        (curve,) = curves(fan)
        curve.extrapolation, curve.keyframe_points[0].interpolation = "LINEAR", "LINEAR"
        curve.keyframe_points[1].interpolation = "LINEAR"
        assert_plays(export(), (1, 7.3, 249.5))


class TestTheNla:
    def test_one_action_on_three_tracks(self, export):
        cube = make.keyed(make.cube())
        for start in (1, 11, 21):
            push_down(cube, start, keep=start < 21).extrapolation = "HOLD_FORWARD"
        gltf = export()
        assert names(gltf) == ["CubeAction"]
        assert_plays(gltf, (1, 5.5, 12, 17.2, 25, 30))

    def test_each_action_is_a_clip_and_a_sequence_of_them_is_the_scene(self, export):
        rig, _ = make.character()
        wave = pose_action(rig, "Wave")
        push_down(rig)
        rig.animation_data.nla_tracks[0].strips.new("Wave", 12, wave).scale = 2
        gltf = export()
        assert (names(gltf), gltf.duration(gltf.clip("Wave"))) == (
            ["Hero RigAction", "Wave", "Scene"],
            9 / 24,
        )
        assert_plays(gltf, (1, 5.5, 12, 17.2, 30), clips=["Scene"])


@pytest.mark.parametrize("sampled", [False, True])
def test_an_unassigned_action_plays_alone_on_the_armature_that_it_fits(sampled, export):
    (rig, _), (other, _) = make.character(), make.character("Other")
    other.data.bones["Lower"].name, other.location.x = "Tail", 3
    if sampled:
        rig.pose.bones["Lower"].constraints.new("LIMIT_SCALE")
    wave = pose_action(rig, "Wave", "Lower")
    gltf = export()
    assert names(gltf) == ["Hero RigAction", "Other RigAction", "Wave"]
    rig.animation_data.action, rig.pose.bones["Upper"].rotation_euler = wave, (0, 0, 0)
    assert_plays(gltf, FRAMES, clips=["Other RigAction", "Wave"])


def reaching(target):
    rig, body = make.character()
    bpy.data.actions.remove(rig.animation_data.action)
    reach = rig.pose.bones["Upper"].constraints.new("IK")
    reach.target, reach.chain_count = target, 1
    return rig, body


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("interpolation", ["BEZIER", "CONSTANT"])
def test_ik_follows_a_keyed_empty(interpolation, hidden, export):
    target = make.keyed(make.thing("Target", at=(1, 0, 0.2)), (0, 1, 0.6))
    for point in (point for curve in curves(target) for point in curve.keyframe_points):
        point.interpolation = interpolation
    rig, body = reaching(target)
    rig.hide_viewport = body.hide_viewport = hidden
    gltf = export()
    rig.hide_viewport = body.hide_viewport = False
    assert names(gltf) == ["TargetAction"]
    assert_plays(gltf, (*FRAMES, 9.99))


def test_a_cart_on_a_path_and_a_driver_on_the_frame(export):
    bpy.ops.curve.primitive_bezier_circle_add(radius=3)
    path = bpy.context.object
    path.data.use_path = True
    for frame in (1, 10):
        path.data.eval_time = frame * 5
        path.data.keyframe_insert("eval_time", frame=frame)
    follow = make.cube("Cart").constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow = path, True
    make.cube("Fan").driver_add("rotation_euler", 2).driver.expression = "frame / 10"
    make.cube("Still").constraints.new("COPY_LOCATION").target = make.thing("Post")
    gltf = export()
    assert names(gltf) == ["BézierCircleAction", "Scene"]
    assert_plays(gltf, (*FRAMES, 200.5))


@pytest.mark.parametrize("modifier", [None, "MIRROR", "SUBSURF"])
def test_shape_keys(modifier, export):
    cube = make.cube()
    cube.data.transform(np.eye(4) + np.eye(4, k=-3))
    cube.shape_key_add()
    key = cube.shape_key_add(name="Bulge")
    key.data[0].co.y = -2
    for frame, value in ((1, 0.25), (10, 1)):
        key.value = value
        key.keyframe_insert("value", frame=frame)
    if modifier:
        cube.modifiers.new("Shape", modifier)
    gltf = export()
    assert_plays(gltf, FRAMES)
    assert (gltf["meshes"][0]["extras"]["targetNames"], gltf.notes) == (["Bulge"], "")


def test_shape_keys_that_change_the_faces_are_applied(export):
    (cube := make.cube()).shape_key_add()
    key = cube.shape_key_add()
    key.data[0].co, key.value = key.data[1].co, 1
    cube.modifiers.new("Weld", "WELD")
    gltf = export()
    compare.assert_shows_viewport(gltf)
    assert "shape keys are applied" in gltf.notes


def test_a_fifth_bone_is_written_and_named(export):
    random_rig.grow(np.random.default_rng(0))
    gltf = export()
    assert (b"JOINTS_1" in gltf.data, "Most engines read four" in gltf.notes) == (True, True)


def test_only_the_keys_that_are_needed(export):
    rig, _ = make.character()
    pose_action(rig, "Wave", "Lower")
    door = make.cube("Door")
    for frame in range(1, 41):
        door.location.x = frame / 10
        door.keyframe_insert("location", frame=frame), door.keyframe_insert("scale", frame=frame)
    for point in (point for curve in curves(door) for point in curve.keyframe_points):
        point.interpolation = "LINEAR"
    gltf = export()

    def counts(name):
        clip = gltf.clip(name)
        return {
            (gltf["nodes"][each["target"]["node"]]["name"], each["target"]["path"]): gltf["accessors"][
                clip["samplers"][each["sampler"]]["input"]
            ]["count"]
            > 1
            for each in clip["channels"]
        }

    assert gltf["accessors"][gltf.clip("DoorAction")["samplers"][0]["input"]]["count"] == 2
    assert counts("DoorAction") == {("Door", "translation"): True}
    assert counts("Wave") == {("Lower", "rotation"): True, ("Upper", "rotation"): False}


def test_keyed_lights_cameras_and_materials(export):
    lamp, lens = make.light().data, make.thing("Camera", bpy.data.cameras.new("Camera")).data
    (
        make.cube("Twin", material=make.material("Paint.001")),
        make.cube(material=(paint := make.material("Paint"))),
    )
    glow = make.shader(paint).inputs["Emission Strength"]
    for frame, value in ((1, 0), (10, 1)):
        for owner, name, scale in (
            (lamp, "energy", 4 * math.pi),
            (lens, "clip_start", 2),
            (glow, "default_value", 0.5),
        ):
            setattr(owner, name, value * scale)
            owner.keyframe_insert(name, frame=frame)
    bpy.context.scene.frame_set(1)
    gltf = export()
    assert (gltf["extensionsRequired"], [each["name"] for each in gltf["materials"]]) == (
        [],
        ["Paint", "Paint.001"],
    )
    assert gltf.pointed(4.5 / 24) == {
        "/extensions/KHR_lights_punctual/lights/0/intensity": pytest.approx([0.5], abs=2e-3),
        "/cameras/0/perspective/znear": pytest.approx([1], abs=4e-3),
        "/materials/0/emissiveFactor": pytest.approx([0.25] * 3, abs=2e-3),
    }


def test_a_clip_can_be_unticked(export):
    make.keyed(make.cube("A")), make.keyed(make.cube("B"))
    bpy.ops.dicey.clip_toggle(name="AAction")
    assert ([clip.name for clip in listing.clips()], names(export())) == (["AAction", "BAction"], ["BAction"])


@pytest.mark.parametrize("sampled", [False, True])
def test_a_new_key_resamples_only_its_own_clip(sampled, export, monkeypatch):
    rig, _ = make.character()
    if sampled:
        rig.pose.bones["Lower"].constraints.new("LIMIT_SCALE")
    wave, _ = pose_action(rig, "Wave"), pose_action(rig, "Bow", angle=-1)
    export()
    calls = spy(monkeypatch, *((client, "call") if sampled else (direct, "sample")))
    bpy.context.scene.frame_set(4)
    export()
    next(versions.curves(wave)).keyframe_points.insert(5, 2)
    export()
    assert [len(call[2 if sampled else 1]) for call in calls] == [1]


def test_a_hundred_characters_read_their_weights_once(export, monkeypatch):
    rig, _ = make.character()
    for _ in range(99):
        api.duplicate([rig], linked=True)
    calls = spy(monkeypatch, deformation, "memberships")
    gltf = export()
    assert (len(calls), len(gltf["meshes"]), len(gltf["skins"])) == (1, 1, 100)


def test_what_is_not_animated_is_named(export, tmp_path):
    make.cube("Blinking").keyframe_insert("hide_viewport")
    driver = make.keyed(make.cube("Scripted")).driver_add("scale", 0).driver
    driver.expression = f"open({str(tmp_path / 'ran')!r}, 'w') and 1"
    assert [note.split('"')[1] for note in export().notes.splitlines()] == ["Blinking", "Scripted"]
    assert not (tmp_path / "ran").exists()


def test_a_child_in_a_dependency_cycle_stays_in_its_place(export):
    for each in (parent := make.cube("Parent", (1, 2, 3)), make.cube("Child", (0, 0, 2), parent=parent)):
        bpy.context.view_layer.objects.active = each
        bpy.ops.rigidbody.object_add()
    for _ in range(3):
        obj("Parent").update_tag()
        compare.assert_shows_viewport(export())


@pytest.mark.parametrize("carrier", ["CHILD_OF", "FOLLOW_PATH"])
def test_a_move_under_a_turned_carrier_with_other_constraints(carrier):
    bpy.ops.curve.primitive_bezier_curve_add(rotation=(0, 0, 1))
    cube = make.cube()
    follow = cube.constraints.new(carrier)
    follow.target = obj("BézierCurve")
    setattr(
        follow, *(("set_inverse_pending", False) if carrier == "CHILD_OF" else ("use_curve_follow", True))
    )
    cube.constraints.new("TRACK_TO").target = make.thing("Post", at=(5, 5, 5))
    before = make.world("Cube")[:3, 3]
    api.group_move([cube], (1, 0, 0))
    assert make.world("Cube")[:3, 3] - before == pytest.approx((1, 0, 0), abs=1e-4)


def test_a_rigify_character(export):
    rig = characters.rigify(clips=2)
    gltf = export()
    joints = [gltf["nodes"][index]["name"] for index in gltf["skins"][0]["joints"]]
    assert (all(name.startswith("DEF-") for name in joints), len(joints) > 30) == (True, True)
    for action in bpy.data.actions:
        rig.animation_data.action = action
        assert_plays(gltf, (1, 3.4, 11, 17.7), clips=[action.name])
