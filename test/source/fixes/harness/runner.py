"""Runs agents one after another, so the SDKs load once. The clock shows the time in the file "clock"."""

import contextlib
import datetime
import io
import json
import os
import runpy
import sys
import traceback
import types

import anthropic  # noqa: F401
import langchain_core.messages  # noqa: F401
import langchain_core.prompts  # noqa: F401
import openai  # noqa: F401


class Clock(datetime.datetime):
    @classmethod
    def now(cls, tz=None):
        with open("clock") as file:
            return cls.fromtimestamp(int(file.read()) / 1000, tz)


def agent_import(name, globals=None, locals=None, fromlist=(), level=0, real=__import__):
    """Only the agent's own modules get the test clock."""
    if name == "datetime" and str((globals or {}).get("__file__")).startswith(os.getcwd()):
        return types.SimpleNamespace(**{**vars(datetime), "datetime": Clock})
    return real(name, globals, locals, fromlist, level)


__builtins__.__import__ = agent_import

for line in sys.stdin:
    job = json.loads(line)
    os.chdir(job["folder"])
    os.environ.update(job["env"])
    sys.argv = [job["main"], *job["questions"]]
    sys.path.insert(0, job["folder"])
    error = None
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            runpy.run_path(job["main"], run_name="__main__")
    except BaseException:
        error = traceback.format_exc()
    sys.path.pop(0)
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(job["folder"]):
            del sys.modules[name]
    print(json.dumps(error), flush=True)
