"""Cacheblame's hook. Until a program imports an HTTP library, it only watches the imports and standard input."""

import os
import sys
from time import time

from .imports import after_import

# Read now, before the program can change its folder.
LAUNCH = {"command": [sys.executable, *sys.orig_argv[1:]], "cwd": os.getcwd(), "time": round(time() * 1000)}

_is_installed = False


def install() -> None:
    global _is_installed
    if _is_installed:
        return
    _is_installed = True
    after_import("http.client", "tap_http_client")
    after_import("httpx", "tap_httpx")
    after_import("httpx2", "tap_httpx")
    after_import("aiohttp", "tap_aiohttp")
    if os.environ.get("CACHEBLAME_OFFLINE"):
        from . import offline

        offline.install()
    if os.environ.get("CACHEBLAME_HOME"):
        from . import home

        home.install()
    if os.environ.get("CACHEBLAME_TRIAL"):
        from . import trial

        trial.install()
    else:
        from . import tap_stdin

        after_import("socket", "tap_sockets")
        after_import("http.server", "tap_http_server")
        after_import("aiohttp.web_protocol", "tap_aiohttp_server")
        after_import("uvicorn.config", "tap_uvicorn")
        tap_stdin.install()
