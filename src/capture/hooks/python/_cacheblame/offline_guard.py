"""Under --offline: refuses each connection to another machine, and each model request that was not diverted."""

from __future__ import annotations

import os
import re
import socket
import sys

from .imports import after_import
from .patching import around
from .paths import is_model_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

PROVIDER_PORT, PROXY_PORT = map(int, os.environ["CACHEBLAME_OFFLINE"].split(","))
# The last alternative is the empty host, which also means this machine.
LOOPBACK = re.compile(r"(?:(?:.+\.)?localhost\.?|(?:::ffff:)?127(?:\.\d+){3}|0\.0\.0\.0|::1?|)", re.IGNORECASE)
_REQUEST_LINE = re.compile(rb"([A-Z]+) (\S+) HTTP/1")
# So much of each write is searched for a request line and an Upgrade header.
_INSPECTED_BYTES = 2048


def install() -> None:
    sys.addaudithook(_guard_connections)
    _guard_writes(socket.socket, "send", "sendall")
    after_import("ssl", _guard_tls_writes)


def _guard_connections(event: str, args: tuple[Any, ...]) -> None:
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple) and args[0].type == socket.SOCK_STREAM:
        host = args[1][0]
    else:
        return
    host = host.decode() if isinstance(host, bytes) else host or ""
    if not LOOPBACK.fullmatch(host) and host != socket.gethostname():
        raise _refusal(f"a connection to {host}")


def _guard_tls_writes(ssl: ModuleType) -> None:
    _guard_writes(ssl.SSLSocket, "send")
    _guard_writes(ssl.SSLObject, "write")


def _guard_writes(owner: type, *names: str) -> None:
    def write(original: Callable[..., Any], connection: Any, data: Any, /, *args: Any, **kwargs: Any) -> Any:
        start = bytes(memoryview(data).cast("B")[:_INSPECTED_BYTES])
        if _is_forbidden(start) and not _goes_to_cacheblame(connection):
            raise _refusal("a model request that it cannot answer")
        return original(connection, data, *args, **kwargs)

    for name in names:
        around(owner, name)(write)


def _is_forbidden(start: bytes) -> bool:
    """The start of a model request, or of any request that asks a proxy on this machine to reach another."""
    match = _REQUEST_LINE.match(start)
    if not match:
        return False
    method = match[1]
    target = match[2].decode("latin-1")
    is_for_proxy = not target.startswith("/")
    is_sending = method == b"POST" or b"\nupgrade: " in start.lower()
    return is_for_proxy or (is_sending and is_model_path(target))


def _goes_to_cacheblame(connection: Any) -> bool:
    peer = connection.getpeername() if isinstance(connection, socket.socket) else None
    return isinstance(peer, tuple) and peer[1] in (PROVIDER_PORT, PROXY_PORT)


def _refusal(what: str) -> OSError:
    return ConnectionRefusedError(f"cacheblame run --offline refuses {what}.")
