"""Reads a map from a file."""

from pathlib import Path

from ...rules.map_text import MAX_SIDE
from ...rules.refusal import Refusal

MAX_BYTES = 1 << 20


def read(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Refusal(f'"{path.name}" is over 1 MB. A map has at most {MAX_SIDE} × {MAX_SIDE} cells.')
        return data.decode("utf-8")
    except OSError as error:
        raise Refusal(f'Cannot read "{path}": {error.strerror}.') from error
    except UnicodeDecodeError as error:
        raise Refusal(f'"{path.name}" is not UTF-8 text. Save it as UTF-8.') from error
