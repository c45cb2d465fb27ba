"""A prefab's picture in its file."""

import base64
import json
from pathlib import Path

from ...scene.data import images

_PREFIX = "data:image/png;base64,"
_MOST_BYTES = 4 << 20


def to_json(png: bytes) -> bytes:
    return json.dumps({"dataUrl": _PREFIX + base64.b64encode(png).decode()}).encode()


def read(path: Path) -> bytes | None:
    """The picture, or None if the file is missing or broken."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            return None
        data = base64.b64decode(json.loads(path.read_bytes())["dataUrl"].partition(",")[2])
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return data if images.mime_type(data) else None
