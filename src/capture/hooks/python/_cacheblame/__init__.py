"""Cacheblame's hook. Until a program imports an HTTP library, it only watches the imports and standard input.

A `tap_` module patches one library so as to copy what passes through it, and changes nothing.

The hook runs in every Python of a capture, so it must start quickly. That is why imports are made late, and why each
module sets `TYPE_CHECKING` itself and does not import `typing`.
"""

import atexit
import os
from time import time

from .imports import after_import

# Read now, before the program can change its folder.
START = {"cwd": os.getcwd(), "time": round(time() * 1000)}
# Only `cacheblame run` sets this variable. The editor's capture terminal does not.
IS_UNDER_RUN = "CACHEBLAME_STDIN" in os.environ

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
    after_import("websockets.client", "tap_websockets")
    after_import("websockets.legacy.client", "tap_websockets")
    after_import("websocket._core", "tap_websockets")
    if IS_UNDER_RUN:
        _mark_running()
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


def _mark_running() -> None:
    """Keeps a file for as long as this process lives, so that `run` can name the processes that outlive it."""
    mark = os.path.join(os.environ["CACHEBLAME_CHANNEL"], f"running-{os.getpid()}")

    def remove() -> None:
        try:
            os.remove(mark)
        except OSError:
            # The capture has ended, and its folder is gone.
            return

    try:
        os.close(os.open(mark, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError:
        return
    atexit.register(remove)
