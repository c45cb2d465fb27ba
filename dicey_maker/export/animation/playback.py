"""What a datablock plays in the scene, and which other actions it has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bpy.types import ID, Action, Material

from ...scene.quirks import versions
from .curves import Curves

CurveReader = Callable[[Action, str], Curves]


class Take(NamedTuple):
    """One slot of an action on one datablock, in the clip of this `name`. It plays `shift` frames late."""

    name: str
    action: Action
    slot: str
    shift: float = 0


@dataclass
class Playback:
    """It plays one take as it is, or a `composition` of them between two frames, or nothing."""

    takes: list[Take] = field(default_factory=list)
    playing: Take | None = None
    composition: tuple[float, float] | None = None
    composed: list[Take] = field(default_factory=list)


def holder_of(owner: ID) -> Any:
    """What has the animation data. A material's is on its nodes, and so can a light's be."""
    tree = getattr(owner, "node_tree", None)
    return (
        tree
        if tree and tree.animation_data and (isinstance(owner, Material) or not owner.animation_data)
        else owner
    )


def read(owner: ID, curves: CurveReader) -> Playback:
    if not (animation := getattr(holder_of(owner), "animation_data", None)):
        return Playback()
    active = _take(animation, "") if animation.action else None
    if not animation.nla_tracks and animation.action_influence == 1:
        return Playback([active], active) if active else Playback()
    tracks = {
        track: [(s, take) for s in track.strips if (take := _take(s, track.name))]
        for track in animation.nla_tracks
    }
    takes = [*filter(None, [active]), *(take for strips in reversed(tracks.values()) for _, take in strips)]
    result = Playback(list({take[1:3]: take for take in reversed(takes)}.values())[::-1])

    # From the top down. What the layers above replace at all times does not show.
    solo = [track for track in tracks if track.is_solo]
    audible = (solo or [track for track in tracks if not track.mute]) if animation.use_nla else []
    shown, covered, is_plain = [], set[str](), True
    if active and not solo:
        is_plain = animation.action_blend_type == "REPLACE" and animation.action_influence == 1
        shown.append((active, active.action.frame_range[:]))
        covered |= (
            curves(active.action, active.slot).paths
            if is_plain and animation.action_extrapolation == "HOLD"
            else set()
        )
    for track in reversed(audible):
        strips = [(strip, take) for strip, take in tracks[track] if not strip.mute]
        paths = set().union(*(curves(take.action, take.slot).paths for _, take in strips))
        if not paths <= covered:
            shown += [
                (take._replace(shift=s.frame_start - s.action_frame_start), (s.frame_start, s.frame_end))
                for s, take in strips
            ]
            is_plain &= all(_is_plain(strip) for strip, _ in strips)
            if len(strips) == 1 and _is_plain(strips[0][0]) and strips[0][0].extrapolation == "HOLD":
                covered |= paths
    if len(shown) == 1 and is_plain:
        result.playing = shown[0][0]
    elif shown:
        result.composed = [take for take, _ in shown]
        result.composition = min(span[0] for _, span in shown), max(span[1] for _, span in shown)
    return result


def _take(user: Any, track: str) -> Take | None:
    if (slot := versions.slot_in(user)) is None:
        return None
    is_named = versions.CLIPS_BY_TRACK and track and not track.startswith(("NlaTrack", "[Action Stash]"))
    return Take(track if is_named else user.action.name, user.action, slot)


def _is_plain(strip: Any) -> bool:
    """Whether it plays all of its action once, as that is."""
    start, end = strip.action.frame_range
    is_whole = strip.action_frame_start <= start + 1e-3 and strip.action_frame_end >= end - 1e-3
    is_altered = (
        strip.use_reverse or strip.use_animated_influence or strip.use_animated_time or strip.modifiers
    )
    is_full = strip.blend_type == "REPLACE" and not (strip.blend_in or strip.blend_out)
    return is_whole and is_full and not is_altered and abs(strip.scale - 1) + abs(strip.repeat - 1) < 1e-4
