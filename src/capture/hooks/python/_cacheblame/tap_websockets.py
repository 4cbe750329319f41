"""Notes the connections of websockets and of websocket-client. Those of aiohttp and httpx pass their own taps."""

from __future__ import annotations

from .copies import start_copy
from .patching import before

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


def patch(module: ModuleType) -> None:
    if module.__name__ == "websockets.client":
        before(module.ClientProtocol, "send_request")(_note_request)
    elif module.__name__ == "websockets.legacy.client":
        before(module.WebSocketClientProtocol, "write_http_request")(_note_legacy_request)
    else:
        before(module.WebSocket, "connect")(_note_connection)


def _note_request(_protocol: object, request: Any) -> None:
    _note(f"ws://{request.headers['Host']}{request.path}")


def _note_legacy_request(_protocol: object, path: str, headers: Any) -> None:
    _note(f"ws://{headers['Host']}{path}")


def _note_connection(_socket: object, url: str, **_options: Any) -> None:
    _note(url)


def _note(url: str) -> None:
    start_copy("GET", url, [("upgrade", "websocket")])
