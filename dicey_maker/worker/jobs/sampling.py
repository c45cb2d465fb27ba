"""Plays clips, and samples what constraints, drivers, paths and the NLA make of them."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import compress
from typing import Any

import bpy
import numpy as np
from bpy.types import Key, Material, Object

from ...export.animation import evaluated, keys, playback
from ...export.animation.evaluated import Reader, Sampling, Watched
from ...export.animation.keys import Keys
from ...export.animation.targets import ROTATION, Property
from ...rules import cubics, data_paths, keyframes
from ...rules.findings import Findings
from ...rules.hierarchy import children_of
from ...rules.keyframes import Indices
from ...rules.matrices import Floats
from ...rules.steps import Progress, Steps
from ...scene.quirks import versions
from ...scene.transforms import channels
from ..messages import Result
from . import stage

# Of a light's, a camera's or a material's setting, as a share of its largest value.
_SETTING_TOLERANCE = 1e-3
# In tolerances: how far the cubics may stray. Bones share theirs along a chain, and seldom all have a corner.
_OF_BONES, _OF_OBJECTS, _JITTER = 2, 0.25, 6
# In frames, and the digits by which two frames are the same.
_LONGEST_SPAN, _DIGITS = 4, 5


def run(samplings: list[Sampling]) -> Steps[list[Result]]:
    everything = {each.owner: each for sampling in samplings for each in sampling.watched}.values()
    users = [each.user or each.owner for each in everything if not isinstance(each.owner, Material)]
    stand_in = bpy.data.objects.new("Materials", bpy.data.meshes.new("Materials"))
    for each in everything:
        if isinstance(each.owner, Material):
            stand_in.data.materials.append(each.owner)
    # A mesh that nothing else reads is only there for its place, or for its shape keys' values.
    for obj, readers in bpy.data.user_map(subset=users).items():
        if not any(
            isinstance(reader, Object)
            and reader != obj
            and (reader.parent != obj or reader.parent_type != "OBJECT" or reader.constraints)
            for reader in readers
        ):
            for modifier in obj.modifiers:
                modifier.show_viewport = False
    stage.show(dict.fromkeys([*users, stand_in]))
    results = []
    for sampling in samplings:
        yield Progress("", len(results) / len(samplings))
        findings = Findings()
        with _played_alone(sampling):
            results.append(Result(_Sampler(sampling).keys(findings), tuple(findings)))
    return results


@contextmanager
def _played_alone(sampling: Sampling) -> Iterator[None]:
    with ExitStack() as undo:
        for owner, action, slot, paths in sampling.solos:
            holder = playback.holder_of(owner)
            animation = holder.animation_data or holder.animation_data_create()
            undo.callback(versions.play, animation, animation.action, versions.slot_in(animation))
            for name, value in {
                "use_nla": False,
                "action_influence": 1,
                "action_blend_type": "REPLACE",
            }.items():
                undo.callback(setattr, animation, name, getattr(animation, name))
                setattr(animation, name, value)
            versions.play(animation, action, slot)
            for steps in map(data_paths.parse, paths):
                with suppress(LookupError):
                    value = data_paths.follow(holder, steps)
                    undo.callback(
                        data_paths.assign, holder, steps, value[:] if hasattr(value, "__len__") else value
                    )
                    if (rest := _at_rest(data_paths.follow(holder, steps[:-1]), steps[-1].name)) is not None:
                        data_paths.assign(holder, steps, rest)
        yield


def _at_rest(struct: Any, name: str) -> Any:
    if isinstance(struct, bpy.types.PoseBone) and name in channels.PLACEMENT:
        return struct.bl_rna.properties[name].default_array[:]
    return 0 if isinstance(struct, bpy.types.ShapeKey) and name == "value" else None


class _Sampler:
    """Each frame that is set gives one row of all the values: every node's matrix, and then the other numbers."""

    def __init__(self, sampling: Sampling) -> None:
        self._watched, self._frames = sampling.watched, np.array(sampling.frames)
        self._readers = [Reader(each, sampling.target) for each in sampling.watched]
        self._meters = bpy.context.scene.unit_settings.scale_length
        self._seen: dict[float, list[Any]] = {}
        self._limits = np.empty(0)

    def _read(self, frame: float) -> list[Any]:
        if frame not in self._seen:
            bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
            depsgraph, pairs = bpy.context.evaluated_depsgraph_get(), zip(self._watched, self._readers)
            self._seen[frame] = [
                (reader.nodes if each.hanging else reader.numbers)(depsgraph) for each, reader in pairs
            ]
        return self._seen[frame]

    def _columns(self, index: int, frames: Floats) -> dict[Property, Floats]:
        """A setting that a frame lacks, such as a range that was switched off, is as at the first."""
        first, rows = (
            self._read(self._frames[0])[index],
            [self._read(frame)[index] for frame in frames.tolist()],
        )
        return {prop: np.array([row.get(prop, value) for row in rows]) for prop, value in first.items()}

    def _rows(self, _tracks: Indices, times: Floats) -> Floats:
        frames, order = np.unique(times.round(_DIGITS), return_inverse=True)
        parts, limits = [], []
        for index, each in enumerate(self._watched):
            if each.hanging:
                pairs = np.array([self._read(frame)[index] for frame in frames.tolist()])
                # A matrix has no two signs, as a quaternion has.
                parts.append(evaluated.locals_of(pairs, self._meters)[0][:, :3].reshape(len(frames), -1))
                length, angle = np.multiply(each.tolerance, _OF_BONES if each.bones else _OF_OBJECTS)
                limits += (angle, angle, angle, length) * 3 * len(each.nodes)
            else:
                for prop, rows in self._columns(index, frames).items():
                    parts.append(rows)
                    limits += [_tolerance(each, prop, rows)] * rows.shape[1]
        if not len(self._limits):
            self._limits = np.array(limits)
        return np.hstack([np.empty((len(frames), 0)), *parts])[order]

    def _allowed(self, _tracks: Indices, lengths: Floats) -> Floats:
        """The IK solver stops when it is near enough, which makes bones jitter. That is not worth following."""
        has_bones = any(each.bones for each in self._watched)
        return self._limits * np.where(has_bones & (lengths < 1.5), _JITTER, 1)[:, None]

    def keys(self, findings: Findings) -> list[dict[Property, Keys]]:
        frames = self._frames
        if len(frames) > 1:
            spans = cubics.followed(
                self._rows, np.zeros(len(frames), np.intp), frames, _LONGEST_SPAN, self._allowed
            )
            frames = np.append(spans.frames[:, :3], frames[-1]).round(_DIGITS)
        results = []
        for index, (each, reader) in enumerate(zip(self._watched, self._readers)):
            if each.hanging:
                pairs = np.array([self._read(frame)[index] for frame in frames.tolist()])
                columns = evaluated.decomposed(each, pairs, self._meters, findings)
            else:
                columns = self._columns(index, frames)
            if len(reader.bakes) > 1:
                findings.add(each.owner, "What is baked of it is not animated. The file has this frame's.")
            results.append(_reduced(each, columns, frames))
        return results


