"""All that the preview's address has: the viewer, the last good export, and the news."""

import base64
import hashlib
import re
from http import HTTPStatus
from pathlib import Path
from typing import Any

from ..gltf.elements import Json, to_json
from ..rules.refusal import Refusal
from .content import Content
from .server import Response, Server

VIEWER = Path(__file__).with_name("viewer")
_MODULE = Path(__file__).parents[1] / "engines" / "three" / "dicey.js"
_TYPES = {".html": "text/html; charset=utf-8", ".css": "text/css", ".js": "text/javascript"}
_BYTES = "application/octet-stream"


def _headers() -> dict[str, str]:
    """The page can load nothing from elsewhere, and run no script but our files and its import map."""
    (import_map,) = re.findall(
        r'"importmap">(.*?)</script>', (VIEWER / "index.html").read_text(encoding="utf-8"), re.DOTALL
    )
    digest = base64.b64encode(hashlib.sha256(import_map.encode()).digest()).decode()
    scripts = f"script-src 'self' 'wasm-unsafe-eval' 'sha256-{digest}'"
    return {
        "Content-Security-Policy": f"default-src 'self' blob: data:; {scripts}; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
    }


class Site:
    def __init__(self) -> None:
        if not (VIEWER / "three" / "build" / "three.module.js").is_file():
            raise Refusal(
                "Preview needs three.js, which this copy of Dicey Maker was built without. "
                "Build it again where npm is installed."
            )
        found = {
            path.relative_to(VIEWER).as_posix(): path for path in VIEWER.rglob("*") if path.suffix in _TYPES
        }
        self._files = found | {"": found["index.html"], "dicey.js": _MODULE}
        self._content = Content()
        # Each item with the number of the change that last set it.
        self._news: dict[str, tuple[int, Any]] = {}
        self._changes = 0
        self.server = Server(self._answer, _headers())

    def tell(self, **news: Any) -> None:
        for key, value in news.items():
            if key not in self._news or self._news[key][1] != value:
                self._changes += 1
                self._news[key] = self._changes, value

    def show(self, content: Content, **news: Any) -> None:
        self._content = content
        self.tell(layout=content.layout, **news)

    def _answer(self, path: str) -> Response | None:
        kind, _, rest = path.partition("/")
        if file := self._files.get(path):
            return Response(HTTPStatus.OK, [file.read_bytes()], _TYPES[file.suffix])
        if kind == "news" and re.fullmatch(r"\d{1,12}", rest):
            return self._news_since(int(rest))
        if kind == "pieces" and all(map(self._content.pieces.__contains__, names := rest.split(","))):
            return Response(
                HTTPStatus.OK, [chunk for name in names for chunk in self._content.pieces[name]], _BYTES
            )
        return Response(HTTPStatus.NOT_FOUND)

    def _news_since(self, change: int) -> Response | None:
        """The page's question waits until there is some."""
        if change >= self._changes:
            return None
        news: Json = {key: value for key, (when, value) in self._news.items() if when > change}
        return Response(
            HTTPStatus.OK,
            [to_json(news | {"change": self._changes}).encode(errors="replace")],
            "application/json",
        )
