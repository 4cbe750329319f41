"""In a trial: gives the program the input that the capture recorded."""

from __future__ import annotations

import os
import sys

from . import streams
from .driver import SETTINGS, ask_driver
from .imports import after_import
from .patching import around

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any


def install() -> None:
    # A file already holds all of the input, and a tool that the command started has an input of its own.
    if SETTINGS["stdin"] == "file" or streams.identity(streams.STDIN) != os.environ.get(streams.STDIN_VARIABLE):
        return
    _feed_stdin()
    after_import("prompt_toolkit.application.application", _answer_prompt_toolkit)
    if SETTINGS["stdin"] == "terminal":
        after_import("getpass", _answer_getpass)
        _open_terminal()


class _Keyboard:
    def __init__(self) -> None:
        self._has_ended = False

    def read(self) -> dict[str, Any]:
        """The next `Typing` of trial-protocol.ts. One without text ends the input, for good if that is a pipe."""
        typing = {} if self._has_ended else ask_driver({"type": "read"})
        self._has_ended = "text" not in typing and SETTINGS["stdin"] == "pipe"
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
    """Gives the program a terminal for isatty, termios, select and its children. Nothing is typed into it."""
    own_stdout = streams.identity(streams.STDOUT)
    commands_stdout = os.environ.setdefault(streams.STDOUT_VARIABLE, own_stdout)
    # A tool may share the terminal's input while its output goes to the agent, through a pipe.
    on_terminal = [sys.stdin, sys.stdout] if own_stdout == commands_stdout else [sys.stdin]
    for stream in on_terminal:
        stream.isatty = lambda: True  # type: ignore[method-assign,union-attr,unused-ignore]
    if sys.platform != "win32" and not os.isatty(0):
        controller, terminal = os.openpty()
        # A program that replaces itself, as a launcher does, must keep the terminal open.
        os.set_inheritable(controller, True)
        os.dup2(terminal, 0)
        os.close(terminal)
        os.environ[streams.STDIN_VARIABLE] = streams.identity(streams.STDIN)
