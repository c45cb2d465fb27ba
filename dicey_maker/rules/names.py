"""Names: Blender's numeric suffix, and what is safe as a file name everywhere."""

import re
import unicodedata
from collections.abc import Iterable

from .refusal import Refusal
from .wording import quoted

MAX_FILE_NAME_BYTES = 120

_SUFFIX = re.compile(r"\.\d{3,}$")
_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def stem(name: str) -> str:
    """Drop the ".001" that Blender adds to keep names apart."""
    return _SUFFIX.sub("", name)


def engine_name(name: str) -> str:
    """The name as three.js keeps it: spaces become underscores, dots and brackets go."""
    return re.sub(r"[\[\].:/]", "", re.sub(r"\s", "_", name))


def godot_name(name: str) -> str:
    return re.sub(r'[.:@/"%]', "_", name)


def import_hint(name: str, hints: Iterable[str]) -> str | None:
    """The hint that Godot finds in a name: after a $, or at its end after - or _, whatever numbers follow."""
    bare = re.sub(r"[\d\s_]+$", "", godot_name(name).lower())
    return next(
        (hint for hint in hints if f"${hint}" in bare or bare.endswith((f"-{hint}", f"_{hint}"))), None
    )


def folded(name: str) -> str:
    """Two file names are the same file on Windows or macOS when these are equal."""
    return unicodedata.normalize("NFC", name).casefold()


def file_name_problem(name: str) -> str | None:
    """Why the name is no safe file name on Windows, macOS and Linux, if it is not."""
    if not name.strip():
        return "The name is empty. Type one."
    if unsafe := _UNSAFE.search(name):
        cause = f"has {unsafe.group()!r}, which a file name cannot hold"
    elif name != name.strip(" ."):
        cause = "starts or ends with a dot or a space, which some systems drop or hide"
    elif _DEVICE.fullmatch(name):
        cause = "is a device name on Windows"
    elif len(name.encode()) > MAX_FILE_NAME_BYTES:
        cause = f"is longer than {MAX_FILE_NAME_BYTES} bytes"
    else:
        return None
    return f"{quoted(name)} {cause}. Try {quoted(as_file_name(name))}."


def check_file_name(name: str, taken: Iterable[str] = ()) -> None:
    """Refuse an unsafe name, and one that some systems cannot tell from a name already taken."""
    if problem := file_name_problem(name):
        raise Refusal(problem)
    for other in taken:
        if other != name and folded(other) == folded(name):
            raise Refusal(
                f"{quoted(name)} differs from {quoted(other)} only in case or accents' encoding, "
                "which is one file on Windows and macOS. Use that name, or another."
            )


def as_file_name(text: str) -> str:
    """The nearest safe file name, with room left for a number."""
    safe = _UNSAFE.sub("_", text).encode()[: MAX_FILE_NAME_BYTES - 10].decode(errors="ignore")
    safe = re.sub(r"^[\s.]+|[\s.]+$", "", safe) or "unnamed"
    return f"_{safe}" if _DEVICE.fullmatch(safe) else safe


def distinct_file_names(texts: Iterable[str], besides: Iterable[str] = ()) -> list[str]:
    """A safe file name for each text, no two of them the same file, and none among those `besides`."""
    names, taken = [], set(map(folded, besides))
    for text in texts:
        name = base = as_file_name(text)
        number = 1
        while folded(name) in taken:
            number += 1
            name = f"{base}-{number}"
        taken.add(folded(name))
        names.append(name)
    return names
