"""A web server for this computer alone. It has no thread, and works only while it is pumped."""

import http.client
import io
import secrets
import selectors
import socket
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from ..gltf.elements import Bytes
from ..rules.refusal import Refusal

_MOST_REQUEST_BYTES, _MOST_CONNECTIONS = 32_768, 64
# After so long, a silent connection is dropped, and a waiting question gets an empty answer.
_PATIENCE_SECONDS, _SLICE_SECONDS = 30, 0.005


class Response(NamedTuple):
    status: HTTPStatus
    chunks: Sequence[Bytes] = ()
    content_type: str = "text/plain"


@dataclass
class _Connection:
    heard: float
    request: bytes = b""
    # Once the request is whole: the path that waits for its answer, and then what is left to send.
    path: str | None = None
    unsent: deque[memoryview] = field(default_factory=deque)


class Server:
    """`answer` is given the path below the secret address. While it gives None, it is asked again at each pump."""

    def __init__(self, answer: Callable[[str], Response | None], headers: Mapping[str, str]) -> None:
        try:
            self._listener = socket.create_server(("127.0.0.1", 0))
        except OSError as error:
            raise Refusal(f"The preview cannot listen on this computer: {error.strerror}.") from error
        self._listener.setblocking(False)
        self._answer, self._headers, self._selector = answer, headers, selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._connections: dict[socket.socket, _Connection] = {}
        self._host, self._root = (
            f"127.0.0.1:{self._listener.getsockname()[1]}",
            f"/{secrets.token_urlsafe(24)}/",
        )
        self.address = f"http://{self._host}{self._root}"

    def close(self) -> None:
        for each in (*self._connections, self._listener):
            each.close()
        self._selector.close()
        self._connections.clear()

    def pump(self, wait: float = 0) -> bool:
        """Do what can be done now, for a few milliseconds at most. Says whether there was anything."""
        deadline, was_busy = time.monotonic() + wait + _SLICE_SECONDS, False
        for client, connection in list(self._connections.items()):
            is_overdue = time.monotonic() - connection.heard > _PATIENCE_SECONDS
            if connection.path is not None:
                self._try_to_answer(
                    client, connection, Response(HTTPStatus.NO_CONTENT) if is_overdue else None
                )
            elif is_overdue:
                self._drop(client)
        while (ready := self._selector.select(wait * (not was_busy))) and not (
            was_busy and time.monotonic() > deadline
        ):
            was_busy = True
            for key, _ in ready:
                self._serve(key.fileobj)
        return was_busy

    def _serve(self, client: socket.socket) -> None:
        try:
            if client is self._listener:
                self._accept()
            elif connection := self._connections.get(client):
                (self._send if connection.unsent else self._receive)(client, connection)
                connection.heard = time.monotonic()
        except BlockingIOError:
            return
        except OSError:
            self._drop(client)

    def _accept(self) -> None:
        client, _ = self._listener.accept()
        if len(self._connections) >= _MOST_CONNECTIONS:
            self._drop(next(iter(self._connections)))
        client.setblocking(False)
        self._connections[client] = _Connection(time.monotonic())
        self._selector.register(client, selectors.EVENT_READ)

    def _drop(self, client: socket.socket) -> None:
        if self._connections.pop(client, None):
            self._selector.unregister(client)
            client.close()

    def _receive(self, client: socket.socket, connection: _Connection) -> None:
        connection.request += (data := client.recv(_MOST_REQUEST_BYTES))
        if not data or len(connection.request) > _MOST_REQUEST_BYTES:
            self._drop(client)
        elif b"\r\n\r\n" in connection.request and connection.path is None:
            if isinstance(found := self._path_in(connection.request), str):
                connection.path = found
                self._try_to_answer(client, connection)
            else:
                self._respond(client, connection, Response(found))

    def _path_in(self, request: bytes) -> str | HTTPStatus:
        line, _, rest = request.partition(b"\r\n")
        try:
            method, target, _ = line.decode("ascii").split()
            hosts = http.client.parse_headers(io.BytesIO(rest)).get_all("Host")
        except (ValueError, http.client.HTTPException):
            return HTTPStatus.BAD_REQUEST
        # Another name for this address is a page from elsewhere, whose name has been pointed here.
        if hosts != [self._host]:
            return HTTPStatus.FORBIDDEN
        if not secrets.compare_digest(target[: len(self._root)], self._root):
            return HTTPStatus.NOT_FOUND
        return target[len(self._root) :] if method == "GET" else HTTPStatus.METHOD_NOT_ALLOWED

    def _try_to_answer(
        self, client: socket.socket, connection: _Connection, otherwise: Response | None = None
    ) -> None:
        if response := self._answer(connection.path) or otherwise:
            self._respond(client, connection, response)

    def _respond(self, client: socket.socket, connection: _Connection, response: Response) -> None:
        status, chunks, content_type = response
        connection.heard = time.monotonic()
        headers = {
            **self._headers,
            "Content-Type": content_type,
            "Content-Length": sum(map(len, chunks)),
            "Connection": "close",
        }
        lines = [
            f"HTTP/1.1 {status.value} {status.phrase}",
            *(f"{name}: {value}" for name, value in headers.items()),
            "",
            "",
        ]
        connection.path, connection.unsent = (
            None,
            deque(map(memoryview, ["\r\n".join(lines).encode(), *filter(None, chunks)])),
        )
        self._selector.modify(client, selectors.EVENT_WRITE)

    def _send(self, client: socket.socket, connection: _Connection) -> None:
        if rest := connection.unsent[0][client.send(connection.unsent[0]) :]:
            connection.unsent[0] = rest
        else:
            connection.unsent.popleft()
        if not connection.unsent:
            self._drop(client)
