"""Identifies standard input and output, so that the command's own can be told from those of a tool that it starts."""

import os
import stat
import sys

STDIN = 0
STDOUT = 1
# These hold the `identity` of the command's own streams.
STDIN_VARIABLE = "CACHEBLAME_STDIN"
STDOUT_VARIABLE = "CACHEBLAME_STDOUT"


def identity(descriptor: int) -> str:
    """As `fileIdentity` in trial-protocol.ts."""
    info = os.fstat(descriptor)
    if sys.platform == "win32" and stat.S_ISFIFO(info.st_mode):
        return "pipe"
    if sys.platform == "win32" and _is_console(descriptor):
        return "console"
    return f"{info.st_dev & 0xFFFFFFFF}:{info.st_ino & 0xFFFFFFFFFFFFFFFF}"


def _is_console(descriptor: int) -> bool:
    """On Windows, `isatty` is also true of NUL. Python opens only a console with this class."""
    stream = sys.__stdout__ if descriptor == STDOUT else sys.__stdin__
    buffer = getattr(stream, "buffer", None)
    return type(getattr(buffer, "raw", buffer)).__name__ == "_WindowsConsoleIO"
