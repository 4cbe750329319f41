"""Finds the lines of the user's code that led to a request."""

from __future__ import annotations

import functools
import os
import sys
import weakref

from .imports import after_import
from .patching import around, before, guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType, ModuleType
    from typing import Any

    Stack = list[tuple[str, int]]

_OURS = os.path.dirname(__file__) + os.sep
_STANDARD = os.path.dirname(os.__file__) + os.sep
# Commands such as pytest and uvicorn.
_SCRIPTS = os.path.dirname(sys.executable or "?") + os.sep
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "debugpy", "pydev"}
_MAX_FRAMES = 200

# An SDK's call that is handed straight to `gather` or to a pool runs with none of the user's frames under it. So each
# task and thread has a note of the lines that gave it its work.
_notes: weakref.WeakKeyDictionary[object, Stack | None] = weakref.WeakKeyDictionary()


@guarded
def find_callers() -> Stack:
    """Innermost first: the frames of this task or thread, then those that gave it its work."""
    stack: Stack = []
    frame: FrameType | None = sys._getframe()
    while frame:
        code = frame.f_code
        # Under the event loop is only the line that started it.
        if code.co_name == "_run" and frame.f_globals.get("__name__") == "asyncio.events":
            break
        if _is_own(code.co_filename):
            stack.append((code.co_filename, frame.f_lineno))
        frame = frame.f_back
    stack += _notes.get(_current_worker()) or []
    # A task that starts its own successor would otherwise hand on a longer stack each time.
    return list(dict.fromkeys(stack))[:_MAX_FRAMES]


@functools.cache
def _is_own(file: str) -> bool:
    if file.startswith(("<", _OURS, _STANDARD, _SCRIPTS)):
        return False
    return _LIBRARY_FOLDERS.isdisjoint(file.replace("\\", "/").split("/"))


def _current_worker() -> object:
    asyncio = sys.modules.get("asyncio")
    task = asyncio.current_task() if asyncio and asyncio._get_running_loop() else None
    threading = sys.modules.get("threading")
    # A program that has not imported it has only its main thread, which has no note.
    return task or (threading.current_thread() if threading else _current_worker)


@guarded
def _note(worker: object, stack: Stack | None) -> None:
    _notes[worker] = stack


def _note_tasks(module: ModuleType) -> None:
    @around(module.BaseEventLoop, "create_task")
    def _(create_task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        task = create_task(*args, **kwargs)
        _note(task, find_callers())
        return task


def _note_threads(module: ModuleType) -> None:
    @before(module.Thread, "start")
    def _(thread: Any) -> None:
        # A thread with no target is a library's worker, whose later work comes from other lines.
        if thread._target:
            _note(thread, find_callers())


def _note_pool_work(module: ModuleType) -> None:
    @before(module._WorkItem, "__init__")
    def _submitted(work: object, /, *_args: Any, **_kwargs: Any) -> None:
        _note(work, find_callers())

    @before(module._WorkItem, "run")
    def _started(work: object, /, *_args: Any) -> None:
        _note(_current_worker(), _notes.get(work))


after_import("asyncio.base_events", _note_tasks)
after_import("threading", _note_threads)
after_import("concurrent.futures.thread", _note_pool_work)
