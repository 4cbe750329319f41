"""Reports the requests that uvicorn hands to an ASGI application, such as one of FastAPI or Starlette."""

from __future__ import annotations

from .patching import around, guarded
from .served import Served

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Iterable
    from types import ModuleType
    from typing import Any

    Message = dict[str, Any]


def patch(module: ModuleType) -> None:
    @around(module.Config, "load")
    def _(load: Callable[..., None], config: Any) -> None:
        load(config)
        config.loaded_app = _Tapped(config.loaded_app)


class _Tapped:
    def __init__(self, app: Any) -> None:
        self._app = app

    def __getattr__(self, name: str) -> Any:
        return getattr(self._app, name)

    async def __call__(
        self, scope: Message, receive: Callable[[], Awaitable[Message]], send: Callable[[Message], Awaitable[None]]
    ) -> Any:
        served = _start(scope)
        if not served:
            return await self._app(scope, receive, send)

        async def tapped_receive() -> Message:
            message = await receive()
            served.sent(message.get("body", b""))
            return message

        async def tapped_send(message: Message) -> None:
            # Before it is sent, since the client may stop the server as soon as it has its reply.
            _copy_reply(served, message)
            await send(message)

        try:
            return await self._app(scope, tapped_receive, tapped_send)
        finally:
            served.abandon()


@guarded
def _start(scope: Message) -> Served | None:
    if scope["type"] != "http" or not scope["server"][1]:
        return None
    query = scope["query_string"]
    target = (scope["raw_path"] + (b"?" + query if query else b"")).decode("latin-1")
    headers = dict(_decoded(scope["headers"]))
    return Served(scope["server"][1], scope["method"], target, headers)


@guarded
def _copy_reply(served: Served, message: Message) -> None:
    if message["type"] == "http.response.start":
        given = message.get("headers", ())
        # An iterator can be read only once, so it is left for uvicorn.
        headers = _decoded(given) if isinstance(given, (list, tuple)) else []
        served.answered(message["status"], headers, dict(headers).get("content-encoding", ""))
    elif message["type"] == "http.response.body":
        served.received(message.get("body", b""))
        if not message.get("more_body"):
            served.end()


def _decoded(headers: Iterable[tuple[bytes, bytes]]) -> list[tuple[str, str]]:
    return [(name.decode("latin-1").lower(), value.decode("latin-1")) for name, value in headers]
