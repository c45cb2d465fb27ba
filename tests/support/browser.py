"""Chromium, in one long-lived process, and a server on this machine for the pages of the tests."""

import json
import select
import shutil
import subprocess
import threading
from functools import cache
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import pytest

TESTS = Path(__file__).parents[1]
PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
needed = pytest.mark.skipif(not PROGRAM, reason="Chromium is not installed")
_FOLDERS = {"": TESTS, "engines": TESTS.parent / "dicey_maker" / "engines"}


@cache
def _process():
    command = ["node", Path(__file__).with_name("browser.mjs"), PROGRAM]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def call(method, *values, meanwhile=None):
    """A method of Playwright's page, such as `mouse.click`. `meanwhile` gives the seconds until it is due again."""
    print(json.dumps([method, *values]), file=_process().stdin, flush=True)
    while meanwhile and not select.select([_process().stdout], [], [], meanwhile())[0]:
        pass
    answer = json.loads(_process().stdout.readline())
    assert "failure" not in answer, answer["failure"]
    return answer["value"]


def open_page(url, width=1280, height=720):
    call("open", {"width": width, "height": height})
    call("goto", url)


class _Files(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        first, _, rest = unquote(path)[1:].partition("/")
        return str(_FOLDERS[first] / rest if first in _FOLDERS else TESTS / first / rest)

    def log_message(self, *_):
        pass


@cache
def _address():
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Files)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"


def run(page, function, path, *values):
    """What a function on one of the tests' pages makes of a file."""
    _FOLDERS["out"] = path.parent
    open_page(f"{_address()}/support/{page}.html")
    return call("evaluate", f"({function})(...{json.dumps([f'/out/{quote(path.name)}', *values])})")


def draw(path, side=48, with_module=False):
    """What three.js draws of a file, and in how many calls."""
    found = run("draw", "draw", path, side, with_module)
    return np.reshape(found["pixels"], (side, side, 4)), found["calls"]
