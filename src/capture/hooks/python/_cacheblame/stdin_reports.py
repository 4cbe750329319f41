"""Reports the command's standard input, up to a limit. A tool's own input is left out."""

from __future__ import annotations

import codecs
import os
import sys

from . import streams
from .patching import guarded
from .reports import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_STDIN_CHARACTERS = 1024 * 1024


class _StdinReporter:
    def __init__(self) -> None:
        self._decoder: codecs.IncrementalDecoder | None = None
        self._characters = 0

    @guarded
    def report_bytes(self, chunk: bytes) -> None:
        """An empty chunk is the end of the input."""
        self._decoder = self._decoder or codecs.getincrementaldecoder(sys.stdin.encoding)("replace")
        self.report_event({"type": "keys", "text": self._decoder.decode(chunk)} if chunk else {"type": "end"})

    @guarded
    def report_event(self, event: dict[str, Any]) -> None:
        if self._characters > _MOST_STDIN_CHARACTERS:
            return
        commands_stdin = os.environ.get(streams.STDIN_VARIABLE)
        if commands_stdin and commands_stdin != streams.identity(streams.STDIN):
            return
        self._characters += len(event.get("text", ""))
        is_too_much = self._characters > _MOST_STDIN_CHARACTERS
        report({"type": "overflow"} if is_too_much else {**event, "isTerminal": os.isatty(0)})


reporter = _StdinReporter()
