"""Tells the recorder of the program's input, which a trial replays. `InputEvent` in protocol.ts has the events."""

from __future__ import annotations

import itertools
import time

from .channel import is_capturing
from .launch import launch
from .packets import INPUT, Packets, wall_clock_ms
from .patching import guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Two readings of one clock may differ by this much.
_SAME_CLOCK_MS = 500

_sequence = itertools.count()


def start_report(event: dict[str, Any]) -> Packets | None:
    """For an input that has a body. None while no capture is on."""
    if not is_capturing():
        return None
    now = wall_clock_ms()
    shift = round(time.time() * 1000) - now
    stamp = {"time": now, "sequence": next(_sequence), "launch": launch()}
    if abs(shift) > _SAME_CLOCK_MS:
        stamp["clockShift"] = shift
    return Packets(INPUT, {**event, **stamp})


@guarded
def report(event: dict[str, Any]) -> None:
    packets = start_report(event)
    if packets:
        packets.end()
