"""Copies the calls of aiohttp's client."""

from __future__ import annotations

from .copies import Copy, start_copy
from .patching import around, before, guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType
    from typing import Any

# While a request is written: by the `id` of the connection's protocol.
_sending: dict[int, Copy] = {}
# While a response is read: by the `id` of the body's reader.
_receiving: dict[int, Copy] = {}


def patch(aiohttp: ModuleType) -> None:
    @around(aiohttp.ClientRequest, "send")
    async def _send(send: Callable[..., Any], request: Any, conn: Any) -> Any:
        copy = _copy_request(request, conn)
        try:
            response = await send(request, conn)
        except BaseException:
            if copy:
                copy.end()
            raise
        if copy:
            response._cacheblame_copy = copy
        return response

    def copy_write(writer: Any, chunk: bytes = b"", **_kwargs: Any) -> None:
        if copy := _sending.get(id(writer.protocol)):
            copy.sent(chunk)

    before(aiohttp.http.StreamWriter, "write")(copy_write)
    before(aiohttp.http.StreamWriter, "write_eof")(copy_write)

    @around(aiohttp.ClientResponse, "start")
    async def _start(start: Callable[..., Any], response: Any, connection: Any) -> Any:
        protocol = id(connection.protocol)
        try:
            result = await start(response, connection)
        except BaseException:
            _end(response)
            raise
        finally:
            if _sending.get(protocol) is getattr(response, "_cacheblame_copy", None):
                _sending.pop(protocol, None)
        _copy_response(response)
        return result

    @before(aiohttp.StreamReader, "feed_data")
    def _feed(reader: Any, data: bytes, /, *_args: Any) -> None:
        if copy := _receiving.get(id(reader)):
            copy.received(data)

    for name in ("close", "release", "__del__"):
        before(aiohttp.ClientResponse, name)(_end)


@guarded
def _copy_request(request: Any, connection: Any) -> Copy | None:
    headers = request.headers.items()
    if request.compress:
        # aiohttp compresses the body after it is copied, so the copy has no such encoding.
        headers = [(name, value) for name, value in headers if name.lower() != "content-encoding"]
    copy = start_copy(request.method, request.url, headers)
    _sending.pop(id(connection.protocol), None)
    if copy:
        _sending[id(connection.protocol)] = copy
    return copy


@guarded
def _copy_response(response: Any) -> None:
    copy = getattr(response, "_cacheblame_copy", None)
    if not copy:
        return
    is_decoded = getattr(response._session, "auto_decompress", True)
    copy.answered(response.status, None if is_decoded else response.headers.get("content-encoding"))
    reader = response.content
    # What came with the head has been fed already.
    for chunk in getattr(reader, "_buffer", ()):
        copy.received(chunk)
    key = id(reader)
    _receiving[key] = copy
    reader.on_eof(lambda: _receiving.pop(key, copy).end())


@guarded
def _end(response: Any, /, *_args: Any) -> None:
    if copy := vars(response).pop("_cacheblame_copy", None):
        _receiving.pop(id(getattr(response, "content", None)), None)
        copy.end()
