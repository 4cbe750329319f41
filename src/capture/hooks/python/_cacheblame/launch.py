"""How this process was started. It is read at the start, before the program can change its folder."""

import os
import sys
from time import time

LAUNCH = {"command": [sys.executable, *sys.orig_argv[1:]], "cwd": os.getcwd(), "time": round(time() * 1000)}
