"""In a trial: makes the date and time follow the recording. Timers and monotonic clocks stay as they are."""

from __future__ import annotations

import ctypes
import datetime
import gc
import mmap
import struct
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# `ClockSetting` and `readClock` in trial-protocol.ts explain these, and have the same formula.
_SETTING = struct.Struct("<3d")
_CRAWL_RATE = 0.01
_LONGEST_CRAWL_MS = 15_000


def shift(path: str) -> None:
    with open(path, "rb") as file:
        shared = mmap.mmap(file.fileno(), _SETTING.size, access=mmap.ACCESS_READ)
    real_time = time.time

    def now() -> float:
        """Runs at full speed up to the next recorded event, and then crawls for a while."""
        set_at, set_to, next_event = _SETTING.unpack_from(shared)
        at_full_speed = set_to + max(0, real_time() * 1000 - set_at)
        crawling_ms = min(max(0, at_full_speed - max(set_to, next_event)), _LONGEST_CRAWL_MS)
        return float(at_full_speed - crawling_ms * (1 - _CRAWL_RATE)) / 1000

    _shift_time(now)
    _shift_datetime(now)


def _shift_time(now: Callable[[], float]) -> None:
    def defaulting_to_now(convert: Callable[[float], Any]) -> Callable[..., Any]:
        return lambda seconds=None: convert(now() if seconds is None else seconds)

    strftime = time.strftime
    asctime = time.asctime
    functions: dict[str, Callable[..., Any]] = {
        "time": now,
        "time_ns": lambda: int(now() * 1e9),
        "localtime": defaulting_to_now(time.localtime),
        "gmtime": defaulting_to_now(time.gmtime),
        "ctime": defaulting_to_now(time.ctime),
        "asctime": lambda moment=None: asctime(moment or time.localtime()),
        "strftime": lambda pattern, moment=None: strftime(pattern, moment or time.localtime()),
    }
    for name, function in functions.items():
        # Unlike a built-in, a plain function becomes a method in a class, as logging.Formatter.converter would.
        setattr(time, name, staticmethod(function))


def _shift_datetime(now: Callable[[], float]) -> None:
    """The methods are replaced inside the built-in types, so every object keeps its class, as pickle needs."""

    def replace(kind: type, name: str, method: Callable[..., Any]) -> None:
        # `vars` gives a read-only view of the type's dictionary.
        attributes = gc.get_referents(vars(kind))[0]
        attributes[name] = classmethod(method)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))

    utc = datetime.timezone.utc
    replace(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(now(), tz))
    replace(datetime.datetime, "utcnow", lambda cls: cls.fromtimestamp(now(), utc).replace(tzinfo=None))
    replace(datetime.date, "today", lambda cls: cls.fromtimestamp(now()))
