"""In a trial: moves the clock and the ports, and gives the recorded input."""

import sys

from . import clock, ports, trial_input
from .driver import SETTINGS, announce_process, ask_driver
from .patching import guarded


def install() -> None:
    if sys.platform == "win32":
        guarded(announce_process)()
    guarded(clock.shift)(SETTINGS["clock"])
    ports.move(SETTINGS["ports"], SETTINGS["movedPorts"], ask_driver)
    trial_input.install()
