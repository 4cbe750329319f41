"""Frames one call or one input as the packets that protocol.ts describes."""

from __future__ import annotations

from time import time

from .channel import Delivery
from .patching import guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# The types of packet, as `PACKET` in protocol.ts. A call starts with HEAD, and an input with INPUT.
HEAD = 1
SENT = 2
STATUS = 3
RECEIVED = 4
END = 5
INPUT = 6

_LONGEST_ELAPSED_MS = 2**32 - 1


def wall_clock_ms() -> int:
    """It stays true if the program later replaces `time.time`."""
    return round(time() * 1000)


class Packets:
    """Sends a call or an input as it proceeds. `sent` takes the request's body, and `received` the response's."""

    def __init__(self, kind: int, head: object) -> None:
        # On the clock that stamps each call, which a trial moves, so that calls overlap only where they really did.
        self._start = wall_clock_ms()
        self._has_ended = False
        # The recorder is told if a copy of a call is lost, since the capture then lacks a turn.
        is_call = kind == HEAD
        self._delivery = Delivery(self.end if is_call else self.abandon, marks_loss=is_call)
        self._add(kind, _json(head))

    @guarded
    def sent(self, chunk: bytes) -> None:
        self._add(SENT, chunk)

    @guarded
    def answered(self, status: int, encoding: str | None, headers: Iterable[tuple[str, str]] = ()) -> None:
        self._add(STATUS, _json({"status": status, "encoding": encoding or "", "headers": list(headers)}))

    @guarded
    def received(self, chunk: bytes) -> None:
        if chunk:
            self._add(RECEIVED, chunk)

    @guarded
    def end(self) -> None:
        self._add(END, b"")
        self._has_ended = True

    @guarded
    def abandon(self) -> None:
        """Closes the delivery without an END packet, so the recorder knows that the exchange never finished."""
        if not self._has_ended:
            self._delivery.add(b"", is_last=True)
        self._has_ended = True

    def _add(self, kind: int, chunk: bytes) -> None:
        if self._has_ended:
            return
        payload = memoryview(chunk)
        elapsed_ms = min(max(0, wall_clock_ms() - self._start), _LONGEST_ELAPSED_MS)
        packet = b"".join([bytes([kind]), elapsed_ms.to_bytes(4, "big"), payload.nbytes.to_bytes(4, "big"), payload])
        self._delivery.add(packet, is_last=kind == END)


def _json(value: object) -> bytes:
    import json

    return json.dumps(value).encode()
