"""In a trial: moves the clock and the ports, and gives the recorded input. trial-protocol.ts has the messages."""

from __future__ import annotations

import _socket
import json
import os
import sys

from . import clock, ports, stdin
from .imports import after_import
from .patching import around, guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

_SETTINGS = json.loads(os.environ["CACHEBLAME_TRIAL"])


def install() -> None:
    if sys.platform == "win32":
        guarded(_announce_process)()
    guarded(clock.shift)(_SETTINGS["clock"])
    ports.move(_SETTINGS["ports"], _SETTINGS["movedPorts"], _ask_driver)
    if _SETTINGS["stdin"] == "file" or stdin.identity() != os.environ.get(stdin.VARIABLE):
        return
    _feed_stdin()
    after_import("prompt_toolkit.application.application", _answer_prompt_toolkit)
    if _SETTINGS["stdin"] == "terminal":
        after_import("getpass", _answer_getpass)
        _open_terminal()


def _announce_process() -> None:
    """The pipe stays open, and tells the driver that this process still has to be ended."""
    pipe = os.open(_SETTINGS["socket"], os.O_RDWR)
    os.write(pipe, json.dumps({"type": "running", "pid": os.getpid()}).encode() + b"\n")


def _ask_driver(message: dict[str, Any]) -> dict[str, Any]:
    """Waits for the answer. There is none once the driver has gone."""
    line = json.dumps(message).encode() + b"\n"
    if sys.platform == "win32":
        with open(_SETTINGS["socket"], "r+b", buffering=0) as pipe:
            pipe.write(line)
            answer = pipe.readline()
    else:
        connection = _socket.socket(_socket.AF_UNIX)
        try:
            connection.settimeout(None)
            connection.connect(_SETTINGS["socket"])
            connection.sendall(line)
            answer = b"".join(iter(lambda: connection.recv(65536), b""))
        finally:
            connection.close()
    return dict(json.loads(answer or "{}"))


class _Keyboard:
    def __init__(self) -> None:
        self._has_ended = False

    def read(self) -> dict[str, Any]:
        """The next input, which has no text at the end. A terminal, unlike a pipe, can be read again after that."""
        typing = {} if self._has_ended else _ask_driver({"type": "read"})
        self._has_ended = "text" not in typing and _SETTINGS["stdin"] == "pipe"
        return typing


_keyboard = _Keyboard()


def _answer_of(typing: dict[str, Any]) -> Any:
    if "text" not in typing:
        raise EOFError
    return typing.get("choice", typing["text"])


def _feed_stdin() -> None:
    """`input` and every method of `sys.stdin` come down to these two."""
    raw: Any = sys.stdin.buffer.raw  # type: ignore[attr-defined,union-attr,unused-ignore]
    unread = bytearray()

    def read_chunk() -> bytes:
        typing = _keyboard.read()
        text: str = typing.get("text", "") + typing.get("key", "").replace("\r", "\n")
        return text.encode(sys.stdin.encoding, "replace")

    def readinto(buffer: Any) -> int:
        if not unread:
            unread.extend(read_chunk())
        count = min(len(buffer), len(unread))
        buffer[:count] = unread[:count]
        del unread[:count]
        return count

    def readall() -> bytes:
        rest = bytes(unread)
        unread.clear()
        return rest + b"".join(iter(read_chunk, b""))

    raw.readinto = readinto
    raw.readall = readall


def _answer_getpass(getpass: Any) -> None:
    getpass.getpass = lambda *_args, **_kwargs: _answer_of(_keyboard.read())


def _answer_prompt_toolkit(module: ModuleType) -> None:
    import asyncio
    import threading
    from concurrent.futures import Future

    # A prompt that is cancelled leaves its read to the next one.
    pending: list[Future[dict[str, Any]]] = []

    @around(module.Application, "run_async")
    async def _(_run: Callable[..., Any], /, *_args: Any, **_kwargs: Any) -> Any:
        if not pending:
            future: Future[dict[str, Any]] = Future()
            future.set_running_or_notify_cancel()
            pending.append(future)
            threading.Thread(target=lambda: future.set_result(_keyboard.read()), daemon=True).start()
        await asyncio.wrap_future(pending[0])
        return _answer_of(pending.pop().result())


def _open_terminal() -> None:
    """Nothing is typed into it. It is there for isatty, termios and select, and for the program's children."""
    # A tool may share the terminal's input while the agent reads its output.
    is_shown = os.environ.setdefault(stdin.OUTPUT_VARIABLE, stdin.identity(1)) == stdin.identity(1)
    for stream in (sys.stdin, sys.stdout) if is_shown else (sys.stdin,):
        stream.isatty = lambda: True  # type: ignore[method-assign,union-attr,unused-ignore]
    if sys.platform != "win32" and not os.isatty(0):
        controller, terminal = os.openpty()
        # A program that replaces itself, as a launcher does, must keep the terminal open.
        os.set_inheritable(controller, True)
        os.dup2(terminal, 0)
        os.close(terminal)
        os.environ[stdin.VARIABLE] = stdin.identity()
