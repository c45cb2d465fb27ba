"""The preview's server gives out the viewer and the export, and nothing else."""

import json
import socket
import time
from contextlib import suppress
from urllib.parse import urlsplit

import bpy
import pytest

from dicey_maker.ui import preview_timer
from tests.support import make
from tests.support.snapshots import snapshot


@pytest.fixture
def ask(running):
    preview, tick = running
    address = urlsplit(preview.site.server.address)

    def run(path, host=address.netloc, method="GET", root=address.path):
        with socket.create_connection((address.hostname, address.port)) as client:
            client.sendall(f"{method} {root}{path} HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
            client.setblocking(False)
            answer, deadline = b"", time.monotonic() + 20
            while time.monotonic() < deadline:
                tick()
                with suppress(BlockingIOError):
                    if not (data := client.recv(1 << 20)):
                        break
                    answer += data
        return int(answer[9:12]), answer.partition(b"\r\n\r\n")[2]

    run.address = address
    return run


def test_it_serves_the_viewer_and_the_export_and_changes_nothing(ask, running):
    make.cube(dt_tags="crate")
    before = snapshot()
    assert (ask.address.hostname, len(ask.address.path) > 30) == ("127.0.0.1", True)
    assert [ask(path)[0] for path in ("", "main.js", "dicey.js", "three/build/three.core.js")] == [200] * 4
    running[0].flush()
    layout = json.loads(ask("news/0")[1])["layout"]
    assert json.loads(ask(f"pieces/{layout['json']}")[1])["nodes"][0]["extras"] == {"dt_tags": ["crate"]}
    assert snapshot() == before and not bpy.data.filepath


def test_a_question_that_has_waited_long_gets_an_empty_answer(ask, monkeypatch):
    monkeypatch.setattr("dicey_maker.preview.server._PATIENCE_SECONDS", 0.5)
    assert ask("news/999") == (204, b"")


def test_it_refuses_all_else(ask):
    assert ask("", root="/")[0] == ask("", root=ask.address.path[:-2] + "!/")[0] == 404
    assert [ask("", host)[0] for host in ("example.com", f"localhost:{ask.address.port}", "")] == [403] * 3
    assert (ask("news/0", method="POST")[0], ask("a b")[0], ask("é")[0]) == (405, 400, 400)
    assert {
        ask(path)[0]
        for path in ("../site.py", "%2e%2e/site.py", "three/LICENSE/..", "pieces/", "pieces/abc", "news/x")
    } == {404}


def test_a_client_that_says_nothing_or_reads_nothing_holds_up_no_other(ask):
    place = (ask.address.hostname, ask.address.port)
    with socket.create_connection(place), socket.create_connection(place) as deaf:
        deaf.sendall(
            f"GET {ask.address.path}three/build/three.core.js HTTP/1.1\r\nHost: {ask.address.netloc}\r\n\r\n".encode()
        )
        assert ask("")[0] == 200


@pytest.mark.parametrize("end", [lambda: bpy.ops.dicey.preview_stop(), make.new_file])
def test_it_ends_on_a_click_and_with_the_file(end, ask):
    end()
    assert not preview_timer.current()
    with pytest.raises(ConnectionRefusedError):
        ask("")
