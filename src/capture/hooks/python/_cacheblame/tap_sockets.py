"""Reports the ports on this machine that the program connects to, so that a trial can ask before it uses them."""

from __future__ import annotations

import os

from .patching import before

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# It starts with the ports of our own provider and proxy.
_reported = {int(port) for port in os.environ.get("CACHEBLAME_OFFLINE", "0").split(",")}


def patch(module: ModuleType) -> None:
    def observe(connection: Any, address: Any, /) -> None:
        if isinstance(address, tuple) and connection.type == module.SOCK_STREAM:
            report_connection(address[0], address[1])

    for name in ("connect", "connect_ex"):
        before(module.socket, name)(observe)


def report_connection(host: str, port: int) -> None:
    if port not in _reported and (host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.")):
        from .reports import report

        _reported.add(port)
        report({"type": "connect", "port": port})
