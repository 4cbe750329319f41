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
    """`folder` gets a file for each moved port, which is named after the old port and holds the new one."""

    @around(socket.socket, "bind")
    def _bind(bind: Callable[..., None], server: socket.socket, address: Any) -> None:
        if not _is_tcp(server):
            bind(server, address)
            return
        host = "127.0.0.1" if server.family == socket.AF_INET else "::1"
        asked_port = address[1]
        try:
            bind(server, (host, 0 if asked_port in recorded_ports else asked_port))
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
            bind(server, (host, 0))
        # This cannot wait for `listen`, which uvloop calls outside Python.
        report(asked_port, host, server.getsockname()[1])

    @guarded
    def report(asked_port: int, host: str, port: int) -> None:
        if asked_port not in (0, port) and host == "127.0.0.1":
            with open(os.path.join(folder, str(asked_port)), "w") as file:
                file.write(str(port))
        # The variables go along, because a request may need a key that the server has read from an env file.
        tell_driver({"type": "listening", "asked": asked_port, "host": host, "port": port, "env": dict(os.environ)})

    @guarded
    def moved_port(port: int) -> int:
        """A port that was not moved has no file, and `guarded` then gives None."""
        with open(os.path.join(folder, str(port))) as file:
            return int(file.read())

    def connect(original: Callable[..., Any], client: socket.socket, address: Any) -> Any:
        """The trial's own clients follow its servers, and never reach the user's on the old port."""
        is_local = _is_tcp(client) and address[0] in ("localhost", "127.0.0.1", "::1")
        port = moved_port(address[1]) if is_local else None
        return original(client, (address[0], port, *address[2:]) if port else address)

    for name in ("connect", "connect_ex"):
        around(socket.socket, name)(connect)


def _is_tcp(endpoint: socket.socket) -> bool:
    return endpoint.family in (socket.AF_INET, socket.AF_INET6) and endpoint.type == socket.SOCK_STREAM
