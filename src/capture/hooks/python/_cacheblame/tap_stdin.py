"""Reports what the program reads from its standard input. It runs at every start, so it imports little until then."""

from __future__ import annotations

import builtins
import os
import sys

from .imports import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

# While a prompt is open, its answer is reported, and not the bytes that it reads.
_open_prompts: list[object] = []


def install() -> None:
    if sys.stdin is None:
        return
    _tap_bytes()
    if os.isatty(0):
        # On a terminal, `input` does not go through sys.stdin.
        # Without `staticmethod`, a class that keeps it would turn it into a method, which a built-in never is.
        builtins.input = staticmethod(_reporting(builtins.input, is_secret=False))
    after_import("getpass", _tap_getpass)
    after_import("prompt_toolkit.application.application", _tap_prompt_toolkit)


def _load_reporter() -> Any:
    try:
        from .stdin_reports import reporter
    except Exception:
        return None
    return reporter


def _report_event(event: dict[str, Any]) -> None:
    reporter = _load_reporter()
    if reporter:
        reporter.report_event(event)


def _report_bytes(*chunks: bytes) -> None:
    """An empty chunk is the end of the input."""
    if _open_prompts or _is_waiting_for_escape():
        return
    reporter = _load_reporter()
    if reporter:
        for chunk in chunks:
            reporter.report_bytes(chunk)


def _tap_bytes() -> None:
    """Every method of `sys.stdin` comes down to these two."""
    raw: Any = sys.stdin.buffer.raw  # type: ignore[attr-defined,union-attr,unused-ignore]
    readinto = raw.readinto
    readall = raw.readall

    def tapped_readinto(buffer: Any) -> int | None:
        count: int | None = readinto(buffer)
        if count is not None:
            _report_bytes(bytes(memoryview(buffer).cast("B")[:count]))
        return count

    def tapped_readall() -> bytes | None:
        data: bytes | None = readall()
        if data:
            _report_bytes(data, b"")
        elif data is not None:
            _report_bytes(b"")
        return data

    raw.readinto = tapped_readinto
    raw.readall = tapped_readall


def _is_waiting_for_escape() -> bool:
    """Whether a background thread reads single keys. It waits for Escape, and throws away whatever else is typed."""
    threading = sys.modules.get("threading")
    termios = sys.modules.get("termios")
    if not threading or not termios or threading.current_thread() is threading.main_thread() or not os.isatty(0):
        return False
    local_modes = termios.tcgetattr(0)[3]
    return not local_modes & termios.ICANON


class _Prompt:
    def __enter__(self) -> None:
        _open_prompts.append(self)

    def __exit__(self, kind: type | None, *_details: object) -> None:
        _open_prompts.remove(self)
        if kind is EOFError:
            _report_event({"type": "end"})


def _reporting(read: Callable[..., str], is_secret: bool) -> Any:
    def tapped(*args: Any, **kwargs: Any) -> str:
        with _Prompt():
            text = read(*args, **kwargs)
        _report_event({"type": "line", "text": text, "isSecret": is_secret})
        return text

    for name in ("__module__", "__name__", "__qualname__", "__doc__"):
        setattr(tapped, name, getattr(read, name))
    return tapped


def _tap_getpass(getpass: Any) -> None:
    # From a pipe, `getpass` reads sys.stdin, whose bytes are reported already.
    if os.isatty(0):
        getpass.getpass = _reporting(getpass.getpass, is_secret=True)


def _tap_prompt_toolkit(module: ModuleType) -> None:
    """Its prompts are applications that return the line, and so are those of questionary and InquirerPy."""
    from .patching import around, guarded

    @around(module.Application, "run_async")
    async def _(run: Callable[..., Any], application: Any, /, *args: Any, **kwargs: Any) -> Any:
        with _Prompt():
            answer = await run(application, *args, **kwargs)
        if isinstance(answer, bool):
            _report_event({"type": "line", "text": "y" if answer else "n", "choice": answer})
        elif isinstance(answer, str):
            _report_event({"type": "line", "text": answer, "isSecret": bool(guarded(_hides_its_text)(application))})
        return answer


def _hides_its_text(application: Any) -> bool:
    processors = application.layout.current_control.input_processors
    # A prompt always has a PasswordProcessor, inside a ConditionalProcessor whose filter turns it on.
    for conditional in processors:
        inner = getattr(conditional, "processor", None)
        if type(inner).__name__ == "PasswordProcessor" and conditional.filter():
            return True
    return False
