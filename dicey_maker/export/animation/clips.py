"""Works out which clips a file has, who moves in each, and between which frames."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import bpy
from bpy.types import ID, Action, Object, Scene

from ...rules import data_paths, hierarchy
from ...scene.data import references, scene_inputs
from ...scene.data.dependencies import Uses
from ...scene.quirks import versions
from ...scene.storage import trash_records
from . import playback
from .curves import Curves
from .playback import Playback, Take

# The clip of all that moves without one action to its name.
SCENE = "Scene"
_BONES = "pose.bones["

Span = tuple[float, float]


@dataclass
class Clip:
    """Those in `solos` play their take alone. The `players` do as they do in the scene.

    Its time starts at the frame `origin`. The clips that the scene plays share theirs, so that they stay in step.
    """

    name: str
    span: Span
    solos: dict[ID, Take] = field(default_factory=dict)
    players: dict[ID, Take | None] = field(default_factory=dict)
    action: Action | None = None
    origin: float = 0
    is_played: bool = False

    def include(self, span: Span) -> None:
        self.span = min(self.span[0], span[0]), max(self.span[1], span[1])

    @property
    def owners(self) -> list[ID]:
        return list(self.players | self.solos)


class Planner:
    """Reads each action and each datablock's animation once, so it must not outlive an export."""

    def __init__(self, scene: Scene) -> None:
        self.curves = cache(Curves)
        self.playback = cache(lambda owner: playback.read(owner, self.curves))
        self.sources = cache(self._sources)
        self._scene_span, self._finder, self._clips = (
            (scene.frame_start, scene.frame_end),
            references.Finder(),
            dict[str, Clip](),
        )

    def plan(self, owners: Sequence[ID], followers: Sequence[ID]) -> list[Clip]:
        """The `followers` are those of the owners that something other than their own keys can move."""
        armatures = [owner for owner in owners if isinstance(owner, Object) and owner.pose]
        for armature, take in self.spare_takes(armatures, only_unused=len(armatures) > 1):
            self.playback(armature).takes.append(take)
        movers = dict.fromkeys(
            [*owners, *(source for follower in followers for source in self.sources(follower))]
        )
        playing = {mover: clip for mover in movers if (clip := self._play(mover))}
        for owner in owners:
            own = self.playback(owner)
            for take in own.takes:
                if (
                    owner
                    not in (
                        clip := self._clip(take.name, take.action.frame_range[:], take.action, False)
                    ).players
                ):
                    clip.solos.setdefault(owner, take)
        takers = hierarchy.children_of(
            ((o, c.name) for c in self._clips.values() for o in c.solos), lambda pair: pair[0]
        )
        for follower in followers:
            self._follow(follower, playing, takers)
        clips = (
            [clip for clip in self._clips.values() if not set(clip.owners).isdisjoint(owners)]
            if followers
            else list(self._clips.values())
        )
        played = {clip.name for clip in playing.values()} | {SCENE}
        start = min((clip.span[0] for clip in clips if clip.name in played), default=0)
        for clip in clips:
            clip.is_played = clip.name in played
            clip.origin = start if clip.is_played else clip.span[0]
        return sorted(clips, key=lambda clip: (clip.name == SCENE, clip.name))

    def _clip(self, name: str, span: Span, action: Action | None, widens: bool = True) -> Clip:
        clip = self._clips.setdefault(name, Clip(name, span, action=action))
        if widens or not clip.players:
            clip.include(span)
        return clip

    def _play(self, owner: ID) -> Clip | None:
        own: Playback = self.playback(owner)
        if take := own.playing:
            start, end = take.action.frame_range
            clip = self._clip(take.name, (start + take.shift, end + take.shift), take.action)
            if self.curves(take.action, take.slot).runs_on:
                clip.include(self._scene_span)
        elif own.composition:
            # One action that is stretched or repeated keeps its name.
            first, *others = {take.name: take for take in own.composed}.values()
            clip = self._clip(
                *((SCENE, own.composition, None) if others else (first.name, own.composition, first.action))
            )
        else:
            return None
        clip.players[owner] = own.playing
        return clip

    def _follow(
        self, follower: ID, playing: Mapping[ID, Clip], takers: Mapping[ID, list[tuple[ID, str]]]
    ) -> None:
        """It goes with its own clip, or else with the first that moves it, and with each take of its sources."""
        sources = self.sources(follower)
        moving = [playing[source] for source in sources if source in playing]
        is_timed = any(map(_reads_time, sources))
        if moving or is_timed:
            clip = moving[0] if moving else self._clip(SCENE, self._scene_span, None)
            clip.players.setdefault(follower, None)
            for span in (*(other.span for other in moving), *[self._scene_span] * is_timed):
                clip.include(span)
        if not self.playback(follower).takes:
            for _, name in (pair for source in sources for pair in takers.get(source, ())):
                self._clips[name].players.setdefault(follower, None)

    def _sources(self, owner: ID) -> list[ID]:
        """Itself, and all whose animation can move it in relation to its parent."""
        found = {owner: None}
        for block in (pending := [owner]):
            inputs = [
                pointer.target
                for pointer in self._finder.in_block(block)
                if block != owner or not pointer.path.startswith("modifiers")
            ]
            if isinstance(block, Object):
                is_free = (
                    block == owner
                    and not inputs
                    and not block.constraints
                    and block.parent_type == "OBJECT"
                    and not (block.parent and block.parent.type == "CURVE")
                )
                inputs += [] if is_free else [block.parent]
                inputs += (
                    [block.data, getattr(block.data, "shape_keys", None)]
                    if block != owner or block.pose
                    else []
                )
            for each in inputs:
                if isinstance(each, ID) and each.id_type in _SOURCE_TYPES and each not in found:
                    found[each] = None
                    pending.append(each)
        return list(found)

    def spare_takes(self, armatures: Sequence[Object], only_unused: bool) -> list[tuple[Object, Take]]:
        """A pose action that none of the armatures has is a clip of those that it fits best."""
        had = {take.action for armature in armatures for take in self.playback(armature).takes}
        others = (
            [each for each in bpy.data.actions if each not in had and not each.asset_data]
            if armatures
            else []
        )
        gone = set(Uses().closure(trashed)) if others and (trashed := trash_records.held()) else set()
        return [
            (armature, Take(action.name, action, slot))
            for action in others
            if action not in gone and (not only_unused or action.users == action.use_fake_user)
            for armature, slot in self._fits(action, armatures)
        ]

    def _fits(self, action: Action, armatures: Sequence[Object]) -> list[tuple[Object, str]]:
        scores = {}
        for slot in versions.slots(action):
            identifier = slot.identifier if slot else ""
            if bones := _bones_in(self.curves(action, identifier).paths):
                for each in armatures:
                    scores[each, identifier] = (
                        len(bones.intersection(each.pose.bones.keys())),
                        identifier[2:] == each.name,
                    )
        best = max(scores.values(), default=(0,))
        return list(dict(pair for pair, score in scores.items() if score == best and best[0]).items())


_SOURCE_TYPES = ("OBJECT", "CURVE", "ARMATURE", "KEY", "MESH", "LATTICE", "LIGHT", "CAMERA", "MATERIAL")


def _bones_in(paths: Iterable[str]) -> set[str]:
    return {data_paths.parse(path)[2].name for path in paths if path.startswith(_BONES)}


def _reads_time(block: ID) -> bool:
    for _, holder in references.driven_in(block):
        if any(
            curve.driver.type == "SCRIPTED" and "frame" in curve.driver.expression
            for curve in holder.animation_data.drivers
        ):
            return True
    return any(
        target.data_path.startswith("frame_")
        or getattr(getattr(source, "animation_data", None), "action", None)
        for target, source in scene_inputs.driver_targets(block)
    )