def _tolerance(watched: Watched, prop: Property, values: Floats) -> float:
    if watched.hanging or isinstance(watched.owner, Key):
        return watched.tolerance.of(prop[1])
    return _SETTING_TOLERANCE * max(np.abs(values).max(), 0.1)


def _reduced(watched: Watched, columns: dict[Property, Floats], frames: Floats) -> dict[Property, Keys]:
    found = {}
    kinds = children_of(columns, lambda prop: (columns[prop].shape[1], prop[1] == ROTATION))
    for (_, is_rotation), props in kinds.items():
        values = np.array(
            [keyframes.without_flips(columns[prop]) if is_rotation else columns[prop] for prop in props]
        )
        limits = np.array([_tolerance(watched, prop, columns[prop]) for prop in props])
        moves = np.ptp(values, axis=1).max(axis=1, initial=0) > limits / 8
        found |= {prop: Keys(frames[:1], rows[:1]) for prop, rows in zip(props, values)}
        if moves.any():
            found.update(
                zip(compress(props, moves), _keys(frames, values[moves], limits[moves], is_rotation))
            )
    return found


def _keys(frames: Floats, values: Floats, limits: Floats, is_rotation: bool) -> list[Keys]:
    """The frames are the ends and the thirds of spans, and `values` has each track's at each."""
    places = np.arange(0, len(frames) - 1, 3)[:, None] + np.arange(4)
    tracks, rows = (
        np.arange(len(values)).repeat(len(places)),
        values[:, places].reshape(-1, 4, values.shape[2]),
    )
    return keys.fewest(
        cubics.Spans(tracks, np.tile(frames[places], (len(values), 1)), rows), limits, is_rotation
    )
