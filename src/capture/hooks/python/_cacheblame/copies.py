"""The copy of one call, which goes to the recorder as the call proceeds."""

from __future__ import annotations

import os
from time import monotonic, time

from . import LAUNCH
from .callers import find_callers
from .channel import Delivery, is_capturing
from .patching import guarded
from .paths import is_turn_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

HEAD, SENT, STATUS, RECEIVED, END = range(1, 6)


@guarded
def start_copy(method: str, url: object, headers: Iterable[tuple[str, str]]) -> Copy | None:
    """Nothing, for a call that is no turn."""
    return Copy(str(url), headers) if method == "POST" and is_turn_path(str(url)) and is_capturing() else None


class Copy:
    def __init__(self, url: str, headers: Iterable[tuple[str, str]]) -> None:
        self._start = monotonic()
        self._has_ended = False
        head = {
            "time": round(time() * 1000),
            "url": url,
            "headers": {name.lower(): value for name, value in headers},
            "frames": [{"file": os.path.abspath(file), "line": line} for file, line in find_callers() or []],
            "cwd": os.getcwd(),
            "launch": LAUNCH,
        }
        self._delivery = Delivery(self.end)
        self._add(HEAD, _json(head))

    @guarded
    def sent(self, chunk: bytes) -> None:
        self._add(SENT, chunk)

    @guarded
    def answered(self, status: int, encoding: str | None) -> None:
        self._add(STATUS, _json({"status": status, "encoding": encoding or ""}))

    @guarded
    def received(self, chunk: bytes) -> None:
        if chunk:
            self._add(RECEIVED, chunk)

    @guarded
    def end(self) -> None:
        self._add(END, b"")
        self._has_ended = True

    def _add(self, kind: int, chunk: bytes) -> None:
        if self._has_ended:
            return
        payload = memoryview(chunk)
        elapsed = max(0, round((monotonic() - self._start) * 1000))
        packet = b"".join([bytes([kind]), elapsed.to_bytes(4, "big"), payload.nbytes.to_bytes(4, "big"), payload])
        self._delivery.add(packet, kind == END)


def _json(value: object) -> bytes:
    import json

    return json.dumps(value).encode()
