"""Gathers all that moves: each owner's pose at this frame, and its keys in each clip."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

import bpy
import numpy as np
from bpy.types import ID, Key, Material, Object

from ...gltf.elements import digest_of
from ...rules.hierarchy import children_of
from ...rules.steps import Progress, Steps
from ...scene.storage import settings
from ...scene.transforms.spaces import Spaces
from ..cache import jobs
from ..cache.jobs import Job
from ..geometry.surfaces import Surface
from ..objects import ExportedObjects
from ..run import Run
from . import direct, evaluated, owners, targets
from .clips import Clip, Planner
from .curves import Evaluator
from .evaluated import Sampling, Watched
from .keys import Keys
from .skeletons import Skins
from .targets import WEIGHTS, Hanging, Pose, Property, Tolerance
from .tracks import Channels

# So many tracks are worked out together, in about the time that Live Export may take at once.
_BATCH_TRACKS = 600
_READING = Progress("Reading animation", 0.3)


@dataclass(frozen=True)
class Part:
    """One owner's keys in one clip, which are `shift` frames early. The digest tells them from all others."""

    keys: dict[Property, Keys]
    shift: float
    digest: bytes


@dataclass
class Motion:
    """`hangings` has the objects whose nodes take their transform from `poses`, and `morphed` each one's shape keys."""

    hangings: dict[Object, Hanging] = field(default_factory=dict)
    morphed: dict[Object, Key] = field(default_factory=dict)
    poses: dict[ID, Pose] = field(default_factory=dict)
    clips: list[tuple[Clip, dict[ID, Part]]] = field(default_factory=list)

    @cached_property
    def keyed(self) -> set[ID]:
        """The lights, cameras and materials that have keys."""
        return {owner for _, parts in self.clips for owner in parts if not isinstance(owner, Object | Key)}

    @property
    def weights(self) -> dict[object, list[float]]:
        return {key: self.poses[key]["", WEIGHTS].round(6).tolist() for key in set(self.morphed.values())}


def candidates(
    exported: ExportedObjects,
    morphed: Mapping[Object, Key],
    worn: Sequence[Material],
    skins: Skins,
    spaces: Spaces,
) -> dict[ID, Object | None]:
    """All that might move. Each light, camera and set of shape keys comes with an object that has it."""
    placed = [spaces.objects[row] for row in spaces.evaluated]
    found: dict[ID, Object | None] = dict.fromkeys([*skins.skeletons, *exported.animated, *placed])
    found |= {key: obj for obj, key in morphed.items()} | dict.fromkeys(filter(owners.has_animation, worn))
    if animated := set(filter(owners.has_animation, (*bpy.data.lights, *bpy.data.cameras))):
        found |= {obj.data: obj for obj in exported.shown if obj.data in animated}
    return found


def gather(
    exported: ExportedObjects,
    surfaces: Mapping[Object, Surface],
    worn: Sequence[Material],
    skins: Skins,
    spaces: Spaces,
    run: Run,
) -> Steps[Motion]:
    with_morphs = (
        {surface for surface in set(surfaces.values()) if surface.summary.morphs}
        if bpy.data.shape_keys
        else ()
    )
    morphed = (
        {obj: obj.data.shape_keys for obj, surface in surfaces.items() if surface in with_morphs}
        if with_morphs
        else {}
    )
    if not (users := candidates(exported, morphed, worn, skins, spaces)):
        return Motion()
    return (yield from _Gathering(users, morphed, skins, spaces, run).motion(exported))


