"""Copies aspects from one object to another."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from bpy.types import ID, Object, bpy_prop_collection

from ...rules import data_paths
from ...scene.data import references
from ...scene.edits.parenting import Mount
from ...scene.quirks import versions
from ...scene.storage import stored
from . import aspects
from .aspects import ACTION, DATA, DRIVER, MATERIAL, ORDER, PARENT, TRACKS


def copy(
    paths: Sequence[str], source: Object, target: Object, twins: Mapping[Any, Any], kept: Collection[str] = ()
) -> None:
    """What the source lacks is removed. Where it points at one of the `twins`' keys, the target gets the value.

    `kept` are aspects of the target that must stay, even where new data comes.
    """
    _copy_data(paths, source, target, twins, kept)
    for path in paths:
        word, _, rest = path.partition(" ")
        # An aspect can have no place on the target: its bone or its modifier is gone, or it is of another type.
        with suppress(LookupError, AttributeError, TypeError):
            if word == PARENT:
                target.parent = twins.get(source.parent, source.parent)
                for name, value in vars(Mount.of(source)).items():
                    setattr(target, name, value)
                target.matrix_parent_inverse = source.matrix_parent_inverse
            elif word == ORDER:
                _copy_order(rest, source, target)
            elif word in (DRIVER, TRACKS, ACTION):
                _copy_animation(path, source, target, twins)
            elif word[0] != "@":
                _copy_value(path, source, target)
    references.redirect([target], twins)
    target.update_tag()


def _copy_data(
    paths: Sequence[str], source: Object, target: Object, twins: Mapping[Any, Any], kept: Collection[str]
) -> None:
    """Instances share their mesh, so they take the source's whole. Materials of their own go on the object."""
    slots = {int(path.split()[1]) for path in paths if path.startswith(MATERIAL)}
    if not (slots or DATA in paths) or source.type != target.type:
        return
    wanted = dict(enumerate(slot.material for slot in target.material_slots))
    for index, slot in enumerate(source.material_slots):
        if index in slots or index not in wanted:
            wanted[index] = twins.get(slot.material, slot.material)
    if DATA not in kept:
        target.data = twins.get(source.data, source.data)
    for index, slot in enumerate(target.material_slots):
        if slot.material != wanted[index]:
            slot.link = "OBJECT"
            slot.material = wanted[index]


def _copy_value(path: str, source: Any, target: Any) -> None:
    steps = data_paths.parse(path)
    *before, last = steps
    owner = _grown(target, source, before)
    try:
        value = data_paths.follow(source, steps)
    except LookupError:
        if not last.is_attribute:
            owner.remove(owner[last.name]) if isinstance(owner, bpy_prop_collection) else owner.pop(
                last.name, None
            )
        elif owner.bl_rna.properties[last.name].is_runtime:
            owner.property_unset(last.name)
        return
    if isinstance(owner, bpy_prop_collection):
        if last.name in owner:
            owner.remove(owner[last.name])
        item = owner.new(last.name, value.type) if before[-1].name == "modifiers" else owner.new(value.type)
        item.name = last.name
        _copy_all(value, item)
    elif last.is_attribute:
        if getattr(owner, last.name) != value:
            setattr(owner, last.name, value)
    else:
        _copy_property(last.name, data_paths.follow(source, before), owner)


def _grown(target: Any, source: Any, steps: list[data_paths.Step]) -> Any:
    """Follow the steps, and lengthen a list, such as a constraint's targets, where the source's is longer."""
    for count, step in enumerate(steps):
        if isinstance(step.name, int) and step.name == len(target):
            data_paths.follow(source, steps[: count + 1])
            target.add() if hasattr(target, "add") else target.new()
        target = data_paths.follow(target, [step])
    return target


def _copy_property(key: str, source: Any, target: Any) -> None:
    value = stored.plain(source[key])
    if type(stored.plain(target.get(key))) is not type(value) or isinstance(value, dict):
        target.pop(key, None)
    target[key] = value
    if isinstance(target, ID) and not isinstance(value, dict):
        target.id_properties_ui(key).update_from(source.id_properties_ui(key))


def _copy_all(source: Any, target: Any) -> None:
    for path in aspects.settable(source):
        with suppress(LookupError, AttributeError, TypeError):
            _copy_value(path, source, target)


def _copy_order(stack: str, source: Object, target: Object) -> None:
    """The artist's own items keep their places."""
    theirs, items = source.path_resolve(stack).keys(), target.path_resolve(stack)
    shared = iter([name for name in theirs if name in items])
    for place, name in enumerate([next(shared) if name in theirs else name for name in items.keys()]):  # noqa: SIM118
        items.move(items.find(name), place)


def _copy_animation(path: str, source: Object, target: Object, twins: Mapping[Any, Any]) -> None:
    """Blender's operator would do this, but evaluates the whole scene on each call."""
    theirs, own = source.animation_data, target.animation_data or target.animation_data_create()
    if path == ACTION:
        versions.play(
            own, theirs and twins.get(theirs.action, theirs.action), theirs and versions.slot_in(theirs)
        )
    elif path == TRACKS:
        for track in own.nla_tracks[:]:
            own.nla_tracks.remove(track)
        for track in theirs.nla_tracks if theirs else ():
            (twin := own.nla_tracks.new()).name = track.name
            for strip in (strip for strip in track.strips if strip.action):
                made = twin.strips.new(strip.name, int(strip.frame_start), strip.action)
                _copy_all(strip, made)
            twin.mute, twin.lock = track.mute, track.lock
    else:
        if curve := aspects.driver_of(target, path):
            own.drivers.remove(curve)
        if curve := aspects.driver_of(source, path):
            own.drivers.from_existing(src_driver=curve)
