"""Copies the calls of httpx and of its fork, httpx2."""

from __future__ import annotations

from .copies import Copy, start_copy
from .patching import around, guarded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Callable, Iterator
    from types import ModuleType
    from typing import Any


def patch(httpx: ModuleType) -> None:
    class Tee(httpx.SyncByteStream, httpx.AsyncByteStream):  # type: ignore[name-defined,misc]
        """Passes a body on chunk by chunk, only as it is asked for."""

        def __init__(self, stream: Any, on_chunk: Callable[[bytes], object], on_close: Callable[[], object]) -> None:
            self._stream = stream
            self._on_chunk = on_chunk
            self._on_close = on_close

        def __getattr__(self, name: str) -> Any:
            return getattr(self._stream, name)

        def __iter__(self) -> Iterator[bytes]:
            try:
                for chunk in self._stream:
                    self._on_chunk(chunk)
                    yield chunk
            finally:
                self._on_close()

        def __aiter__(self) -> AsyncIterator[bytes]:
            # An async generator around the stream would change the moment at which an abandoned one is closed.
            self._chunks: AsyncIterator[bytes] = self._stream.__aiter__()
            return self

        async def __anext__(self) -> bytes:
            try:
                chunk = await self._chunks.__anext__()
            except BaseException:
                self._on_close()
                raise
            self._on_chunk(chunk)
            return chunk

        def close(self) -> None:
            self._on_close()
            self._stream.close()

        async def aclose(self) -> None:
            self._on_close()
            await self._stream.aclose()

        def __del__(self) -> None:
            self._on_close()

    @guarded
    def copy_request(request: Any) -> Copy | None:
        """The body is copied as it is sent, so a request that is cancelled while it waits to connect has none."""
        copy = start_copy(request.method, request.url, request.headers.items())
        if copy:
            # A body in memory is one chunk, which is sent again if an HTTP/2 server turns the connection away.
            is_whole = isinstance(request.stream, httpx.ByteStream)
            request.stream = Tee(request.stream, _first_chunk_only(copy.sent) if is_whole else copy.sent, lambda: None)
        return copy

    @guarded
    def copy_response(response: Any, copy: Copy) -> None:
        copy.answered(response.status_code, response.headers.get("content-encoding"))
        response.stream = Tee(response.stream, copy.received, copy.end)

    @around(httpx.HTTPTransport, "handle_request")
    def _handle(handle: Callable[..., Any], transport: Any, request: Any) -> Any:
        body = request.stream
        copy = copy_request(request)
        if not copy:
            return handle(transport, request)
        try:
            response = handle(transport, request)
        except BaseException:
            copy.end()
            raise
        finally:
            request.stream = body
        copy_response(response, copy)
        return response

    @around(httpx.AsyncHTTPTransport, "handle_async_request")
    async def _handle_async(handle: Callable[..., Any], transport: Any, request: Any) -> Any:
        body = request.stream
        copy = copy_request(request)
        if not copy:
            return await handle(transport, request)
        try:
            response = await handle(transport, request)
        except BaseException:
            copy.end()
            raise
        finally:
            request.stream = body
        copy_response(response, copy)
        return response


def _first_chunk_only(on_chunk: Callable[[bytes], object]) -> Callable[[bytes], None]:
    is_first = True

    def take(chunk: bytes) -> None:
        nonlocal is_first
        if is_first:
            on_chunk(chunk)
        is_first = False

    return take
