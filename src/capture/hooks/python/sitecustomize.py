"""Python runs this at its start. It installs Cacheblame's hook, and then runs the sitecustomize that it hides.

Every Python in a capture reads this file, so it keeps to syntax that old versions know.
"""

import os
import sys

_folder = os.path.dirname(os.path.abspath(__file__))
_channel = os.environ.get("CACHEBLAME_CHANNEL")

try:
    if _channel:
        if sys.version_info[:2] >= (3, 10):  # noqa: UP036
            import _cacheblame

            _cacheblame.install()
        _name = "loaded-Python " + sys.version.split()[0]
        os.close(os.open(os.path.join(_channel, _name), os.O_CREAT | os.O_WRONLY, 0o600))
except Exception:
    pass

sys.path[:] = [_entry for _entry in sys.path if os.path.abspath(_entry) != _folder]
_this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as _error:
    if getattr(_error, "name", __name__) != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, _this)
