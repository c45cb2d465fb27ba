"""Reads and edits the tags and kinds of entities."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from bpy.types import Object, Scene

from ...rules import names, tags
from ...rules.refusal import Refusal
from ...rules.tags import TagList, Tags
from ...rules.wording import listed, quoted
from ..data import collection_tree
from ..storage import stored, tag_colors, trash_records
from .outcome import Outcome

SOURCES = ("COLLECTION", "NAME", "MATERIAL")


def tag_lists(objects: Sequence[Object]) -> list[TagList]:
    return [
        tags.parse_stored(value) if type(value) is str else tags.read_stored(value)
        for value in stored.read_all(objects, stored.TAGS)
    ]


def author_tags(obj: Object) -> Tags:
    """The game's view."""
    return tag_lists([obj])[0].valid


def kind(obj: Object) -> str:
    return tags.read_kind(stored.read(obj, stored.KIND))


def platform_tags(objects: Sequence[Object], scene: Scene) -> list[Tags]:
    entities = set(scene.objects)
    kinds, seats = stored.read_all(objects, stored.KIND), stored.read_all(objects, stored.SEAT)
    owned = trash_records.held() - entities
    return [
        (tags.INTERNAL,)
        if obj in owned
        else tags.platform_tags(tags.read_kind(kind), seat is not None, obj.parent in entities)
        for obj, kind, seat in zip(objects, kinds, seats)
    ]


def editor_tags(objects: Sequence[Object], scene: Scene) -> list[Tags]:
    """The editor's view: author tags, then platform tags."""
    return [own.valid + platform for own, platform in zip(tag_lists(objects), platform_tags(objects, scene))]


def census(tag_sets: Iterable[Tags]) -> dict[str, int]:
    """How many of the sets hold each tag: author tags first, then platform tags, each by name."""
    counts: Counter[str] = Counter()
    for own, holders in Counter(tag_sets).items():
        for tag in own:
            counts[tag] += holders
    return {tag: counts[tag] for tag in sorted(counts, key=lambda tag: (tag.startswith(tags.PLATFORM), tag))}


def matching(scene: Scene, filter_text: str, match_all: bool = False) -> list[Object]:
    objects, wanted = scene.objects[:], tags.parse_filter(filter_text)
    if any(tag.startswith(tags.PLATFORM) for tag in wanted):
        held = editor_tags(objects, scene)
    else:
        held = [own.valid for own in tag_lists(objects)]
    verdicts = {own: tags.matches(own, wanted, match_all) for own in set(held)}
    return [obj for obj, own in zip(objects, held) if verdicts[own]]


def _edits(objects: Sequence[Object], change: Callable[[TagList], TagList]) -> list[tuple[Object, str]]:
    """The new text of each object that `change` alters. Objects with equal tags are worked out once."""
    results: dict[str | None, str | None] = {}
    edits = []
    for obj, value in zip(objects, stored.read_all(objects, stored.TAGS)):
        text = value if type(value) is str else tags.stored_text(value)
        if text not in results:
            results[text] = _edited(obj, text, change)
        if (result := results[text]) is not None:
            edits.append((obj, result))
    return edits


def _edited(obj: Object, text: str | None, change: Callable[[TagList], TagList]) -> str | None:
    before = tags.parse_stored(text or "")
    if (after := change(before)) == before:
        return None
    if text is None:
        raise Refusal(f"dt_tags on {quoted(obj.name)} is not text. Change or remove that custom property.")
    if len(after.valid) > tags.MAX_TAGS:
        raise Refusal(f"{quoted(obj.name)} would have more than {tags.MAX_TAGS} tags. Remove some first.")
    return after.text


def _edit(objects: Sequence[Object], change: Callable[[TagList], TagList]) -> Outcome:
    local, skipped = stored.editable(objects)
    edits = _edits(local, change)
    stored.write_all(edits, stored.TAGS)
    return Outcome(len(edits), skipped)


def add(objects: Sequence[Object], text: str) -> Outcome:
    new = tags.parse_entry(text)
    return _edit(objects, lambda own: own.adding(new))


def would_add(objects: Sequence[Object], text: str) -> bool:
    """Whether `add` would change anything. It refuses what `add` would."""
    return bool(_edits(stored.editable(objects)[0], partial(TagList.adding, tags=tags.parse_entry(text))))


def remove(objects: Sequence[Object], text: str) -> Outcome:
    """Invalid entries can be removed too, by their spelling."""
    old = tags.parse_filter(text)
    if not old or any(map(tags.problem, old)):
        invalid = {entry.lower() for own in tag_lists(objects) for entry in own.invalid}
        if not invalid.intersection(old):
            tags.parse_entry(text)
    return _edit(objects, lambda own: own.removing(old))


def respell(objects: Sequence[Object]) -> Outcome:
    """Turn invalid entries into the tags that they meant."""
    return _edit(objects, TagList.respelling)


def rename(scene: Scene, old_text: str, new_text: str) -> Outcome:
    """Rename a tag across the scene. Where the new one exists, the two merge."""
    old, new = tags.parse_entry(old_text), tags.parse_entry(new_text)
    if len(old) > 1 or len(new) > 1:
        raise Refusal("Rename one tag at a time, without commas.")
    if not (holders := matching(scene, old[0])):
        raise Refusal(f"Nothing in the scene is tagged {quoted(old[0])}.")
    outcome = _edit(holders, lambda own: own.renaming(old[0], new[0]))
    tag_colors.follow(scene, old[0], new[0])
    return outcome


def set_kind(objects: Sequence[Object], text: str) -> Outcome:
    if (new := text.strip().lower()) not in tags.KINDS:
        raise Refusal(f"{quoted(text)} is no kind. Use one of {', '.join(tags.KINDS)}.")
    local, skipped = stored.editable(objects)
    value = None if new == tags.DEFAULT_KIND else new
    edits = [(obj, value) for obj, old in zip(local, stored.read_all(local, stored.KIND)) if old != value]
    stored.write_all(edits, stored.KIND)
    return Outcome(len(edits), skipped)


def add_from(objects: Sequence[Object], scene: Scene, source: str) -> Outcome:
    """Tag each object with the names of its collections, its own name, or its materials."""
    local, skipped = stored.editable(objects)
    groups: dict[tuple[str, ...], list[Object]] = {}
    for obj, found in zip(local, _source_names(local, scene, source)):
        groups.setdefault(tuple(map(names.stem, found)), []).append(obj)
    edits = []
    for stems, members in groups.items():
        edits += _edits(members, partial(TagList.adding, tags=list(filter(None, map(tags.suggest, stems)))))
    stored.write_all(edits, stored.TAGS)
    unspellable = sorted({stem for stems in groups for stem in stems if not tags.suggest(stem)})
    remark = f"no tag can be made of {listed(unspellable)}, since tags are a-z and 0-9" if unspellable else ""
    return Outcome(len(edits), skipped, remark)


def _source_names(objects: Sequence[Object], scene: Scene, source: str) -> list[list[str]]:
    if source == "NAME":
        return [[obj.name] for obj in objects]
    if source == "MATERIAL":
        return [[slot.material.name for slot in obj.material_slots if slot.material] for obj in objects]
    if source != "COLLECTION":
        raise Refusal(f"{quoted(source)} is no source of tags. Use one of {', '.join(SOURCES)}.")
    homes = collection_tree.homes(scene)
    return [[home.name for home in homes.get(obj, ()) if home != scene.collection] for obj in objects]
