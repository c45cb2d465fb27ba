"""How an object's, a bone's or a shape key's own channels become the values of its node."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Key, Object
from mathutils import Euler

from ...gltf.nodes import AIM, TO_GLTF
from ...rules import matrices, quaternions
from ...rules.data_paths import keyed
from ...rules.keyframes import Indices
from ...rules.matrices import Floats
from ...scene.transforms import channels
from .skeletons import Skeleton
from .targets import PATHS, ROTATION, WEIGHTS, Hanging, Pose, Property

_EULERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")
_MODES = (*_EULERS, "QUATERNION", "AXIS_ANGLE", "LINEAR", "WEIGHT")
_QUATERNION, _AXIS_ANGLE, LINEAR, _WEIGHT = range(len(_EULERS), len(_MODES))
_AIM_TURN = matrices.quaternions(AIM[None, :3, :3])
_SWAP = np.eye(4)[[0, 2, 1, 3]]


class Tracks(NamedTuple):
    """A row for each property. Its value is its matrix times Blender's four numbers, plus its offset.

    A rotation is made a quaternion first. A shape key's weight is instead held between its offset's first two.
    """

    modes: Indices
    now: Floats
    rest: Floats
    matrices: Floats
    offsets: Floats

    def values(self, rows: Indices, numbers: Floats) -> Floats:
        modes, offsets = self.modes[rows], self.offsets[rows]
        for mode in np.bincount(modes).nonzero()[0].tolist():
            own = modes == mode
            if mode == _QUATERNION:
                numbers[own] = quaternions.normalized(numbers[own][:, [1, 2, 3, 0]])
            elif mode == _AXIS_ANGLE:
                numbers[own] = quaternions.from_axis_angles(numbers[own])
            elif mode == _WEIGHT:
                numbers[own, 0] = numbers[own, 0].clip(offsets[own, 0], offsets[own, 1])
                offsets[own] = 0
            elif mode != LINEAR:
                numbers[own] = quaternions.from_eulers(numbers[own], _MODES[mode])
        return np.einsum("nij,nj->ni", self.matrices[rows], numbers) + offsets


class Channels:
    """The properties of some objects, their bones and some shape keys, with the data path that keys each."""

    def __init__(
        self,
        hangings: dict[Object, Hanging],
        skeletons: dict[Object, Skeleton],
        shape_keys: Sequence[Key],
        meters: float,
    ) -> None:
        self.properties: list[tuple[object, Property]] = []
        self.rows: dict[object, dict[str, int]] = {}
        nodes = [(obj, "", obj, hanging.frame, hanging.is_aimed) for obj, hanging in hangings.items()]
        for armature, skeleton in skeletons.items():
            above = np.concatenate([skeleton.rests @ AIM, matrices.identities(1)])[skeleton.parents]
            frames = matrices.inverses(above) @ skeleton.rests
            nodes += [
                (armature, name, bone, frame, True)
                for name, bone, frame in zip(skeleton.names, skeleton.bones, frames)
            ]
        parts = [self._of_nodes(nodes, meters)] if nodes else []
        parts += map(self._of_shape_keys, shape_keys)
        self.tracks = Tracks(*map(np.concatenate, zip(*parts)))

    def _add(self, owner: object, prop: Property, data_path: str) -> None:
        self.rows.setdefault(owner, {})[data_path] = len(self.properties)
        self.properties.append((owner, prop))

    def _of_nodes(self, nodes: list[tuple[Object, str, Any, Floats, bool]], meters: float) -> Tracks:
        modes, now, deltas, is_fixed = [], [], [], []
        for owner, name, source, _, _ in nodes:
            prefix, mode, rotation = (
                name and f"pose.bones{keyed(name)}.",
                source.rotation_mode,
                channels.rotation_channel(source),
            )
            for path, channel in zip(PATHS, ("location", rotation, "scale")):
                self._add(owner, (name, path), prefix + channel)
                now.append((*getattr(source, channel), 0)[:4])
            modes += (LINEAR, _MODES.index(mode), LINEAR)
            deltas.append(_NO_DELTAS if name else _deltas(source))
            is_fixed.append(bool(name) and source.bone.use_connect)
        frames, is_aimed = (
            TO_GLTF @ np.array([node[3] for node in nodes]),
            np.array([node[4] for node in nodes])[:, None, None],
        )
        placed, (shifts, turns, growths) = (
            matrices.decompose(frames),
            np.split(np.array(deltas), [3, 7], axis=1),
        )
        table, offsets = np.zeros((len(nodes), 3, 4, 4)), np.zeros((len(nodes), 3, 4))
        table[:, 0, :3, :3] = frames[:, :3, :3] * meters * ~np.array(is_fixed)[:, None, None]
        offsets[:, 0, :3] = (
            placed.translations + np.einsum("nij,nj->ni", frames[:, :3, :3], shifts)
        ) * meters
        # The change of axes is a turn before the node and its inverse after, which an aim takes back.
        unaim = quaternions.right(_AIM_TURN * (-1, -1, -1, 1))
        table[:, 1] = (
            np.where(is_aimed, np.eye(4), unaim)
            @ quaternions.left(placed.rotations)
            @ quaternions.left(turns)
        )
        table[:, 2, range(3), range(3)] = growths * placed.scales[:, :1]
        table[:, 2] = np.where(is_aimed, np.eye(4), _SWAP) @ table[:, 2]
        modes_array, values = np.array(modes), np.array(now, float)
        rests = np.tile([(0, 0, 0, 0), (0, 0, 0, 0), (1, 1, 1, 0)], (len(nodes), 1)).astype(float)
        rests[modes_array == _QUATERNION, 0] = 1
        is_bone = np.repeat([bool(node[1]) for node in nodes], 3)[:, None]
        return Tracks(
            modes_array,
            values,
            np.where(is_bone, rests, values),
            table.reshape(-1, 4, 4),
            offsets.reshape(-1, 4),
        )

    def _of_shape_keys(self, owner: Key) -> Tracks:
        blocks = owner.key_blocks[1:]
        for block in blocks:
            self._add(owner, (block.name, WEIGHTS), f"key_blocks{keyed(block.name)}.value")
        now = np.array([(block.value, 0, 0, 0) for block in blocks], float)
        table = (
            matrices.identities(len(blocks)) * np.array([not block.mute for block in blocks])[:, None, None]
        )
        limits = np.array([(block.slider_min, block.slider_max, 0, 0) for block in blocks], float)
        return Tracks(np.full(len(blocks), _WEIGHT), now, now * 0, table, limits)

    @cached_property
    def _present(self) -> Floats:
        return self.tracks.values(np.arange(len(self.properties)), self.tracks.now.copy())

    def pose(self, owner: object) -> Pose:
        """As it stands at this frame."""
        rows = list(self.rows[owner].values())
        if isinstance(owner, Key):
            return {("", WEIGHTS): self._present[rows, 0]}
        props = (self.properties[row][1] for row in rows)
        return {
            prop: values if prop[1] == ROTATION else values[:3]
            for prop, values in zip(props, self._present[rows])
        }


_NO_DELTAS = (0, 0, 0, *quaternions.IDENTITY, 1, 1, 1)


def _deltas(obj: Object) -> tuple[float, ...]:
    mode = obj.rotation_mode
    turn = obj.delta_rotation_quaternion.normalized() if mode == "QUATERNION" else None
    if mode in _EULERS:
        turn = Euler(obj.delta_rotation_euler, mode).to_quaternion()
    return (*obj.delta_location, *((*turn[1:], turn[0]) if turn else quaternions.IDENTITY), *obj.delta_scale)
