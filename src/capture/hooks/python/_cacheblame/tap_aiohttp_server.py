"""Reports the requests that aiohttp's server handles."""

from __future__ import annotations

from .patching import around, before, guarded
from .reports import report
from .served import Served

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

# The requests that have no reply yet, by their `id`.
_unanswered: dict[int, Served | None] = {}


def patch(module: ModuleType) -> None:
    @around(module.RequestHandler, "_handle_request")
    async def _(handle: Callable[..., Any], handler: Any, request: Any, *args: Any, **kwargs: Any) -> Any:
        _unanswered[id(request)] = _start(request)
        try:
            return await handle(handler, request, *args, **kwargs)
        finally:
            served = _unanswered.pop(id(request), None)
            if served:
                served.abandon()

    before(module.RequestHandler, "finish_response")(_finish)


@guarded
def _start(request: Any) -> Served:
    port = int(request.transport.get_extra_info("sockname")[1])
    headers = {name.lower(): value for name, value in request.headers.items()}
    return Served(port, request.method, request.raw_path, headers)


def _finish(_handler: Any, request: Any, response: Any, *_args: Any) -> None:
    """Before the reply is sent, since the client may stop the server as soon as it has it."""
    served = _unanswered.pop(id(request), None)
    if not served:
        return
    body = request._read_bytes
    # aiohttp keeps no body that the program has read as a stream.
    if body is None and request.body_exists and request.content.at_eof():
        report({"type": "overflow"})
    served.sent(body or b"")
    headers = [(name.lower(), value) for name, value in response.headers.items()]
    cookies = [("set-cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    served.answered(response.status, headers + cookies, "")
    reply = getattr(response, "body", None)
    served.received(reply if isinstance(reply, bytes) else b"")
    served.end()
