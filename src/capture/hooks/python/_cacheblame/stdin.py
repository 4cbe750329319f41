"""Tells the command's standard input from that of a tool which it starts."""

import os

VARIABLE = "CACHEBLAME_STDIN"


def identity() -> str:
    """As `fileIdentity` in trial-protocol.ts."""
    info = os.fstat(0)
    return f"{info.st_dev & 0xFFFFFFFF}:{info.st_ino}"
