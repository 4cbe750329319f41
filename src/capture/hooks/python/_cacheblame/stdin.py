"""Tells the command's standard input from that of a tool which it starts."""

import os

VARIABLE = "CACHEBLAME_STDIN"
OUTPUT_VARIABLE = "CACHEBLAME_STDOUT"


def identity(descriptor: int = 0) -> str:
    """As `fileIdentity` in trial-protocol.ts."""
    info = os.fstat(descriptor)
    return f"{info.st_dev & 0xFFFFFFFF}:{info.st_ino}"
