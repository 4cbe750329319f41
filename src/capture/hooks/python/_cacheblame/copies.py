"""The copy of a model call, which goes to the recorder as the call proceeds."""

from __future__ import annotations

import os

from .callers import find_callers
from .channel import is_capturing
from .launch import launch, warn_once_of_unrecorded_calls
from .packets import HEAD, Packets, wall_clock_ms
from .patching import guarded
from .paths import is_turn_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


@guarded
def start_copy(method: str, url: object, headers: Iterable[tuple[str, str]]) -> Copy | None:
    """None for a call that is no turn. A WebSocket gets None too, but the recorder is told that one was missed."""
    if not is_turn_path(str(url)):
        return None
    headers_by_name = {name.lower(): value for name, value in headers}
    is_upgrade = "upgrade" in headers_by_name
    if method != "POST" and not is_upgrade:
        return None
    if not is_capturing():
        warn_once_of_unrecorded_calls()
        return None
    copy = Copy(str(url), headers_by_name)
    if is_upgrade:
        copy.end()
        return None
    return copy


class Copy(Packets):
    def __init__(self, url: str, headers: dict[str, str]) -> None:
        head = {
            "time": wall_clock_ms(),
            "url": url,
            "headers": headers,
            "frames": [{"file": os.path.abspath(file), "line": line} for file, line in find_callers() or []],
            "cwd": os.getcwd(),
            "launch": launch(),
            "isTerminal": os.isatty(0),
        }
        super().__init__(HEAD, head)
