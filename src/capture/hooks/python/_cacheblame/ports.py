"""In a trial: servers listen on loopback, and on a free port, since the user's own server may still be running."""

from __future__ import annotations

import errno
import os
import socket

from .patching import around, guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def move(recorded_ports: list[int], folder: str, tell_driver: Callable[[dict[str, Any]], object]) -> None:
    @around(socket.socket, "bind")
    def _bind(bind: Callable[..., None], server: socket.socket, address: Any) -> None:
        if not _is_tcp(server):
            bind(server, address)
            return
        host = "127.0.0.1" if server.family == socket.AF_INET else "::1"
        asked = address[1]
        try:
            bind(server, (host, 0 if asked in recorded_ports else asked))
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
            bind(server, (host, 0))
        # uvloop listens without Python's help, so this is the last chance to tell.
        report(asked, host, server.getsockname()[1])

    @guarded
    def report(asked: int, host: str, port: int) -> None:
        if asked not in (0, port) and host == "127.0.0.1":
            with open(os.path.join(folder, str(asked)), "w") as file:
                file.write(str(port))
        # The variables go along, because a request may need a key that the server has read from an env file.
        tell_driver({"type": "listening", "asked": asked, "host": host, "port": port, "env": dict(os.environ)})

    @guarded
    def moved(port: int) -> int:
        with open(os.path.join(folder, str(port))) as file:
            return int(file.read())

    def connect(original: Callable[..., Any], client: socket.socket, address: Any) -> Any:
        """The trial's own clients follow its servers, and never reach the user's on the old port."""
        port = _is_tcp(client) and address[0] in ("localhost", "127.0.0.1", "::1") and moved(address[1])
        return original(client, (address[0], port, *address[2:]) if port else address)

    for name in ("connect", "connect_ex"):
        around(socket.socket, name)(connect)


def _is_tcp(one: socket.socket) -> bool:
    return one.family in (socket.AF_INET, socket.AF_INET6) and one.type == socket.SOCK_STREAM
