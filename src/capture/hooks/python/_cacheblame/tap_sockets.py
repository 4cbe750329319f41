"""Tells the recorder which ports on this machine the program connects to.

A later trial then asks the user before it lets the program reach those services again.
"""

from __future__ import annotations

import os

from .patching import before

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# Under --offline, the ports of Cacheblame's own provider and proxy count as reported.
_reported_ports = {int(port) for port in os.environ.get("CACHEBLAME_OFFLINE", "0").split(",")}


def patch(module: ModuleType) -> None:
    def observe(connection: Any, address: Any, /) -> None:
        if isinstance(address, tuple) and connection.type == module.SOCK_STREAM:
            report_connection(address[0], address[1])

    for name in ("connect", "connect_ex"):
        before(module.socket, name)(observe)


def report_connection(host: str, port: int) -> None:
    if port not in _reported_ports and _is_local(host):
        from .reports import report

        _reported_ports.add(port)
        report({"type": "connect", "port": port})


def _is_local(host: str) -> bool:
    return host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.")
