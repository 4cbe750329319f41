"""In a trial: the connection to the driver, which replays the capture. trial-protocol.ts has the messages."""

from __future__ import annotations

import _socket
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `TrialSettings` in trial-protocol.ts.
SETTINGS = json.loads(os.environ["CACHEBLAME_TRIAL"])
_READ_BYTES = 65536


def announce_process() -> None:
    """The pipe stays open, and tells the driver that this process still has to be ended."""
    pipe = os.open(SETTINGS["socket"], os.O_RDWR)
    os.write(pipe, json.dumps({"type": "running", "pid": os.getpid()}).encode() + b"\n")


def ask_driver(message: dict[str, Any]) -> dict[str, Any]:
    """Waits for the answer. It is empty once the driver has gone."""
    line = json.dumps(message).encode() + b"\n"
    if sys.platform == "win32":
        with open(SETTINGS["socket"], "r+b", buffering=0) as pipe:
            pipe.write(line)
            answer = pipe.readline()
    else:
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            connection.settimeout(None)
            connection.connect(SETTINGS["socket"])
            connection.sendall(line)
            answer = b"".join(iter(lambda: connection.recv(_READ_BYTES), b""))
        finally:
            connection.close()
    return dict(json.loads(answer or "{}"))
