"""Tells the command's standard input from that of a tool which it starts."""

import os
import stat
import sys

VARIABLE = "CACHEBLAME_STDIN"
OUTPUT_VARIABLE = "CACHEBLAME_STDOUT"


def identity(descriptor: int = 0) -> str:
    """As `fileIdentity` in trial-protocol.ts."""
    info = os.fstat(descriptor)
    if sys.platform == "win32" and stat.S_ISFIFO(info.st_mode):
        return "pipe"
    if sys.platform == "win32" and _is_console(descriptor):
        return "console"
    return f"{info.st_dev & 0xFFFFFFFF}:{info.st_ino & 0xFFFFFFFFFFFFFFFF}"


def _is_console(descriptor: int) -> bool:
    """On Windows, `isatty` is also true of NUL. Python opens only a console with this class."""
    stream = sys.__stdout__ if descriptor else sys.__stdin__
    buffer = getattr(stream, "buffer", None)
    return type(getattr(buffer, "raw", buffer)).__name__ == "_WindowsConsoleIO"
