"""Reports an HTTP request that the program serves, with the start of its reply."""

from __future__ import annotations

import os

from .patching import guarded
from .reports import report, start_report

_MOST_REQUEST_BYTES = 1024 * 1024
_MOST_REPLY_BYTES = 256 * 1024


class Served:
    """`sent` takes what the client sent, and `received` what it got back. Each is copied only up to its limit."""

    _has_told_variables = False

    def __init__(self, port: int, method: str, target: str, headers: dict[str, str]) -> None:
        # A request may hold a key from an environment variable. By now the program has read its env files.
        if not Served._has_told_variables:
            report({"type": "variables", "env": dict(os.environ)})
        self._packets = start_report(
            {"type": "request", "port": port, "method": method, "target": target, "headers": headers}
        )
        Served._has_told_variables = self._packets is not None
        self._request_bytes = 0
        self._reply_bytes = 0

    @guarded
    def sent(self, chunk: bytes) -> None:
        if self._packets and self._request_bytes <= _MOST_REQUEST_BYTES:
            self._packets.sent(chunk)
        self._request_bytes += len(chunk)

    @guarded
    def answered(self, status: int, headers: list[tuple[str, str]], encoding: str) -> None:
        if self._packets:
            self._packets.answered(status, encoding, headers)

    @guarded
    def received(self, chunk: bytes) -> None:
        if self._packets and self._reply_bytes <= _MOST_REPLY_BYTES:
            self._packets.received(chunk)
        self._reply_bytes += len(chunk)

    def end(self) -> None:
        if self._packets:
            self._packets.end()

    def abandon(self) -> None:
        if self._packets:
            self._packets.abandon()
