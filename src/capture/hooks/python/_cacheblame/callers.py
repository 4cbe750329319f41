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

_HOOK_FOLDER = os.path.dirname(__file__) + os.sep
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# Commands such as pytest and uvicorn.
_SCRIPTS_FOLDER = os.path.dirname(sys.executable or "?") + os.sep
_LIBRARY_FOLDERS = {"site-packages", "dist-packages", "debugpy", "pydev"}
_MAX_FRAMES = 200

# An SDK's call that is handed straight to `gather` or to a pool runs with none of the user's frames under it. So each
# task and thread inherits the lines that gave it its work.
_inherited_callers: weakref.WeakKeyDictionary[object, Stack | None] = weakref.WeakKeyDictionary()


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
        if _is_users_file(code.co_filename):
            stack.append((code.co_filename, frame.f_lineno))
        frame = frame.f_back
    stack += _inherited_callers.get(_current_worker()) or []
    # A task that starts its own successor would otherwise hand on a longer stack each time.
    return list(dict.fromkeys(stack))[:_MAX_FRAMES]


@functools.cache
def _is_users_file(file: str) -> bool:
    if file.startswith(("<", _HOOK_FOLDER, _STANDARD_LIBRARY, _SCRIPTS_FOLDER)):
        return False
    return _LIBRARY_FOLDERS.isdisjoint(file.replace("\\", "/").split("/"))


class _MainThread:
    """Stands for the only thread of a program that has not imported `threading`. It inherits no callers."""


def _current_worker() -> object:
    """The running task, or else the thread."""
    asyncio = sys.modules.get("asyncio")
    task = asyncio.current_task() if asyncio and asyncio._get_running_loop() else None
    threading = sys.modules.get("threading")
    return task or (threading.current_thread() if threading else _MainThread)


@guarded
def _pass_on(worker: object, stack: Stack | None) -> None:
    _inherited_callers[worker] = stack


def _patch_tasks(module: ModuleType) -> None:
    @around(module.BaseEventLoop, "create_task")
    def _(create_task: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        task = create_task(*args, **kwargs)
        _pass_on(task, find_callers())
        return task


def _patch_threads(module: ModuleType) -> None:
    @before(module.Thread, "start")
    def _(thread: Any) -> None:
        # A thread with no target is a library's worker, whose later work comes from other lines.
        if thread._target:
            _pass_on(thread, find_callers())


def _patch_thread_pools(module: ModuleType) -> None:
    @before(module._WorkItem, "__init__")
    def _submitted(work: object, /, *_args: Any, **_kwargs: Any) -> None:
        _pass_on(work, find_callers())

    @before(module._WorkItem, "run")
    def _started(work: object, /, *_args: Any) -> None:
        _pass_on(_current_worker(), _inherited_callers.get(work))


after_import("asyncio.base_events", _patch_tasks)
after_import("threading", _patch_threads)
after_import("concurrent.futures.thread", _patch_thread_pools)