class _Gathering:
    def __init__(
        self,
        users: dict[ID, Object | None],
        morphed: dict[Object, Key],
        skins: Skins,
        spaces: Spaces,
        run: Run,
    ) -> None:
        self._users, self._skins, self._spaces, self._run = users, skins, spaces, run
        self._planner, self._motion = Planner(run.scene), Motion(morphed=morphed)
        self._followers = [owner for owner in users if owners.follows(owner, skins.skeletons)]
        self._tolerances: dict[Object, Tolerance] = {}

    def motion(self, exported: ExportedObjects) -> Steps[Motion]:
        run, skins, motion = self._run, self._skins, self._motion
        skipped = settings.skipped_clips(run.scene)
        clips = [
            clip
            for clip in self._planner.plan(list(self._users), self._followers)
            if clip.name not in skipped
        ]
        owners.note_losses(exported.animated, self._users, self._planner, run.findings)
        yield _READING
        moving = {owner for clip in clips for owner in clip.owners if owner in self._users}
        on_bones, bodies = (
            set(skins.on_bones),
            [user for owner, user in self._users.items() if isinstance(owner, Key)],
        )
        posed = [
            obj
            for obj in self._users
            if isinstance(obj, Object) and (obj in moving or obj.pose or obj in on_bones)
        ]
        motion.hangings = {obj: targets.hanging_of(obj, obj in on_bones) for obj in posed}
        self._tolerances = owners.tolerances(
            [*posed, *bodies], moving, skins.skeletons, self._spaces, run.meters
        )
        everyone = [
            *posed,
            *(
                owner
                for owner in self._users
                if not isinstance(owner, Object) and (owner in moving or isinstance(owner, Key))
            ),
        ]
        followers = set(self._followers)
        sampled = {
            each: self._watched(each)
            for each in everyone
            if each in followers or owners.needs_sampling(each, self._planner)
        }
        plain = [owner for owner in everyone if owner not in sampled]
        motion.clips = [(clip, {}) for clip in clips]
        if plain:
            yield from self._read_curves(plain)
        if sampled:
            yield from self._sample(sampled)
        return motion

    def _tolerance(self, owner: ID) -> Tolerance:
        return self._tolerances.get(self._users[owner] or owner, Tolerance(0, 0))

    def _touched(self, owner: ID) -> set[str]:
        """The data paths that any of its takes keys."""
        takes = self._planner.playback(owner).takes
        return set().union(*(self._planner.curves(take.action, take.slot).paths for take in takes))

    def _read_curves(self, plain: list[ID]) -> Steps[None]:
        run, motion, skeletons = self._run, self._motion, self._skins.skeletons
        hangings = {owner: motion.hangings[owner] for owner in plain if isinstance(owner, Object)}
        table = Channels(
            hangings,
            {obj: skeletons[obj] for obj in hangings if obj in skeletons},
            [each for each in plain if isinstance(each, Key)],
            run.meters,
        )
        motion.poses |= {owner: table.pose(owner) for owner in plain}
        touched, missing, wanted = {owner: self._touched(owner) for owner in plain}, {}, []
        for clip, parts in motion.clips:
            for owner, take in (clip.players | clip.solos).items():
                if owner in touched and take:
                    curves = self._planner.curves(take.action, take.slot)
                    span = (clip.span[0] - take.shift, clip.span[1] - take.shift)
                    request = direct.request(
                        table,
                        owner,
                        curves,
                        touched[owner],
                        owner in clip.solos,
                        span,
                        self._tolerance(owner),
                    )
                    more = (
                        b"" if curves.is_self_contained else (yield from run.fingerprints.own(take.action))[0]
                    )
                    digest = digest_of(*request.content(table), more)
                    if request.rows:
                        wanted.append((parts, owner, take.shift - clip.origin, digest))
                        if digest not in run.cache:
                            missing[digest] = request
                    yield _READING
        sizes = accumulate(len(request.rows) for request in missing.values())
        for batch in children_of(
            missing, dict(zip(missing, (size // _BATCH_TRACKS for size in sizes))).get
        ).values():
            for digest, found in zip(batch, direct.sample(table, [missing[digest] for digest in batch])):
                run.cache[digest] = found
            yield _READING
        for parts, owner, shift, digest in wanted:
            parts[owner] = Part(run.cache[digest], shift, digest)

    def _watched(self, owner: ID) -> Watched:
        if not isinstance(owner, Object):
            return Watched(owner, self._tolerance(owner), self._users[owner])
        skeleton, hanging = self._skins.skeletons.get(owner), self._motion.hangings[owner]
        bones = (tuple(skeleton.names), tuple(skeleton.parents)) if skeleton else ()
        x, y, z = (math.copysign(1, each) for each in owner.scale[:])
        return Watched(
            owner,
            self._tolerance(owner),
            None,
            hanging,
            *bones,
            signs=(x, y, z) if hanging.is_aimed else (x, z, y),
        )

    def _sample(self, sampled: dict[ID, Watched]) -> Steps[None]:
        run, motion, target = self._run, self._motion, self._run.options.target
        posed = [each for each in sampled.values() if isinstance(each.owner, Object | Key)]
        hidden = [each for each in posed if not run.evaluates(each.user or each.owner)]
        for each in posed:
            if each.owner not in {other.owner for other in hidden}:
                motion.poses[each.owner] = evaluated.pose(
                    each, run.depsgraph, target, run.meters, run.findings
                )
        wanted = [Job(Sampling(hidden, [], (run.scene.frame_current_final,), target), _roots(hidden))] * bool(
            hidden
        )
        involved = [
            (clip, parts, own)
            for clip, parts in motion.clips
            if (own := [sampled[o] for o in clip.owners if o in sampled])
        ]
        wanted += [self._job(clip, watched) for clip, _, watched in involved]
        found = yield from jobs.results("sampling", "Sampling animation", wanted, run, (0.3, 0.35))
        for each, keys in zip(hidden, found.pop(0) if hidden else ()):
            motion.poses[each.owner] = {prop: own.values[0] for prop, own in keys.items()}
        for (clip, parts, watched), results in zip(involved, found):
            for each, keys in zip(watched, results):
                digest = run.cache.get(
                    ("keys", id(keys)),
                    lambda keys=keys: (
                        keys,
                        digest_of(
                            repr(list(keys)),
                            *(np.ascontiguousarray(rows).ravel() for own in keys.values() for rows in own),
                        ),
                    ),
                )[1]
                parts[each.owner] = Part(keys, -clip.origin, digest)

    def _job(self, clip: Clip, watched: list[Watched]) -> Job:
        """The actions that are not heard in this clip are no part of its key."""
        planner = self._planner
        sources = list(dict.fromkeys(source for each in watched for source in planner.sources(each.owner)))
        heard = {
            source: [clip.solos[source]]
            if source in clip.solos
            else list(filter(None, [planner.playback(source).playing, *planner.playback(source).composed]))
            for source in sources
        }
        actions = {take.action for takes in heard.values() for take in takes}
        ignored = {take.action for source in sources for take in planner.playback(source).takes} - actions
        solos = [
            (each, *clip.solos[each][1:3], sorted(self._touched(each)))
            for each in sources
            if each in clip.solos
        ]
        start, end = clip.span
        frames = [np.array([start, end], float)]
        for take in (take for takes in heard.values() for take in takes):
            frames.append(Evaluator([planner.curves(take.action, take.slot)]).moments()[1] + take.shift)
        moments = np.unique(np.concatenate(frames).clip(start, end).round(4))
        sampling = Sampling(watched, solos, tuple(moments.tolist()), self._run.options.target)
        return Job(
            sampling,
            [*_roots(watched), *sorted(actions, key=lambda each: each.name_full)],
            is_timed=False,
            ignored=ignored,
        )


def _roots(watched: Sequence[Watched]) -> list[ID]:
    return [each.user or each.owner for each in watched]
