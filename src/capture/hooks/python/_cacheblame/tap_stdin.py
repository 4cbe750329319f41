"""Reports what the program reads from its standard input. It runs at every start, so it imports nothing until then."""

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
        # On a terminal, it does not go through sys.stdin.
        builtins.input = _reporting(builtins.input, is_secret=False)
    after_import("getpass", _tap_getpass)
    after_import("prompt_toolkit.application.application", _tap_prompt_toolkit)


def _reports() -> Any:
    try:
        from .reports import standard_input
    except Exception:
        return None
    return standard_input


def _tell(event: dict[str, Any]) -> None:
    reports = _reports()
    if reports:
        reports.tell(event)


def _tap_bytes() -> None:
    """Every method of `sys.stdin` comes down to these two."""
    raw: Any = sys.stdin.buffer.raw  # type: ignore[attr-defined,union-attr,unused-ignore]
    readinto, readall = raw.readinto, raw.readall

    def report(*chunks: bytes) -> None:
        reports = None if _open_prompts or _is_watching_keys() else _reports()
        if reports:
            for chunk in chunks:
                reports.read(chunk)

    def tapped_readinto(buffer: Any) -> int | None:
        count: int | None = readinto(buffer)
        if count is not None:
            report(bytes(memoryview(buffer).cast("B")[:count]))
        return count

    def tapped_readall() -> bytes | None:
        data: bytes | None = readall()
        if data is not None:
            report(*([data, b""] if data else [b""]))
        return data

    raw.readinto = tapped_readinto
    raw.readall = tapped_readall


def _is_watching_keys() -> bool:
    """A thread that waits for Escape while the agent works throws away whatever else is typed."""
    threading, termios = sys.modules.get("threading"), sys.modules.get("termios")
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
            _tell({"type": "end"})


def _reporting(read: Callable[..., str], is_secret: bool) -> Any:
    def tapped(*args: Any, **kwargs: Any) -> str:
        with _Prompt():
            text = read(*args, **kwargs)
        _tell({"type": "line", "text": text, "isSecret": is_secret})
        return text

    for name in ("__module__", "__name__", "__qualname__", "__doc__"):
        setattr(tapped, name, getattr(read, name))
    # Unlike a built-in, a plain function would become a method in a class.
    return tapped if is_secret else staticmethod(tapped)


def _tap_getpass(getpass: Any) -> None:
    # From a pipe, it takes a line that has been reported with the others.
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
            _tell({"type": "line", "text": "y" if answer else "n", "choice": answer})
        elif isinstance(answer, str):
            _tell({"type": "line", "text": answer, "isSecret": bool(guarded(_hides_its_text)(application))})
        return answer


def _hides_its_text(application: Any) -> bool:
    processors = application.layout.current_control.input_processors
    hiding = (one for one in processors if type(getattr(one, "processor", None)).__name__ == "PasswordProcessor")
    return any(one.filter() for one in hiding)
