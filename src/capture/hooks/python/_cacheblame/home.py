"""In a trial: before the program uses a path in its scratch home folder, the driver is asked to copy that file in."""

from __future__ import annotations

import json
import os
import sys
import time

from .patching import before, guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `HomeRequests` in home-protocol.ts.
_SETTINGS = json.loads(os.environ["CACHEBLAME_HOME"])
_HOMES = tuple(home + os.sep for home in _SETTINGS["homes"])
_PROJECT = _SETTINGS["project"] + os.sep
_FILE_EVENTS = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.remove", "sqlite3.connect"}
_LONGEST_WAIT_MS = 30_000

_requested_paths: set[str] = set()


def install() -> None:
    sys.addaudithook(_on_event)
    # These raise no audit event.
    for name in ("stat", "lstat", "access"):
        _observe(os, name)
    if sys.platform == "win32":
        for name in ("exists", "isfile", "isdir"):
            _observe(os.path, name)


def _observe(module: Any, name: str) -> None:
    original = getattr(module, name)
    before(module, name)(_request_copy)
    # shutil and pathlib look a function up in these to learn what it can do.
    for functions in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if original in functions:
            functions.add(getattr(module, name))


def _on_event(event: str, args: tuple[Any, ...]) -> None:
    if event in _FILE_EVENTS:
        guarded(_request_copy)(args[0])


def _request_copy(given: Any, *_args: Any, **_kwargs: Any) -> None:
    if not isinstance(given, (str, os.PathLike)):
        return
    path = os.path.abspath(given)
    if not path.startswith(_HOMES) or path.startswith(_PROJECT) or path in _requested_paths:
        return
    _requested_paths.add(path)
    request = os.path.join(_SETTINGS["folder"], os.urandom(8).hex())
    with open(request, "wb") as file:
        file.write(path.encode() + b"\n")
    # The driver removes the request once the file is there.
    for _ in range(_LONGEST_WAIT_MS):
        if not os.path.exists(request):
            return
        time.sleep(0.001)
