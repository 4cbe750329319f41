"""How this process was started, and whether it has outlived `cacheblame run`."""

from __future__ import annotations

import functools
import os
import sys

from . import IS_UNDER_RUN, START
from .patching import guarded


@functools.cache
@guarded
def launch() -> dict[str, object]:
    return {"command": [sys.executable, *_original_arguments()[1:]], **START}


def _original_arguments() -> list[str]:
    """With Python's own options, such as `-m agent`, which `sys.argv` lacks."""
    if sys.version_info >= (3, 10):
        return sys.orig_argv
    import ctypes

    count = ctypes.c_int()
    arguments = ctypes.POINTER(ctypes.c_wchar_p)()
    ctypes.pythonapi.Py_GetArgcArgv(ctypes.byref(count), ctypes.byref(arguments))
    return arguments[: count.value]


@functools.cache
def warn_once_of_unrecorded_calls() -> None:
    if IS_UNDER_RUN:
        message = f"cacheblame: run has ended, so the model requests of process {os.getpid()} are not recorded.\n"
        os.write(2, message.encode())
