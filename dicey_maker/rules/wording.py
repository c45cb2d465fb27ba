"""Counts and lists as they read in a message."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """Give "1 object" or "1,200 objects"."""
    ending = "" if count == 1 else "es" if noun.endswith("sh") else "s"
    return f"{count:,} {noun}{ending}"


def quoted(text: str, most: int = 48) -> str:
    """Put the user's text in quotes, cut short if it would swamp the message."""
    return f'"{text}"' if len(text) <= most else f'"{text[:most]}…"'


def listed(names: Iterable[str], most: int = 3) -> str:
    """Name the first few, and count the rest."""
    names = list(names)
    shown = ", ".join(map(quoted, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def last_line(error: BaseException) -> str:
    """The cause in an operator's error, which can hold a whole traceback."""
    lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ") if lines else type(error).__name__
