"""Three-way merges: what something was, what its source is now, and what the artist has made of it."""

from typing import Any

from . import behaviors, tags


def merged(base: Any, theirs: Any, ours: Any) -> Any:
    """Takes their changes where we made none. Dictionaries merge key by key, and None is an absent value."""
    if ours == base:
        return theirs
    if theirs == base or not isinstance(theirs, dict) or not isinstance(ours, dict):
        return ours
    base = base if isinstance(base, dict) else {}
    values = {key: merged(base.get(key), theirs.get(key), ours.get(key)) for key in theirs | ours}
    return {key: value for key, value in values.items() if value is not None}


def stored_tags(base: Any, theirs: Any, ours: Any) -> Any:
    was, new, own = map(tags.read_stored, (base, theirs, ours))
    valid = tuple(merged(*(dict.fromkeys(each.valid, True) for each in (was, new, own))))
    return ours if set(valid) == set(own.valid) else tags.TagList(valid[: tags.MAX_TAGS], own.invalid).text


def stored_behaviors(base: Any, theirs: Any, ours: Any) -> Any:
    """Damaged text is the artist's to mend, so it stays."""
    # A reference is None here, which to a merge is absent. So it goes in the form that a file has.
    was, new, own = (
        {
            b["type"]: {k: {"type": "Object"} if v is None else v for k, v in b.items()}
            for b in behaviors.read_stored(each)[0]
        }
        for each in (base, theirs, ours)
    )
    result = merged(was, new, own)
    return (
        ours
        if result == own or behaviors.read_stored(ours)[1]
        else behaviors.stored_text(list(result.values()))
    )
