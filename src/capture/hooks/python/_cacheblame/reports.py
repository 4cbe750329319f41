"""Tells the recorder what drives the program. protocol.ts has the events."""

from __future__ import annotations

import codecs
import itertools
import os
import sys
import time

from . import copies, stdin
from .channel import is_capturing
from .launch import launch
from .patching import guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_STDIN_CHARACTERS = 1024 * 1024
MOST_REQUEST_BYTES = 1024 * 1024
MOST_REPLY_BYTES = 256 * 1024
# Two readings of one clock may differ by this much.
SAME_CLOCK_MS = 500

_sequence = itertools.count()


def _start(event: dict[str, Any]) -> copies.Packets | None:
    if not is_capturing():
        return None
    now = copies.now()
    shift = round(time.time() * 1000) - now
    stamp = {"time": now, "sequence": next(_sequence), "launch": launch()}
    if abs(shift) > SAME_CLOCK_MS:
        stamp["clockShift"] = shift
    return copies.Packets(copies.INPUT, {**event, **stamp})


@guarded
def report(event: dict[str, Any]) -> None:
    packets = _start(event)
    if packets:
        packets.end()


class _Stdin:
    def __init__(self) -> None:
        self._decoder: codecs.IncrementalDecoder | None = None
        self._characters = 0

    @guarded
    def read(self, chunk: bytes) -> None:
        """No bytes are the end."""
        self._decoder = self._decoder or codecs.getincrementaldecoder(sys.stdin.encoding)("replace")
        self.tell({"type": "keys", "text": self._decoder.decode(chunk)} if chunk else {"type": "end"})

    @guarded
    def tell(self, event: dict[str, Any]) -> None:
        identity = os.environ.get(stdin.VARIABLE)
        if self._characters > MOST_STDIN_CHARACTERS or (identity and identity != stdin.identity()):
            return
        self._characters += len(event.get("text", ""))
        is_too_much = self._characters > MOST_STDIN_CHARACTERS
        report({"type": "overflow"} if is_too_much else {**event, "isTerminal": os.isatty(0)})


standard_input = _Stdin()


class Served:
    """One HTTP request and its reply. Each is copied only up to its limit."""

    _has_told_variables = False

    def __init__(self, port: int, method: str, target: str, headers: dict[str, str]) -> None:
        # A request may hold a key from one of them. By now the program has read its env files.
        if not Served._has_told_variables:
            report({"type": "variables", "env": dict(os.environ)})
        self._packets = _start(
            {"type": "request", "port": port, "method": method, "target": target, "headers": headers}
        )
        Served._has_told_variables = self._packets is not None
        self._request_bytes = 0
        self._reply_bytes = 0

    @guarded
    def sent(self, chunk: bytes) -> None:
        if self._packets and self._request_bytes <= MOST_REQUEST_BYTES:
            self._packets.sent(chunk)
        self._request_bytes += len(chunk)

    @guarded
    def answered(self, status: int, headers: list[tuple[str, str]], encoding: str) -> None:
        if self._packets:
            self._packets.answered(status, encoding, headers)

    @guarded
    def received(self, chunk: bytes) -> None:
        if self._packets and self._reply_bytes <= MOST_REPLY_BYTES:
            self._packets.received(chunk)
        self._reply_bytes += len(chunk)

    def end(self) -> None:
        if self._packets:
            self._packets.end()

    def abandon(self) -> None:
        if self._packets:
            self._packets.abandon()
