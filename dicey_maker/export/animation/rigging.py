"""Puts joints, skins and clips into an asset, once for each place where their objects appear."""

import math
from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from bpy.types import ID, Object

from ...gamedata import custom_properties
from ...gltf.asset import Asset
from ...gltf.elements import Element, Json, Pointer, accessor, present, to_json
from ...gltf.nodes import TO_GLTF
from ...rules import matrices, quaternions
from ...rules.matrices import Floats
from ...rules.steps import Progress, Steps
from ...scene.transforms.spaces import Spaces
from ..geometry.surfaces import Surface
from ..run import Run
from . import evaluated, keys
from .clips import Clip
from .keys import Keys
from .motion import Motion, Part
from .skeletons import Skins
from .targets import COMPENSATION, PATHS, ROTATION, SCALE, Pose, Property

POINTER = "KHR_animation_pointer"
_IDENTITY = {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
_UNCOMPENSATED = Keys(np.zeros(1), np.ones((1, 3)))
_ADDING = Progress("Writing clips", 0.85)


class Rigging:
    def __init__(self, motion: Motion, skins: Skins, spaces: Spaces, asset: Asset, run: Run) -> None:
        self._motion, self._skins, self._spaces, self._asset, self._run = motion, skins, spaces, asset, run
        self.objects = {*motion.hangings, *motion.morphed, *skins.armatures}
        # For each owner, each time that it appears: the row of each of its nodes, and of those that compensate.
        self._rows: dict[ID, list[dict[tuple[str, bool], int]]] = {}
        found: tuple[tuple[ID, Mapping[Property, object]], ...] = (
            *motion.poses.items(),
            *((o, part.keys) for _, parts in motion.clips for o, part in parts.items()),
        )
        self._compensated = {
            (owner, name) for owner, props in found for name, path in props if path == COMPENSATION
        }

    def attach(self, rows: Mapping[Object, int]) -> None:
        """`rows` are those of one set of objects."""
        table, skeletons = self._asset.nodes, self._skins.skeletons
        joints = {obj: self._add_joints(obj, row) for obj, row in rows.items() if obj in skeletons}
        poses = []
        for obj, row in rows.items():
            if hanging := self._motion.hangings.get(obj):
                if hanging.bone:
                    table.parents[row] = joints[obj.parent][hanging.bone]
                if hanging.helper is not None:
                    table.parents[row] = table.add("Parent Inverse", table.parents[row], hanging.helper)
                poses += self._pose(obj, {"": row} | joints.get(obj, {}))
            if table.meshes[row] and obj in self._motion.morphed:
                self._rows.setdefault(self._motion.morphed[obj], []).append({("", False): row})
        self._set_poses(poses)
        skinned = [obj for obj in rows if obj in self._skins.armatures and table.meshes[rows[obj]]]
        neutrals: dict[Object, int] = {}
        for obj in skinned:
            own = list(joints[armature := self._skins.armatures[obj]].values())
            if cast(Surface, table.meshes[rows[obj]]).summary.last_joint == len(own):
                if armature not in neutrals:
                    neutrals[armature] = table.add("neutral_bone", rows[armature], np.eye(4))
                own.append(neutrals[armature])
            table.set(rows[obj], skin=self._skin(armature, obj, own))
        for armature in joints.keys() - {self._skins.armatures[obj] for obj in skinned}:
            if joints[armature]:
                self._asset.loose.append(self._skin(armature, armature, list(joints[armature].values())))

    def _add_joints(self, armature: Object, row: int) -> dict[str, int]:
        skeleton, table = self._skins.skeletons[armature], self._asset.nodes
        parents = [len(table) + parent if parent >= 0 else row for parent in skeleton.parents]
        extras = [custom_properties.of(bone, self._run.findings) for bone in skeleton.bones]
        return dict(
            zip(
                skeleton.names,
                table.extend(skeleton.names, parents, matrices.identities(len(parents)), (), extras),
            )
        )

    def _pose(self, obj: Object, rows: dict[str, int]) -> list[tuple[int, list[Floats]]]:
        """Each row's translation, rotation and scale."""
        table, pose, nodes = (
            self._asset.nodes,
            self._motion.poses[obj],
            {(name, False): row for name, row in rows.items()},
        )
        found = [(row, [pose[name, path] for path in PATHS]) for name, row in rows.items()]
        for name, row in rows.items() if self._compensated else ():
            if (obj, name) in self._compensated:
                helper = nodes[name, True] = table.parents[row] = table.add(
                    "Scale Compensation", table.parents[row], np.eye(4)
                )
                found.append(
                    (
                        helper,
                        [
                            np.zeros(3),
                            np.array(quaternions.IDENTITY),
                            pose.get((name, COMPENSATION), np.ones(3)),
                        ],
                    )
                )
        self._rows.setdefault(obj, []).append(nodes)
        return found

    def _set_poses(self, poses: list[tuple[int, list[Floats]]]) -> None:
        if not poses:
            return
        table, (rows, values) = self._asset.nodes, zip(*poses)
        translations, rotations, scales = columns = [np.array(column) for column in zip(*values)]
        stack = matrices.identities(len(rows))
        stack[:, :3, :3], stack[:, :3, 3] = (
            quaternions.to_matrices(rotations) * scales[:, None, :],
            translations / self._run.meters,
        )
        table.place(list(rows), TO_GLTF.T @ stack @ TO_GLTF)
        rotations *= np.where(rotations[:, 3:] < 0, -1, 1)
        # Without the noise in the last digits, which would differ after each import.
        for row, *own in zip(rows, *((column.round(6) + 0.0).tolist() for column in columns)):
            table.posed[row] = {path: value for path, value in zip(PATHS, own) if value != _IDENTITY[path]}

    def _skin(self, armature: Object, obj: Object, joints: list[int]) -> Element:
        skeleton, (own, theirs) = (
            self._skins.skeletons[armature],
            self._spaces.worlds[self._spaces.rows([obj, armature])],
        )
        binds = (
            TO_GLTF
            @ skeleton.inverse_binds(matrices.inverses(theirs[None])[0] @ own)[: len(joints)]
            @ TO_GLTF.T
        )
        binds[:, :3, 3] *= self._run.meters
        columns = (binds.round(7) + 0.0).transpose(0, 2, 1).astype(np.float32)
        return Element("skins", {"inverseBindMatrices": accessor(columns), "joints": joints}, armature.name)

    def add_clips(self, elements: Mapping[ID, Mapping[bytes, Element]]) -> Steps[None]:
        """`elements` has what became of each light, camera and material."""
        clips, run = self._motion.clips, self._run
        for key in set(self._motion.morphed.values()) & self._rows.keys():
            self._rows[key] = [home for home in self._rows[key] if self._asset.nodes.meshes[home["", False]]]
        changing: dict[ID, set[Property]] = {}
        for owner, part in (pair for _, parts in clips for pair in parts.items()):
            changing.setdefault(owner, set()).update(_changing(part, self._motion.poses.get(owner, {}), run))
        rate = run.scene.render.fps / run.scene.render.fps_base
        for clip, parts in clips:
            homes = {
                owner: self._rows.get(owner) or list(elements.get(owner, {}).values()) for owner in parts
            }
            own = [
                (part, sorted(changing[owner]), homes[owner]) for owner, part in parts.items() if homes[owner]
            ]
            extras = custom_properties.of(clip.action, run.findings)
            places = [
                (p.digest, p.shift, props, [getattr(each, "digest", each) for each in where])
                for p, props, where in own
            ]
            key = ("clip", clip.name, rate, repr(places), to_json(extras) if extras else "")
            if element := run.cache.get(
                key, lambda clip=clip, own=own, extras=extras: _animation(clip, own, rate, extras)
            ):
                self._asset.loose.append(element)
            yield _ADDING


def _changing(part: Part, pose: Pose, run: Run) -> list[Property]:
    """The properties that the part does not simply leave as they stand. Every clip of the owner must set those."""
    moving, still = run.cache.get(("still", part.digest), lambda: _sorted_out(part))
    return moving + [
        prop
        for prop, value in still.items()
        if prop[1] == COMPENSATION or (prop in pose and not _is_same(value, pose[prop].tolist(), prop[1]))
    ]


def _sorted_out(part: Part) -> tuple[list[Property], dict[Property, list[float]]]:
    still = {prop: own.values[0].tolist() for prop, own in part.keys.items() if len(own.frames) == 1}
    return [prop for prop in part.keys if prop not in still], still


def _is_same(a: list[float], b: list[float], path: str) -> bool:
    return math.dist(a, b) < 2e-5 or (path == ROTATION and math.dist(a, [-each for each in b]) < 2e-5)


def _animation(
    clip: Clip, parts: list[tuple[Part, list[Property], list[Any]]], rate: float, extras: Json
) -> Element | None:
    channels, curves = [], list[tuple[Keys, str]]()
    for part, props, homes in parts:
        for name, path in props:
            own = part.keys.get((name, path), _UNCOMPENSATED if path == COMPENSATION else None)
            if own and (found := [target for home in homes if (target := _target(home, name, path))]):
                channels += [{"sampler": len(curves), "target": target} for target in found]
                curves.append((Keys(own.frames + part.shift, own.values), path))
    if not channels:
        return None
    body = present(channels=channels, samplers=keys.samplers(curves, rate), extras=extras)
    return Element("animations", body, clip.name, identity=clip.name)


def _target(home: Any, name: str, path: str) -> Json | None:
    if not isinstance(home, Element):
        return {"node": home[name, path == COMPENSATION], "path": SCALE if path == COMPENSATION else path}
    is_there = path in dict(evaluated.numbers_in(home.body()))
    return (
        {"path": "pointer", "extensions": {POINTER: {"pointer": Pointer(home, path)}}} if is_there else None
    )
