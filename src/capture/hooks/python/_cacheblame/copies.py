"""The copy of a call or an input, which goes to the recorder as the call proceeds."""

from __future__ import annotations

import os
from time import monotonic, time

from .callers import find_callers
from .channel import Delivery, is_capturing
from .launch import launch, warn_once_of_unrecorded_calls
from .patching import guarded
from .paths import is_turn_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

HEAD, SENT, STATUS, RECEIVED, END, INPUT = range(1, 7)


@guarded
def start_copy(method: str, url: object, headers: Iterable[tuple[str, str]]) -> Copy | None:
    """Nothing, for a call that is no turn. A WebSocket is only noted, so that the capture can say what it lacks."""
    if not is_turn_path(str(url)):
        return None
    by_name = {name.lower(): value for name, value in headers}
    is_upgrade = "upgrade" in by_name
    if method != "POST" and not is_upgrade:
        return None
    if not is_capturing():
        warn_once_of_unrecorded_calls()
        return None
    copy = Copy(str(url), by_name)
    if is_upgrade:
        copy.end()
        return None
    return copy


def now() -> int:
    return round(time() * 1000)


class Packets:
    """One call or one input."""

    def __init__(self, kind: int, head: object) -> None:
        self._start = monotonic()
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
        """Ends it with no word of its end."""
        if not self._has_ended:
            self._delivery.add(b"", True)
        self._has_ended = True

    def _add(self, kind: int, chunk: bytes) -> None:
        if self._has_ended:
            return
        payload = memoryview(chunk)
        elapsed = max(0, round((monotonic() - self._start) * 1000))
        packet = b"".join([bytes([kind]), elapsed.to_bytes(4, "big"), payload.nbytes.to_bytes(4, "big"), payload])
        self._delivery.add(packet, kind == END)


class Copy(Packets):
    def __init__(self, url: str, headers: dict[str, str]) -> None:
        head = {
            "time": now(),
            "url": url,
            "headers": headers,
            "frames": [{"file": os.path.abspath(file), "line": line} for file, line in find_callers() or []],
            "cwd": os.getcwd(),
            "launch": launch(),
            "isTerminal": os.isatty(0),
        }
        super().__init__(HEAD, head)


def _json(value: object) -> bytes:
    import json

    return json.dumps(value).encode()
