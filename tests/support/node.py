"""The Khronos validator and three.js, in one long-lived Node process."""

import base64
import json
import subprocess
from functools import cache
from pathlib import Path


@cache
def _process():
    script = Path(__file__).with_name("inspect.mjs")
    return subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _ask(**request):
    print(json.dumps(request), file=_process().stdin, flush=True)
    answer = json.loads(_process().stdout.readline())
    assert "failure" not in answer, answer
    return answer


def assert_valid(path):
    assert _ask(validate=str(path)) == []


def load_in_three(path):
    return _ask(three=str(path))


def play_in_three(path, time):
    """Every triangle's corners, with all clips playing."""
    return _ask(three=str(path), time=time)


def decode(views):
    """The bytes of each pair of compressed data and its fields."""
    asked = [fields | {"data": base64.b64encode(data).decode()} for data, fields in views]
    return list(map(base64.b64decode, _ask(decode=asked)))
