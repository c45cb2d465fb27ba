"""What a tag is, how tags are stored as text, and how a filter matches them."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from .refusal import Refusal
from .wording import quoted

MAX_LENGTH = 32
MAX_TAGS = 100
KINDS = ("card", "deck", "die", "token", "board", "bag", "button", "custom")
DEFAULT_KIND = "custom"
PLATFORM = "dt:"
INTERNAL = "dt:internal"

_VALID = re.compile(rf"[a-z0-9_-]{{1,{MAX_LENGTH}}}")
_FORBIDDEN = re.compile(r"[^a-z0-9_-]+")

Tags = tuple[str, ...]


def suggest(text: str) -> str:
    """The nearest valid spelling; empty when nothing of the text can be kept."""
    letters = unicodedata.normalize("NFKD", text.casefold().strip().removeprefix(PLATFORM))
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _FORBIDDEN.sub("-", plain).strip("-")[:MAX_LENGTH].rstrip("-")


def problem(entry: str) -> str | None:
    """Why the entry is no author tag, with a spelling that is."""
    tag = entry.strip().lower()
    if _VALID.fullmatch(tag):
        return None
    if tag.startswith(PLATFORM):
        cause = "is a platform tag: dt: tags are computed and cannot be typed"
    elif forbidden := _FORBIDDEN.search(tag):
        sign = forbidden.group()[0]
        cause = "has a space" if sign.isspace() else f"has {sign!r}"
    else:
        cause = f"is longer than {MAX_LENGTH} characters"
    better = suggest(entry)
    way_out = f'Try "{better}".' if better else "Use a-z, 0-9, _ and -."
    return f"{quoted(entry.strip())} {cause}. {way_out}"


def respelled(entry: str) -> str:
    """The valid tag that a misspelled entry meant, or "". A forged platform tag meant no author tag."""
    return suggest(entry) if problem(entry) and not entry.lower().startswith(PLATFORM) else ""


def entries(text: str) -> Tags:
    """The comma-separated entries, trimmed, as they are spelled."""
    return tuple(filter(None, map(str.strip, text.split(","))))


def parse_filter(text: str) -> Tags:
    """The tags to look for. One that nothing can have is kept, so that it matches nothing."""
    return tuple(dict.fromkeys(entries(text.lower())))


def parse_entry(text: str) -> Tags:
    """The author tags that were typed. One bad tag refuses them all."""
    for entry in entries(text):
        if cause := problem(entry):
            raise Refusal(cause)
    if not (tags := parse_filter(text)):
        raise Refusal("No tag was given. Type one, such as enemy.")
    return tags


@dataclass(frozen=True)
class TagList:
    """The stored tags of one entity. Invalid entries ride along, so that no edit destroys them."""

    valid: Tags = ()
    invalid: Tags = ()

    @property
    def text(self) -> str:
        return ", ".join(self.valid + self.invalid)

    def adding(self, tags: Iterable[str]) -> "TagList":
        """The result may hold more than `MAX_TAGS`; the caller knows whom to name in the refusal."""
        return TagList(tuple(dict.fromkeys((*self.valid, *tags))), self.invalid)

    def removing(self, tags: Collection[str]) -> "TagList":
        return TagList(
            tuple(tag for tag in self.valid if tag not in tags),
            tuple(entry for entry in self.invalid if entry.lower() not in tags),
        )

    def respelling(self) -> "TagList":
        kept = tuple(entry for entry in self.invalid if not respelled(entry))
        return TagList(self.valid, kept).adding(filter(None, map(respelled, self.invalid)))

    def renaming(self, old: str, new: str) -> "TagList":
        return TagList(tuple(dict.fromkeys(new if tag == old else tag for tag in self.valid)), self.invalid)


def stored_text(value: object) -> str | None:
    """A stored value as comma-separated text, or None when it is neither text nor a list of texts."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return ",".join(value)
    return "" if value is None else None


@lru_cache(maxsize=1 << 14)
def parse_stored(text: str) -> TagList:
    """Read hand-edited text. Tags past the hundredth count as invalid."""
    spelled = entries(text)
    valid = tuple(dict.fromkeys(entry.lower() for entry in spelled if _VALID.fullmatch(entry.lower())))
    invalid = tuple(entry for entry in spelled if not _VALID.fullmatch(entry.lower()))
    return TagList(valid[:MAX_TAGS], valid[MAX_TAGS:] + invalid)


def read_stored(value: object) -> TagList:
    """Read any stored value. What is not text is an invalid entry."""
    if (text := stored_text(value)) is not None:
        return parse_stored(text)
    items = value if isinstance(value, list) else [value]
    sound = parse_stored(",".join(item for item in items if isinstance(item, str)))
    return TagList(
        sound.valid, sound.invalid + tuple(repr(item) for item in items if not isinstance(item, str))
    )


def read_kind(value: object) -> str:
    kind = value.strip().lower() if isinstance(value, str) else DEFAULT_KIND
    return kind if kind in KINDS else DEFAULT_KIND


@lru_cache
def platform_tags(kind: str, is_seat: bool, is_child: bool) -> Tags:
    tags = ("dt:seat-group",) if is_seat else ("dt:object", f"dt:kind:{kind}")
    return (*tags, "dt:child") if is_child else tags


def matches(tags: Collection[str], wanted: Tags, match_all: bool = False) -> bool:
    """An empty filter matches everything."""
    return not wanted or (all if match_all else any)(tag in tags for tag in wanted)


def toggled(filter_text: str, tag: str) -> str:
    """The filter with the tag switched on or off."""
    wanted = parse_filter(filter_text)
    return ", ".join([other for other in wanted if other != tag] if tag in wanted else [*wanted, tag])
