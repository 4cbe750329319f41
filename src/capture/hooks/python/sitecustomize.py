"""Python runs this at its start. It installs Cacheblame's hook, and then runs the sitecustomize that it hides.

Every Python in a capture reads this file, so it keeps to syntax that old versions know.
"""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
_channel = os.environ.get("CACHEBLAME_CHANNEL")
_runtime = "Python " + sys.version.split()[0]
_obstacle = None

if _channel and sys.version_info[:2] < (3, 9):
    _obstacle = "it needs Python 3.9 or later"
elif _channel:
    try:
        import _cacheblame

        _cacheblame.install()
    except Exception as _error:
        _obstacle = repr(_error)

if _obstacle and os.environ.get("CACHEBLAME_OFFLINE"):
    _message = "cacheblame: " + _runtime + " was stopped, because the hook cannot keep it offline: " + _obstacle + ".\n"
    os.write(2, _message.encode("utf-8"))
    # An exception would not stop Python, which prints it and goes on. 126 is a shell's code for "cannot execute".
    os._exit(126)

# Tell the recorder which runtime has loaded the hook.
try:
    if _channel:
        os.close(os.open(os.path.join(_channel, "loaded-" + _runtime), os.O_CREAT | os.O_WRONLY, 0o600))
except OSError:
    pass

# With this folder off the path, the same import finds the user's own sitecustomize, if there is one.
sys.path[:] = [_entry for _entry in sys.path if os.path.abspath(_entry) != _folder]
_this_module = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as _error:
    if getattr(_error, "name", __name__) != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, _this_module)
